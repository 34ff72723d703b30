import json
import shlex
from pathlib import Path

import ir_measures
import pytest
from scipy import stats

from qrelsmith_site.cli import main
from tests.qrelsmith.decision.reading import Report
from tests.shared_data import shared

TOPICS = ['"q"', "=1+1", "a,b", "<i>", "é", *map(str, range(19))]


def run_file(tag, ranks):
    """Each topic's one relevant document stands at the given rank."""
    return "".join(
        f"{topic} Q0 {'hit' if rank == at else rank} {rank} {-rank} {tag}\n"
        for topic, at in zip(TOPICS, ranks, strict=False)
        for rank in range(1, 5)
    )


@pytest.fixture
def gate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {
        "qrels": "".join(
            f"{topic} 0 {doc} {int(doc == 'hit')}\n" for topic in TOPICS for doc in ["hit", *"1234"]
        ),
        "old": run_file("old", [2] * 24),
        "better": run_file("better", [1, 1, 2] * 8),
        "unclear": run_file("unclear", [1, 4, 4] * 8),
    }

    def run(line, **more):
        for name, text in (files | more).items():
            Path(name).write_text(text, encoding="utf-8")
        try:
            code = main(["gate", *(shlex.split(line) if isinstance(line, str) else line)])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("line", "code", "first_line"),
    [
        ("old better -m RR", 0, "Ship: better against old"),
        ("old better -m RR --min-gain 0.5", 1, "Do not ship: better against old"),
        ("better old -m RR", 1, "Do not ship: old against better"),
        ("old old -m RR", 1, "Do not ship: old (2) against old (1)"),
        ("old unclear -m RR", 3, "Not enough evidence: unclear against old"),
    ],
)
def test_the_verdict_is_the_exit_code(gate, line, code, first_line):
    exit_code, out, _ = gate(f"qrels {line}")

    assert (exit_code, out.splitlines()[0]) == (code, first_line)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "one of the arguments --criteria -m/--measure is required"),
        ("-m RR -m AP", "give -m once"),
        ("-m RR --min-gain nan", "min_gain must be a number"),
        ("--criteria f --min-gain 0.1", "--min-gain goes with -m"),
        ("--criteria f", "f, line 1: this is not JSON"),
        ("--criteria absent", "absent: cannot be opened"),
        ("-m RR --split test", "--split needs --traits"),
        ("-m RR --traits f --split test", "f: no topic of the qrels is in the test split"),
        ("-m RR --topics f", "f: no topic here is in the qrels"),
        ("-m RR --topics qrels", "qrels, line 1: the topic id"),
        ("-m RR --candidate-latency g", "g: no topic here is in the qrels"),
        ("-m RR --candidate-cost nan", "'nan' is not a number from 0"),
        ("-m RR --report ./old", "the report would replace this input"),
        ("-m RR --report absent/r.html", "absent/r.html: cannot be written"),
    ],
)
def test_bad_input_exits_with_2_and_prints_no_verdict(gate, flags, message):
    code, out, err = gate(f"qrels old better {flags}", f="topic,split\n1,dev\n", g="q1,5\n")

    assert (code, out) == (2, "")
    assert message in err
    assert Path("old").read_text(encoding="utf-8") == run_file("old", [2] * 24)


def test_a_topic_that_a_run_lacks_scores_0_with_a_caution(gate):
    _, out, err = gate("qrels old new -m RR --format json", new=run_file("new", [1] * 23))

    assert json.loads(out)["primary"]["candidate"] == pytest.approx(23 / 24)
    assert "new has no results for 1 topic (18)." in err


def test_topics_that_only_a_run_has_are_listed_as_excluded(gate):
    new = run_file("new", [1] * 24) + "stray Q0 a 1 1 new\n"

    account = json.loads(gate("qrels old new -m RR --format json", new=new)[1])

    assert account["excluded"] == [{"reason": "Not in the qrels", "topics": ["stray"]}]


def test_the_conventions_and_the_topics_with_nothing_relevant_are_named(gate):
    _, out, err = gate("q old better -m RR", q="1 0 hit 1\n2 0 hit 0\n")

    assert "Gain: binary. Relevance level: 1. The mean is over 2 topics" in out
    assert "no grade of 1 or higher for 1 topic (2)." in err


def test_ids_that_match_only_in_part_bring_a_caution(gate):
    files = {"t": "topic,kind\n1,a\n02,a\n", "only": "1\n2\n\n# and\n03\n"}

    code, _, err = gate("qrels old better -m RR --traits t --topics only", **files)

    assert code == 3
    assert "The traits have no row for 1 topic (2)." in err
    assert "The qrels lack 1 topic (03) of those listed." in err


def test_a_tag_cannot_steer_the_terminal(gate):
    _, out, _ = gate("qrels old new -m RR", new=run_file("a\x1b[2Jb", [1] * 24))

    assert "a\\x1b[2Jb" in out
    assert "\x1b" not in out


def test_a_report_holds_all_that_is_needed_to_repeat_its_verdict(gate, tmp_path, monkeypatch):
    criteria = {
        "measure": "RR",
        "test": "bootstrap",
        "seed": 5,
        "guardrails": [
            {"kind": "segment", "segment": "kind=a, <b>", "max_drop": 0.1},
            {"kind": "latency", "max_increase_percent": 50},
            {"kind": "cost", "max_cost": 0.1, "hard": False},
        ],
        "value": {"per_point": 100, "thousand_queries": 10},
    }
    traits = [
        {"id": topic, "kind": "a, <b>" if n < 18 else "c", "split": "dev" if n > 20 else "test"}
        for n, topic in enumerate(TOPICS)
    ]
    timings = [{"id": topic, "seconds": (n + 1) / 7} for n, topic in enumerate(TOPICS)]
    runs = {"it's new": run_file("new", [1, 1, 1, 4] * 6)}
    code, out, _ = gate(
        'qrels old "it\'s new" --criteria c --traits t --split test --report r.html --format json '
        "--baseline-latency l --candidate-latency l --baseline-cost 0 --candidate-cost 0.3",
        c=json.dumps(criteria),
        t="\n".join(map(json.dumps, traits)),
        l="\n".join(map(json.dumps, timings)),
        **runs,
    )
    first, report = json.loads(out), Report(Path("r.html").read_text(encoding="utf-8"))
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")

    words = shlex.split(report.command.replace("\\\n", ""))
    code_again, out, _ = gate([*words[2:], "--format", "json"], **report.shown, **runs)

    again = json.loads(out)
    assert [each["state"] for each in first["guardrails"]] == ["held", "held", "breached"]
    assert first["excluded"] == [{"reason": "In the dev split", "topics": ["16", "17", "18"]}]
    assert code == code_again == 0
    assert again | {key: first[key] for key in ("excluded", "facts")} == first


def test_checksums_do_not_depend_on_how_the_files_are_laid_out(gate):
    def checksums(line, **files):
        account = json.loads(gate(f"{line} -m RR --format json", **files)[1])
        return [account[key]["sha256"] for key in ("qrels", "baseline", "candidate")]

    plain = checksums("qrels old better")
    turned = {
        f"{name}2": "\r\n".join(Path(name).read_text(encoding="utf-8").splitlines()[::-1])
        for name in ("qrels", "old")
    }

    again = checksums("qrels2 old2 unclear", **turned)

    assert again[:2] == plain[:2]
    assert again[2] != plain[2]


@pytest.mark.parametrize(("candidate", "code"), [("idst_bert_p1", 0), ("bm25tuned_rm3_p", 3)])
def test_on_trec_dl_2019_the_interval_is_that_of_ir_measures_and_scipy(gate, candidate, code):
    folder = shared("data/trec-dl-2019-passage")
    qrels = str(folder / "qrels.txt")
    runs = [str(folder / "runs" / f"{name}.gz") for name in ("bm25tuned_p", candidate)]

    exit_code, out, _ = gate([qrels, *runs, "-m", "nDCG@10", "--format", "json"])

    judgments = list(ir_measures.read_trec_qrels(qrels))
    old, new = (
        [each.value for each in sorted(found, key=lambda each: each.query_id)]
        for found in (
            ir_measures.iter_calc(
                [ir_measures.nDCG @ 10], judgments, ir_measures.read_trec_run(run)
            )
            for run in runs
        )
    )
    expected = stats.ttest_rel(new, old).confidence_interval()
    assert json.loads(out)["primary"]["interval"] == pytest.approx(list(expected), abs=1e-6)
    assert exit_code == code


def test_a_run_does_not_ship_against_a_copy_of_itself_that_was_cut_short(gate):
    code, out, err = gate("qrels cut old -m RR", cut=run_file("cut", [2] * 14))

    assert code == 3
    assert "rests on 10 topics" in out
    assert "judge more" not in err


def test_the_traits_notes_are_cautions(gate):
    _, _, err = gate("qrels old better -m RR --traits t", t="topic,language\n1,EN\n2,en\n")

    assert "differ only in letter case" in err


def test_gate_and_compare_say_that_the_qrels_were_read_as_sampled(gate, capsys):
    sample = "".join(f"{topic} 0 hit 1 1\n{topic} 0 1 2 -1\n" for topic in TOPICS)

    _, _, warned = gate("qrels old better -m RR", qrels=sample)
    main(["compare", "qrels", "old", "better", "-m", "RR"])

    assert "Read as sampled qrels" in warned
    assert "Read as sampled qrels" in capsys.readouterr().err
