import csv
import io
import json

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from qrelsmith import InputError, read_qrels
from qrelsmith.formats import tool_qrels
from qrelsmith.formats.ids import id_fault
from qrelsmith.formats.writing import QRELS_FORMATS, write_csv, write_qrels

AWKWARD = ["001", "1", "1e3", "1.0", "-0", "NA", "null", "true", "=1+1", "+1", "-x", "@a", "'=a"]
AWKWARD += ['"', '"a"', 'a"b', "a,b", "a;b", "{", "[1]", "<x>", "Q0", "L2", "topic", "PK", "PAR1"]
IDS = st.sampled_from(AWKWARD) | st.text("01\"',;=+-@#.\\ae", min_size=1, max_size=4)
IDS |= st.text(st.characters(codec="utf-8"), min_size=1, max_size=5)


def ids(kind):
    return IDS.filter(lambda text: not id_fault(text, kind))


QRELS = st.dictionaries(
    st.tuples(ids("topic"), ids("document")), st.integers(-2, 100), min_size=1, max_size=6
)
ALL_AWKWARD = {(each, each): place - 2 for place, each in enumerate(AWKWARD)}
quickly = settings(max_examples=30, derandomize=True, deadline=None)


def frame_of(grades):
    rows = [(*pair, grade) for pair, grade in grades.items()]
    return pl.DataFrame(rows, schema=["topic", "doc", "grade"], orient="row")


def read_back(content, **hints):
    return {(t, doc): grade for t, doc, grade in read_qrels(io.BytesIO(content), **hints).rows()}


@pytest.mark.parametrize("format", [each for each in QRELS_FORMATS if each != "parquet"])
@quickly
@given(QRELS)
@example(ALL_AWKWARD)
def test_a_round_trip_keeps_every_id_and_grade(format, grades):
    assert read_back(write_qrels(frame_of(grades), format)) == grades


@settings(quickly, max_examples=4)  # Each read starts a process.
@given(QRELS)
@example(ALL_AWKWARD)
def test_so_does_one_through_parquet(grades):
    assert read_back(write_qrels(frame_of(grades), "parquet")) == grades


@pytest.mark.parametrize("tool", ["quepid", "opensearch", "rank-eval"])
@quickly
@given(QRELS)
@example(ALL_AWKWARD)
def test_so_does_one_through_a_tools_json(tool, grades):
    grades = {pair: abs(grade) for pair, grade in grades.items()}
    qrels, queries = frame_of(grades), {t: f'"{n}" é' for n, (t, _) in enumerate(grades)}
    hints = {}
    if tool == "quepid":
        blank = {"description": "", "narrative": ""}
        pairs = (
            tool_qrels.quepid_pair({"id": t, "query": queries[t], **blank}, doc, grade, {})
            for (t, doc), grade in grades.items()
        )
        pieces = tool_qrels.quepid_book("book", dict.fromkeys(grades.values(), ""), pairs)
    elif tool == "opensearch":
        pieces = tool_qrels.opensearch_judgments("list", qrels, queries)
        hints = {"topic_ids": {query: topic for topic, query in queries.items()}}
    else:
        pieces = tool_qrels.rank_eval_requests(qrels, queries, index="i", metric={}, fields=[])

    assert read_back(b"".join(pieces), **hints) == grades


@quickly
@given(QRELS)
@example(ALL_AWKWARD)
def test_beirs_way_of_reading_gets_every_id_and_grade(grades):
    # It drops the first line, and reads the rest with the csv module.
    text = write_qrels(frame_of(grades), "beir").decode()
    header, *rows = csv.reader(io.StringIO(text), delimiter="\t")

    assert header == ["query-id", "corpus-id", "score"]
    assert {(topic, doc): int(grade) for topic, doc, grade in rows} == grades


@pytest.mark.parametrize("format", QRELS_FORMATS)
def test_the_order_of_rows_changes_no_byte(format):
    qrels = frame_of(ALL_AWKWARD)

    assert write_qrels(qrels, format) == write_qrels(qrels.reverse(), format)


def test_csv_keeps_text_from_running_and_leaves_numbers_alone():
    texts = ["=1+1", " @a", "＝1", "a;=1", 'say "a",\nthen b', "plain", None]

    written = write_csv(pl.DataFrame({"text": texts, "number": -2})).decode()

    assert written == (
        'text,number\n"\t=1+1",-2\n"\t @a",-2\n"\t＝1",-2\n"a;=1",-2\n'
        '"say ""a"",\nthen b",-2\nplain,-2\n,-2\n'
    )


def test_an_unknown_format_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match="trec, beir, csv, parquet"):
        write_qrels(frame_of(ALL_AWKWARD), "xml")


def test_opensearch_gets_a_name_that_it_accepts():
    pieces = tool_qrels.opensearch_judgments("n" * 151, frame_of({("t", "d"): 1}), {"t": "q"})

    body = json.loads(b"".join(pieces))

    # The limits of its TextValidationUtil.
    assert len(body["name"]) == 50
    assert len(body["description"]) <= 250
