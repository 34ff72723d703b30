"""The topics and documents of real campaigns."""

import csv

import pytest

from qrelsmith import read_documents, read_topics
from qrelsmith.formats.topics import parse_topics
from tests.shared_data import shared


def test_every_sample_has_its_expected_count_and_first_id():
    folder, readers = shared("data/formats"), {"topics": read_topics, "docs": read_documents}
    rows = csv.reader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t")
    expected = {row[0]: (int(row[1]), row[2]) for row in rows if row[0].split("/")[0] in readers}

    frames = {file: readers[file.split("/")[0]](folder / file) for file in expected}

    assert {file: (frame.height, frame["id"][0]) for file, frame in frames.items()} == expected
    assert len(expected) == 24


@pytest.mark.parametrize(
    ("file", "count", "query", "description"),
    [
        ("cranfield/cran.qry.xml", 225, "what similarity laws must be obeyed when", ""),
        ("vaswani/query-text.trec", 93, "MEASUREMENT OF DIELECTRIC CONSTANT", ""),
        ("opensearch-ubi/esci_us_queryset.json", 150, "t towels kitchen", ""),
        ("formats/topics/topics.covid-round5.xml", 50, "coronavirus origin", "what is the origin"),
        ("formats/topics/topics.web.1-50.txt", 50, "obama family tree", "Find information on"),
        ("formats/topics/topics.www2.english.txt", 80, "Halloween picture", "Halloween is coming"),
        ("formats/topics/topics.mq.1-10000.txt", 200, "after school program evaluation", ""),
    ],
)
def test_topics_have_their_words(file, count, query, description):
    frame = parse_topics(shared(f"data/{file}")).frame

    assert frame.height == count
    assert frame["query"][0].startswith(query)
    assert frame["description"][0].startswith(description)


def test_cranfield_has_1400_abstracts_of_which_two_are_empty():
    frame = read_documents(shared("data/cranfield/cran.all.1400.xml"))

    assert frame.height == 1400
    assert frame.filter(text="")["id"].to_list() == ["471", "995"]
    assert "brenckman,m." in frame["fields"][0]


def test_vaswani_has_its_text_straight_after_the_id():
    frame = read_documents(shared("data/vaswani/doc-text.trec"))

    assert (frame.height, frame.filter(text="").height) == (11_429, 0)
    assert frame["text"][0].startswith("compact memories have flexible capacities")


def test_newswire_has_its_headline_as_title_and_only_its_text_as_text():
    frame = read_documents(shared("data/formats/docs/anserini-newswire.trec"))

    assert frame["id", "title", "text"].rows() == [
        ("AP-0001", "This is headline and should be included", "Hopefully we \nget this\n right"),
        ("doc2", "", "here is some text."),
    ]
