import json

import pytest

from qrelsmith import read_labels
from qrelsmith.formats.documents import Document
from qrelsmith.formats.labels import parse_labels
from qrelsmith.formats.topics import id_for_query
from tests.qrelsmith.files import as_file, question, refusal, workbook
from tests.qrelsmith.formats.exports import BOOK, TASKS, annotation, choice, doccano, task
from tests.qrelsmith.formats.packing import zipped

TIDES = id_for_query("tide tables")
WORDS = "topic,doc,assessor,grade\n7,a,x,Good\n7,b,x,bad\n7,c,x,1\n"


def test_a_workbooks_numbers_are_ids_and_grades():
    rows = [["Round one"], [], ["Doc", "Topic", "Rater", "Grade"], [1234567, 7, "x", 2]]

    assert read_labels(as_file(workbook(labels=rows))).rows() == [("7", "1234567", "x", 2)]


def test_words_are_asked_about_until_each_has_a_grade():
    asked = question(read_labels, WORDS, grades={"Good": 2})

    assert asked == {"about": "grades", "words": ["Good", "bad"], "guess": {"Good": 2}}
    assert list(read_labels(as_file(WORDS), grades={"good": 2, "Bad": 0})["grade"]) == [2, 0, 1]


@pytest.mark.parametrize(
    ("words", "grades"),
    [
        (["Not relevant (0)", "Perfect (3)"], [0, 3]),
        (["0 - Off topic", "2: Good", "1 (fair)"], [0, 2, 1]),
        (["Good (1)", "Bad (1)"], None),
        (["Good (1)", "Unsure"], None),
        (["Good (1)", "2"], None),
        (["Top 3", "Top 10"], None),
    ],
)
def test_words_need_no_answer_only_if_each_states_a_grade_of_its_own(words, grades):
    text = "topic,doc,assessor,grade\n" + "".join(f"7,d{n},x,{w}\n" for n, w in enumerate(words))

    if grades:
        assert read_labels(as_file(text))["grade"].to_list() == grades
    else:
        assert question(read_labels, text)["about"] == "grades"


def test_nameless_labels_are_asked_about():
    text = "query,docid,rating\n tide tables,a,2.0\nfees,,\n"

    assert question(read_labels, text, name="in/ann.csv") == {"about": "assessor", "guess": "ann"}
    assert read_labels(as_file(text), assessor="Ann").rows() == [(TIDES, "a", "Ann", 2)]


def test_a_column_that_may_hold_the_names_is_asked_about_first():
    text = "topic,doc,Wer,grade\n7,a,x,2\n"

    assert question(read_labels, text)["rows"][0] == ["topic", "doc", "Wer", "grade"]
    assert read_labels(as_file(text), columns={"assessor": "Wer"})["assessor"][0] == "x"
    assert question(read_labels, text, columns={"topic": 1})["about"] == "assessor"


def test_quepids_wide_table_has_a_column_for_each_assessor():
    text = "query,docid,Ann Lee,Anonymous\ntide tables,a,2.0,\ntide tables,b,0.0,1.0\n"

    labels = parse_labels(as_file(text))

    assert labels.frame["doc", "assessor", "grade"].rows() == [
        ("a", "Ann Lee", 2),
        ("b", "Ann Lee", 0),
        ("b", "Anonymous", 1),
    ]
    assert (labels.skipped, labels.queries) == (0, {TIDES: "tide tables"})


@pytest.mark.parametrize("header", ["topic,doc,Wert", "query,docid,rank", "query,docid,position"])
def test_no_other_table_is_taken_for_it(header):
    assert question(read_labels, f"{header}\n7,a,2\n")["about"] == "columns"


@pytest.mark.parametrize("content", [BOOK, zipped({"book_1_export.json": BOOK})], ids=["", "zip"])
def test_a_quepid_book_gives_its_ratings_queries_and_documents(content):
    labels = parse_labels(as_file(content))

    assert labels.frame["topic", "doc", "assessor", "grade", "comment"].rows() == [
        (TIDES, "a", "ann@example.org", 3, "Right port"),
        (TIDES, "a", "Anonymous", 0, ""),
        (TIDES, "a", "Anonymous 2", 1, ""),
        ("7", "b", "ann@example.org", 1, ""),
    ]
    assert (labels.skipped, labels.generated) == (2, {TIDES})
    assert labels.queries == {TIDES: "tide tables", "7": "fees"}
    assert labels.descriptions == {TIDES: "When is high water?"}
    assert labels.documents == [
        Document("a", "Tides", "", {"price": 4}),
        Document("b", "", "Ten a night.", {}),
    ]


def test_only_label_studios_annotations_count():
    labels = parse_labels(as_file(TASKS))

    assert labels.frame["topic", "doc", "assessor", "grade", "comment", "seconds"].rows() == [
        ("7", "a", "ann@example.org", 2, "Old table", 4.5),
        ("7", "a", "12", 1, "", 4.5),
    ]
    assert labels.frame["time"][0].isoformat() == "2025-03-31T14:05:00+00:00"
    assert (labels.skipped, labels.queries) == (1, {"7": "tide tables"})
    assert labels.documents == [Document("a", "", "High water is at six.", {})]


def test_several_controls_are_asked_about():
    stars = {"from_name": "stars", "type": "rating", "value": {"rating": 4}}
    text = json.dumps([task("a", annotation(1, choice("Good"))), task("b", annotation(1, stars))])

    assert question(read_labels, text) == {"about": "control", "choices": ["rel", "stars"]}
    assert question(read_labels, text, control="other")["about"] == "control"
    assert read_labels(as_file(text), control="stars").rows() == [("7", "b", "1", 4)]


def test_a_tasks_own_keys_are_asked_about():
    text = TASKS.replace('"docno"', '"sku"')

    asked = question(read_labels, text)

    assert asked["rows"][0] == ["qid", "sku", "query", "text"]
    assert read_labels(as_file(text), columns={"doc": "sku"})["doc"].to_list() == ["a", "a"]


def test_doccanos_zip_has_a_file_for_each_member():
    ann = doccano("a", ["Good"], "Old", "table") + doccano("b", [])
    content = zipped({"ann.lee.jsonl": ann, "bo.jsonl": doccano("a", ["Bad"])})

    labels = read_labels(as_file(content), grades={"Good": 2, "Bad": 0})

    assert question(read_labels, content)["words"] == ["Good", "Bad"]
    assert labels.rows() == [("7", "a", "ann.lee", 2), ("7", "a", "bo", 0)]


def test_doccanos_comments_are_kept():
    labels = parse_labels(as_file(doccano("a", ["2"], "Old", "table")), name="ann.jsonl")

    assert labels.frame["assessor", "comment"].rows() == [("ann", "Old\ntable")]


def test_doccanos_shared_file_names_nobody():
    content = zipped({"all.jsonl": doccano("a", ["2"])})

    assert question(read_labels, content)["about"] == "assessor"
    assert read_labels(as_file(content), assessor="us")["assessor"].to_list() == ["us"]


def test_two_labels_at_once_are_not_read_as_one_of_them():
    text = doccano("a", ["Good", "Bad"])

    assert question(read_labels, text, grades={"Good": 2, "Bad": 0})["words"] == ["Bad + Good"]


def test_a_text_that_differs_between_rows_is_no_documents():
    text = "topic,doc,assessor,grade,text\n7,a,x,1,one\n8,a,x,1,two\n7,b,x,1,three\n"

    labels = parse_labels(as_file(text))

    assert [document.id for document in labels.documents] == ["b"]
    assert labels.notes == ["Left out the text of a, which differs from row to row."]


def test_a_fault_in_an_archive_names_its_member():
    content = zipped({"ann.jsonl": doccano("a", ["1"]), "bo.jsonl": "\n" + doccano("a b", ["1"])})

    assert refusal(read_labels, content).startswith("f/bo.jsonl, line 2: the document id 'a b'")


@pytest.mark.parametrize(
    "content",
    [BOOK, TASKS, "query,docid,Ann,Bo\ntide tables,a,2.0,\ntide tables,b,,\n"],
    ids=["book", "tasks", "wide"],
)
def test_pairs_that_nobody_rated_are_counted(content):
    assert "Left out because nobody rated them: 1 pair." in parse_labels(as_file(content)).notes
