import json

import pytest

from qrelsmith import InputError
from tests.shared_data import shared

QRELS = "1 0 a 1\n1 0 b 0\n2 0 c 1\n"
RUN = "1 Q0 b 1 3 sys\n1 Q0 x 2 2 sys\n1 Q0 a 3 1 sys\n2 Q0 c 1 1 sys\n"
FILES = {"qrels": QRELS, "run": RUN}


def cells(printed):
    return [line.split("\t") for line in printed.out.splitlines()]


def test_tsv_has_full_precision_and_the_measure_as_it_was_asked_for(command):
    printed = command("eval qrels run -m mrr --per-topic --format tsv", FILES)

    assert cells(printed) == [
        ["run", "topic", "measure", "value"],
        ["sys", "1", "mrr", "0.3333333333333333"],
        ["sys", "2", "mrr", "1.0"],
        ["sys", "all", "mrr", "0.6666666666666666"],
    ]
    assert printed.err == ""


def test_json_gives_the_judged_share_of_each_score(command):
    report = json.loads(command("eval qrels run -m P@2 --format json", FILES).out)

    assert report["results"][0].pop("conventions")
    assert report["results"] == [
        {"run": "sys", "topic": "all", "measure": "P@2", "value": 0.25, "judged": 0.75}
    ]
    assert report["topics"] == 2
    assert "grade 1 or higher" in report["measures"]["P@2"]


def test_the_table_gives_the_judged_share_beside_each_score(command):
    assert command("eval qrels run -m P@2 -m RR", FILES).out.splitlines()[:2] == [
        "run  topic     P@2  judged      RR  judged",
        "sys  all    0.2500   75.0%  0.6667   83.3%",
    ]


def test_a_missing_topic_scores_zero_with_a_warning(command):
    printed = command("eval qrels run -m RR --format tsv", FILES | {"run": "2 Q0 c 1 1 sys\n"})

    assert cells(printed)[1:] == [["sys", "all", "RR", "0.5"]]
    assert "warning: sys has no results for 1 topic (1)" in printed.err


GRADED = FILES | {"qrels": QRELS.replace("a 1", "a 2")}


@pytest.mark.parametrize(("choice", "value", "topics"), [("zero", 1 / 6, 2), ("omit", 1 / 3, 1)])
def test_json_names_the_conventions_of_each_result(command, choice, value, topics):
    line = f"eval qrels run -m RR(rel=2) --without-relevant {choice} --format json"

    report = json.loads(command(line, GRADED).out)

    assert report["results"][0]["value"] == value
    assert report["results"][0]["conventions"] == {
        "gain": "binary",
        "relevance_level": 2,
        "judged_only": False,
        "without_relevant": choice,
    }
    assert report["topics_counted"] == {"RR(rel=2)": topics}


def test_the_table_leaves_a_gap_for_an_omitted_topic_and_names_the_conventions(command):
    line = "eval qrels run -m RR(rel=2) -m NumRet --per-topic --without-relevant omit"

    printed = command(line, GRADED).out

    assert [row.split() for row in printed.splitlines()[2:4]] == [
        ["sys", "2", "-", "-", "1", "100.0%"],
        ["sys", "all", "0.3333", "66.7%", "4", "83.3%"],
    ]
    assert "Gain: binary. Relevance level: 2. The mean is over 1 topic; " in printed
    assert "The sum is over 2 topics; topics with nothing relevant are left out." in printed


def test_a_topic_called_all_is_warned_of(command):
    files = {"qrels": "all 0 a 1\n", "run": "all Q0 a 1 1 s\n"}

    assert "a topic has the id all" in command("eval qrels run -m RR --per-topic", files).err


@pytest.mark.parametrize(
    ("tags", "given", "names"),
    [
        ({"a.txt": "x", "d/b.txt": "x", "c": "y"}, "a.txt d/b.txt c", ["a.txt", "b.txt", "y"]),
        ({"d/run": "x", "e/run": "x"}, "d/run e/run", ["d/run", "e/run"]),
        ({"a": "x", "b": "x", "c": "a"}, "a b c", ["a", "b", "c"]),
        ({"a": "x"}, "a a", ["a (1)", "a (2)"]),
    ],
)
def test_runs_that_share_a_tag_go_by_their_files(command, tags, given, names):
    files = {"qrels": QRELS} | {file: RUN.replace("sys", tag) for file, tag in tags.items()}

    printed = command(f"eval qrels {given} -m RR --format tsv", files)

    assert [row[0] for row in cells(printed)[1:]] == names


@pytest.mark.parametrize(
    ("tag", "cell"),
    [("=1+1", "'=1+1"), ("-a", "'-a"), ('"a', "'\"a"), ("-1", "-1"), ("a\x1b[0m", r"a\x1b[0m")],
)
def test_a_tag_stays_text_in_tsv(command, tag, cell):
    printed = command("eval qrels run -m RR --format tsv", FILES | {"run": RUN.replace("sys", tag)})

    assert cells(printed)[1][0] == cell


def test_a_measures_spelling_cannot_steer_the_terminal(command):
    printed = command("eval qrels run -m RR\r", FILES).out

    assert "RR\\r: Reciprocal rank" in printed


def test_a_broken_run_stops_the_command_before_anything_is_printed(command, capsys):
    with pytest.raises(InputError, match="bad, line 1"):
        command("eval qrels run bad -m RR", FILES | {"bad": "1 Q0 a\n"})

    assert capsys.readouterr().out == ""


def reference_cases(kind):
    cases = map(json.loads, shared("cases/scoring.jsonl").read_text().splitlines())
    return [
        (case, f"eval qrels run -m {case['measure']} --format json", {f: case[f] for f in FILES})
        for case in cases
        if kind in case
    ]


def test_the_reference_cases_give_trec_evals_values(command):
    cases = reference_cases("expect")

    values = {
        case["name"]: json.loads(command(line, files).out)["results"][0]["value"]
        for case, line, files in cases
    }

    assert len(cases) >= 47
    assert values == pytest.approx({case["name"]: case["expect"] for case, *_ in cases}, abs=1e-6)


def test_the_reference_refusals_carry_their_facts(command):
    cases = reference_cases("refuse")

    assert len(cases) >= 11
    for case, line, files in cases:
        with pytest.raises(InputError) as caught:
            command(line, files)
        assert [fact for fact in case["refuse"].split("; ") if fact not in str(caught.value)] == []


def test_qrels_that_number_the_runs_topics_by_position_are_warned_of(command):
    ids = [1, 2, 4, 8, 9, 10, 12, 13, 15, 18]
    files = {
        "qrels": "".join(f"{place} 0 d 1\n" for place in range(1, 11)),
        "run": "".join(f"{topic} Q0 d 1 1 s\n" for topic in ids),
    }

    warned = command("eval qrels run -m AP", files).err

    assert "by position, which would make its scores wrong; if so, read 4 as 3" in warned
