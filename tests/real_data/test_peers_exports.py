"""Real qrels and other tools' exports. The expected figures are those of each SOURCE.md."""

import csv
import json
from collections import Counter

import pytest

from qrelsmith import InputError, read_labels, read_qrels, read_topics
from qrelsmith.formats.labels import parse_labels
from qrelsmith.formats.qrels import parse_qrels
from qrelsmith.formats.topic_matching import guess_mapping
from tests.qrelsmith.files import as_file, question
from tests.qrelsmith.formats.packing import zipped
from tests.shared_data import shared


def test_all_qrels_have_their_expected_count():
    folder = shared("data/formats")
    rows = csv.reader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t")
    expected = {file: (int(n), first) for file, n, first in rows if file.startswith("qrels/")}

    frames = {file: read_qrels(folder / file) for file in expected}

    assert {file: (each.height, each["topic"][0]) for file, each in frames.items()} == expected
    assert Counter(frames["qrels/ntcir-www2e.qrels"]["grade"]) == dict(
        enumerate([1423, 978, 630, 273, 106])
    )
    assert Counter(frames["qrels/qrels.web.201-250.txt"]["grade"])[-2] == 40


def test_a_real_sample_has_its_grades_in_their_strata():
    qrels = parse_qrels(shared("data/sampled-qrels/qrels-sample.txt"))

    assert Counter(zip(qrels.strata, qrels.frame["grade"], strict=True)) == {
        **{("1", grade): count for grade, count in enumerate([1166, 471, 514])},
        **{("2", grade): count for grade, count in enumerate([6308, 669, 269, 148], -1)},
    }


@pytest.mark.parametrize(
    ("collection", "mapping"),
    [
        ("adhoc.51-100", {"51": "051", "52": "052"}),
        ("microblog2011", {str(n): f"MB00{n}" for n in range(1, 6)}),
        ("fire12hi.176-225", {}),
    ],
)
def test_real_qrels_are_matched_to_their_topics(collection, mapping):
    qrels = read_qrels(shared(f"data/formats/qrels/qrels.{collection}.txt"))
    topics = read_topics(shared(f"data/formats/topics/topics.{collection}.txt"))

    assert guess_mapping(qrels["topic"], topics["id"]) == mapping


def test_a_quepid_book_and_its_csv_hold_the_same_ratings():
    book = parse_labels(shared("data/quepid/book.json"))
    wide = read_labels(shared("data/quepid/judgements.rebuilt.csv"))

    assert Counter(book.frame["grade"]) == {0: 775, 1: 367, 2: 215, 3: 563}
    assert (book.skipped, book.frame["assessor"].n_unique()) == (22, wide["assessor"].n_unique())
    assert Counter(wide.drop("assessor").rows()) == Counter(
        book.frame["topic", "doc", "grade"].rows()
    )
    assert {document.id for document in book.documents if document.title} == set(wide["doc"])


def test_doccanos_exports_equal_the_studys_labels():
    folder = shared("data/dl19-reannotation")
    archive = zipped({file.name: file.read_bytes() for file in (folder / "doccano").iterdir()})
    _, *rows = csv.reader((folder / "labels.csv").read_text().splitlines())

    frame = parse_labels(as_file(archive)).frame

    assert set(frame["topic", "doc", "assessor", "grade"].rows()) == {
        (topic, doc, who, int(grade))
        for topic, doc, who, grade in rows
        if who in ("a1", "a3", "a4")
    }
    assert Counter(frame.filter(frame["comment"] != "")["assessor"]) == {"a1": 12, "a4": 9}


def with_ids(file):
    """None of Label Studio's own exports is of a relevance task."""
    content = shared(f"data/label-studio/{file}").read_bytes()
    assert question(read_labels, content)["about"] == "columns"
    [task] = json.loads(content)
    return json.dumps([task | {"data": task["data"] | {"qid": "7", "docno": "a"}}])


@pytest.mark.parametrize(
    ("file", "word"),
    [("export-choices.json", 'Yes " "" \n \t \t а б в'), ("export-with-history.json", "Positive")],
)
def test_label_studios_choice_is_one_label(file, word):
    text = with_ids(file)

    assert question(read_labels, text)["words"] == [word]
    assert read_labels(as_file(text), grades={word: 1}).rows() == [
        ("7", "a", "user1@example.org", 1)
    ]


def test_label_studios_polygon_is_no_grade():
    with pytest.raises(InputError, match="there is no grade"):
        read_labels(as_file(with_ids("export-user-id.json")))
