"""What the shared reader asks when a table is unclear, and what it makes of the answers."""

import pytest

from qrelsmith import InputError, read_documents, read_topics
from qrelsmith.formats.hints import hinted
from qrelsmith.formats.latency import read_latency
from qrelsmith.formats.wordings import read_wordings
from tests.qrelsmith.files import as_file, parquet, question, refusal, workbook

ROWS = [["Nr", "Anfrage"], ["1", "tide tables"], ["2", "fees"], ["3", "moon"]]
TOPICS = [("1", "tide tables"), ("2", "fees"), ("3", "moon")]
UNCLEAR = {
    "csv": "Nr;Anfrage\n1;tide tables\n2;fees\n3;moon\n",
    "titled": "Unsere Anfragen\n\nNr\tAnfrage\n1\ttide tables\n2\tfees\n3\tmoon\n",
    "json": "".join(f'{{"Nr": {number}, "Anfrage": "{query}"}}\n' for number, query in TOPICS),
    "xlsx": workbook(a=ROWS),
    "parquet": parquet([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]),
}


def topics(content, **said):
    return read_topics(as_file(content), **said)["id", "query"].rows()


@pytest.mark.parametrize("shape", UNCLEAR)
def test_unknown_columns_are_shown_with_a_guess_that_reads_them(shape):
    asked = question(read_topics, UNCLEAR[shape])

    assert (asked["about"], asked["rows"]) == ("columns", ROWS)
    assert asked["roles"][:2] == [
        {"name": "id", "required": False},
        {"name": "query", "required": True},
    ]
    assert asked["guess"] == {"columns": {"id": 1, "query": 2}, "header": True}
    assert topics(UNCLEAR[shape], **asked["guess"]) == TOPICS
    assert topics(UNCLEAR[shape], columns={"id": "nr", "query": "Anfrage"}) == TOPICS


def test_a_first_row_can_be_declared_to_be_data():
    assert topics("id\tquery\n1\tfees\n", header=False) == [("id", "query"), ("1", "fees")]


def test_a_row_above_the_header_can_be_declared_to_be_a_title():
    assert topics("Exported,2025\nid,query\n1,fees\n", header=True) == [("1", "fees")]


def test_columns_without_a_header_are_given_by_place():
    frame = read_documents(as_file("Water\t9\td1\n"), columns={"id": 3, "text": 1})

    assert frame.rows() == [("d1", "", "Water", '{"column 2": "9"}')]


def test_a_chosen_column_beats_a_name_and_a_role_can_be_given_none():
    text = "id,title,text\n1,Tides,Water\n"

    frame = read_documents(as_file(text), columns={"text": "title"})

    assert frame.rows() == [("1", "", "Tides", '{"text": "Water"}')]
    assert read_documents(as_file(text), columns={"title": 0})["title"][0] == ""


def test_two_columns_of_one_name_are_told_apart_by_place():
    assert topics("id,query,query\n1,a,b\n", columns={"query": 3}) == [("1", "b")]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"query": "Frage"}, "there is no column 'Frage', which was given for the query"),
        ({"query": 3}, "there is no column 3"),
        ({"id": 1, "query": 1}, "was given for two things"),
        ({"qeury": 1}, "topics have no 'qeury'"),
    ],
)
def test_an_answer_that_does_not_fit_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        topics("id,query\n1,a\n", columns=columns)


def test_a_question_stays_small_whatever_the_file():
    asked = question(read_documents, ("\t".join(["7" * 300] * 100) + "\n") * 30)

    assert (len(asked["rows"]), len(asked["rows"][0]), len(asked["rows"][0][0])) == (6, 60, 80)


def test_wordings_and_latency_take_every_format_and_hint():
    sheet = hinted(as_file(workbook(a=[["Thema", "ms"], [51, 12.5]])), {"columns": {"topic": 1}})
    lines = hinted(as_file("051\tthé, vert, bio\n".encode("cp1252")), {"encoding": "cp1252"})

    assert read_latency(sheet) == {"51": 12.5}
    assert read_wordings(hinted(lines, {"topic_ids": {"051": "51"}})) == [
        ("51", "", "thé, vert, bio", 1)
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[]", "f: the documents file is empty"),
        ('[\n{"id": 1, "text": "a"},\n{"text": "b"}]', "f, line 3: the object has no id"),
        ('[{"id": 1, "text": "a"}\n{"id": 2}]', "f, line 2: this is not JSON (a comma or the"),
        ('[{"id": 1, "text": "a"},\n{"id": 2,\n"text": }]', "f, line 3: this is not JSON"),
        ('[{"id": 1, "text": "a"}', "f, line 2: this is not JSON (a comma or the closing ]"),
        ('[{"id": 1, "text": "a"},\n["b"]]', "f, line 2: a JSON object was expected"),
        ('[{"id": 1, "text": "\\u0000"}]', "f, line 1: \\u0000 is a NUL character"),
    ],
)
def test_a_bad_array_is_refused_at_its_line(text, message):
    assert refusal(read_documents, text).startswith(message)
