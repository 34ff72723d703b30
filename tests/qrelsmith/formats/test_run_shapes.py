import gzip
import json
from unittest.mock import patch

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings

from qrelsmith import evaluate, read_run
from qrelsmith.formats import json_values
from qrelsmith.formats.runs import parse_run
from tests.qrelsmith.files import as_file, parquet, question, refusal, workbook
from tests.qrelsmith.formats.packing import tarred, zipped
from tests.qrelsmith.random_runs import RESULTS, ranked_by_hand

# Neither the order of the ids nor its reverse.
ORDER = [("01", "b", 1), ("01", "NA", 2), ("01", "c", 3), ("1", "1e3", 1)]
TREC = "01 Q0 b 1 7.5 s\n01 Q0 NA 2 2 s\n01 Q0 c 3 -1 s\n1 Q0 1e3 1 0 s\n"
NESTED = {"01": {"c": -1, "b": 7.5, "NA": 2}, "1": {"1e3": 0}, "2": {}}
PYTERRIER = {
    "qid": ["01", "01", "01", "1"],
    "docid": [7, 8, 9, 10],
    "docno": ["c", "b", "NA", "1e3"],
    "rank": [2, 0, 1, 0],
    "score": [-1.0, 7.5, 2.0, 0.0],
    "query": ["tide, tables", "tide, tables", "tide, tables", "fees"],
}
FRAME = pd.DataFrame(PYTERRIER)
WITH_SCORES = {
    "json": json.dumps(NESTED),
    "json, indented": json.dumps(NESTED, indent=2),
    "json lines": FRAME.to_json(orient="records", lines=True),
    "json records": FRAME.to_json(orient="records"),
    "csv with an index": FRAME.to_csv(),
    "tsv": FRAME.to_csv(sep="\t", index=False),
    "semicolons under a title": "Round 1 of 2\n\n" + FRAME.to_csv(sep=";", decimal=","),
    "trec with commas": TREC.replace(" ", ","),
    "trec with commas and spaces": TREC.replace(" ", ", "),
    "trec under a header": ("qid Q0 docno rank score tag\n" + TREC).replace(" ", "\t"),
    "three columns": "01\tb\t7.5\n01\tNA\t2\n01\tc\t-1\n1\t1e3\t0\n",
    "three with semicolons": "01;b;7,5\n01;NA;2\n01;c;-1\n1;1e3;0\n",
    "parquet": parquet(PYTERRIER),
    "zip of one": zipped({"runs/s.txt": TREC, "__MACOSX/runs/._s.txt": "x"}),
}
WITH_RANKS = {
    "ms marco": "01\tb\t1\n01\tNA\t2\n01\tc\t3\n1\t1e3\t1\n",
    "ms marco, saved as csv": '"01","b",1\n"01","NA",2\n"01","c",3\n"1","1e3",1\n',
    "shuffled, from 0": "01 c 2\n1 1e3 0\n01 b 0\n01 NA 1\n",
    "with gaps": "01\tb\t1\n01\tNA\t4\n01\tc\t10\n1\t1e3\t2\n",
    "a header, in reverse": "qid\tpid\trank\n1\t1e3\t1\n01\tc\t3\n01\tNA\t2\n01\tb\t1\n",
    "blank scores": FRAME.assign(score=None).to_csv(),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("shape", WITH_SCORES)
def test_every_shape_with_scores_gives_the_same_run(shape, pack):
    run = read_run(as_file(pack(as_file(WITH_SCORES[shape]).read())))

    assert run.rows() == [(*row, score) for row, score in zip(ORDER, [7.5, 2, -1, 0], strict=True)]


def test_so_does_a_workbook():
    rows = [list(PYTERRIER), *zip(*PYTERRIER.values(), strict=True)]

    assert read_run(as_file(workbook(run=rows))).drop("score").rows() == ORDER


@pytest.mark.parametrize("shape", WITH_RANKS)
def test_the_lowest_rank_comes_first(shape):
    assert read_run(as_file(WITH_RANKS[shape])).drop("score").rows() == ORDER


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_pyterriers_frame_in_memory_ranks_alike(frame):
    run = frame(PYTERRIER)

    assert evaluate({"01": {"c": 1}, "1": {"1e3": 1}}, run, "RR")["value"][0] == pytest.approx(
        2 / 3
    )


@pytest.mark.parametrize("numbers", ["3 2 1", "90 41 7", "5 9 6", "1 1 1", "1 2.5 2.5"])
def test_a_third_column_that_could_be_either_is_asked_about(numbers):
    text = "".join(f"7 {doc} {n}\n" for doc, n in zip("abc", numbers.split(), strict=True))

    assert question(read_run, text)["rows"][0] == ["7", "a", numbers.split()[0]]


@pytest.mark.parametrize(("numbers", "role"), [((90, 41), "score"), ((11, 12), "rank")])
def test_the_question_suggests_the_order_of_the_lines_and_takes_either_answer(numbers, role):
    asked = question(read_run, "".join(f"7 passage-{n} {n}\n" for n in numbers))

    assert asked["guess"] == {"columns": {"topic": 1, "doc": 2, role: 3}, "header": False}
    assert [each["name"] for each in asked["roles"] if each["required"]] == ["topic", "doc"]


@pytest.mark.parametrize("separator", " \t")
@pytest.mark.parametrize(("role", "order"), [("score", "abc"), ("rank", "cba")])
def test_the_answer_decides_the_order(separator, role, order):
    file = as_file("7 a 3\n7 b 2\n7 c 1\n".replace(" ", separator))

    run = read_run(file, columns={"topic": 1, "doc": 2, role: 3}, header=False)

    assert "".join(run["doc"]) == order


@pytest.mark.parametrize(
    ("name", "tag"), [("in/bm25 v1.2.tsv.gz", "bm25_v1.2"), ("dense", "dense"), (None, "run")]
)
def test_a_run_with_no_tag_is_named_after_its_file(name, tag):
    assert parse_run(as_file("7\ta\t1\n"), name=name).tag == tag


@pytest.mark.parametrize("content", [TREC, WITH_SCORES["json"], WITH_SCORES["tsv"]])
def test_topic_ids_are_mapped_all_at_once(content):
    run = read_run(as_file(content), topic_ids={"01": "1", "1": "2"})

    assert run["topic"].to_list() == ["1", "1", "1", "2"]


def test_one_json_object_may_be_longer_than_any_line():
    run = {str(topic): {f"doc-{n}": n for n in range(1000)} for topic in range(40)}

    with patch.object(json_values, "MAX_LINE_BYTES", 50_000):
        assert read_run(as_file(json.dumps(run))).height == 40_000


@settings(derandomize=True, deadline=None, max_examples=30)
@given(RESULTS)
def test_json_keeps_every_id_and_score(results):
    nested = {}
    for topic, doc, score in results:
        nested.setdefault(topic, {})[doc] = score

    run = read_run(as_file(json.dumps(nested)))

    assert run.rows() == ranked_by_hand(results)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("7\ta\t1\n7\tb\n", "f, line 2: 3 columns expected"),
        ("7\ta\t1\n7\tb\ttwo\n", "f, line 2: the rank 'two' is not a number"),
        ("7\ta\t1\n7\ta\t2\n", "f, line 2: document 'a' is given twice"),
        ('"7" "a" 1\n', "f, line 1: the fields are in quotes"),
        ("7\t1234\t1\t12.5\n", "f, line 1: there are 4 columns, and nothing says"),
        ("qid,docno,score\n7,a,\n7,b,1\n", "f, line 2: the score '' is not a number"),
        ("qid;docno;score\n7;a;1,234\n", "f, line 2: the score '1,234' is not a number"),
        ("qid;docno;score\n7;a;1.5\n7;b;1,5\n", "f, line 3: the score '1,5' is not a number"),
        ("qid,docno,rank\n7,a,-1\n", "f, line 2: there is no score, and the rank '-1'"),
        ('{"7": {"a": 1},\n"8": {"b": NaN}}', "f, line 2: document 'b' of topic '8' has None"),
        ('{"7": {"a": true}}', "f, line 1: document 'a' of topic '7' has True"),
        ('{"7": {"a": 1, "a": 2}}', "f, line 1: the key 'a' is given twice"),
        ('{"7": {"a": 1}, "7": {"a": 2}}', "f, line 1: document 'a' is given twice"),
        ('{"7": {"a": 1}, "8": ["b"]}', "f, line 1: expected {topic: {doc: score}}"),
        ('{"7": {"a": 1}, "8": {"b": 1}', "f, line 2: this is not JSON"),
        ("{}", "f: the file holds no scores"),
        ('{"judgmentRatings": []}', "f: these are judgments, not a run"),
        (tarred({"a": TREC, "b": TREC}), "f: one file is read here, but this archive has 'a' and"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_run_is_refused(content, message):
    assert refusal(read_run, content).startswith(message)
