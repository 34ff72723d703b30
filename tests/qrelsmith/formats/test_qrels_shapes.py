import gzip
import json

import pytest

from qrelsmith import InputError, evaluate, read_qrels
from qrelsmith.formats.qrels import parse_qrels
from qrelsmith.formats.topics import id_for_query
from tests.qrelsmith.files import as_file, parquet, question, refusal
from tests.qrelsmith.formats.packing import zipped

ROWS = [("01", "NA", 2), ("01", "1e3", 0), ("1", "NA", 1)]
SHAPES = {
    "beir": "query-id\tcorpus-id\tscore\n01\tNA\t2\n01\t1e3\t0\n1\tNA\t1\n",
    "beir with no header": "01\tNA\t2\n01\t1e3\t0\n1\tNA\t1\n",
    "ntcir": "01 NA L2\n01 1e3 L0\n1 NA L1\n",
    "levels in four columns": "01 0 NA L2\n01 0 1e3 L0\n1 0 NA L1\n",
    "prels": "01 NA 2 1 0.25\n01 1e3 0 0 1\n1 NA 1 2 1\n",
    "json": '{"01": {"NA": 2, "1e3": 0.0}, "1": {"NA": 1}}',
    "trec with semicolons": "01;0;NA;2\n01;0;1e3;0\n1;0;NA;1\n",
    "as saved": "\ufeffRound 1\r\nRelevance;DocID;QID\r\n2,0;NA;01\r\n;;\r\n0,0;1e3;01\r\n1;NA;1",
    "parquet": parquet(dict(zip(["topic", "doc", "grade"], zip(*ROWS, strict=True), strict=True))),
    "zip of one": zipped({"qrels": "01 0 NA 2\n01 0 1e3 0\n1 0 NA 1\n"}),
    "rank_eval": json.dumps(
        {"requests": [{"id": t, "ratings": [{"_id": d, "rating": g}]} for t, d, g in ROWS]}
    ),
}
BY_QUERY = {
    "opensearch": '{"name": "n", "judgmentRatings": [{"query": "tide tables", "ratings": '
    '[{"docId": "a", "rating": "2.000"}]}, {"query": "fees", "ratings": []}]}',
    "quepid's case": "query,docid,rating\ntide tables,a,2.0\nfees,,\n",
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_qrels(shape, pack):
    assert read_qrels(as_file(pack(as_file(SHAPES[shape]).read()))).rows() == ROWS


@pytest.mark.parametrize("shape", SHAPES)
def test_topic_ids_are_mapped_in_every_shape(shape):
    qrels = read_qrels(as_file(SHAPES[shape]), topic_ids={"01": "1", "1": "2"})

    assert qrels["topic"].to_list() == ["1", "1", "2"]


def test_a_sample_keeps_its_strata_and_the_pairs_that_were_not_drawn():
    qrels = parse_qrels(as_file("7 0 a 1 0\n7 0 b 2 -1\n7 0 c 2 1\n"))

    assert qrels.frame["grade"].to_list() == [0, -1, 1]
    assert qrels.strata.to_list() == ["1", "2", "2"]
    assert "1 pair not drawn" in qrels.notes[0]


def test_prels_whose_every_column_is_a_whole_number_are_no_sample():
    qrels = parse_qrels(as_file("7 12345 2 0 1\n7 678 0 1 1\n"))

    assert (qrels.frame.rows(), qrels.strata) == ([("7", "12345", 2), ("7", "678", 0)], None)


@pytest.mark.parametrize("shape", BY_QUERY)
def test_topics_known_only_by_their_query_get_the_id_that_a_topics_file_would(shape):
    qrels, made = parse_qrels(as_file(BY_QUERY[shape])), id_for_query("tide tables")

    assert qrels.frame.rows() == [(made, "a", 2)]
    assert (qrels.queries, qrels.generated) == ({made: "tide tables"}, {made})
    assert read_qrels(as_file(BY_QUERY[shape]), topic_ids={"tide tables": "7"})["topic"][0] == "7"


def test_diversity_qrels_are_read_whole_but_never_scored():
    text = "7 1 a 0\n7 2 a 1\n"

    assert read_qrels(as_file(text)).rows() == [("7", "a", 0, "1"), ("7", "a", 1, "2")]
    with pytest.raises(InputError, match=r"line 2: .* twice .* subtopic"):
        evaluate(as_file(text), {"7": {"a": 1.0}}, "AP")


def test_fractions_are_asked_about_and_never_rounded():
    text = BY_QUERY["opensearch"].replace("2.000", "0.700")

    assert question(read_qrels, text)["words"] == ["0.700"]
    assert read_qrels(as_file(text), grades={"0.700": 2})["grade"].to_list() == [2]


def test_unknown_names_are_asked_about():
    text = "Anfrage\tTreffer\tWert\n7\ta\t2\n"

    guess = question(read_qrels, text)["guess"]

    assert guess == {"columns": {"topic": 1, "doc": 2, "grade": 3}, "header": True}
    assert read_qrels(as_file(text), **guess).rows() == [("7", "a", 2)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("7 0 a 1\n7 0 a 1\n", "line 2: document 'a' is given twice"),
        ("7 0 a 1 1\n7 0 b 1\n", "line 2: 5 columns expected"),
        ("7 x a 1 1\n", "fits neither"),
        ("7 0 123\n8 0 456\n", "the grades are missing"),
        ("".join(f"7\td{n}\t{n}\n" for n in range(1, 11)), "look swapped"),
        ("".join(f"7 Q0 d{n} {n} {20 - n}\n" for n in range(1, 11)), "look swapped"),
        ("7 Q0 a 1 2.5 sys\n", "look swapped"),
        ("topic,doc,grade\n7,a,\n", "no row has a grade"),
        ("query,docid,Ann,Bo\ntides,a,1.0,2.0\n", "labels, not qrels"),
        ('{"requests": [{"id": "7", "ratings": 3}]}', "'ratings' should be a list of objects"),
    ],
)
def test_bad_qrels_are_refused(content, cause):
    assert cause in refusal(read_qrels, content)
