import re

import pytest
from django.db.models import Q

from projects.errors import Refusal
from projects.models import Project, Topic
from projects.searching import containing, pattern_of, search_documents, terms_in
from tests.campaign import upload

CASES = [
    ("solar", "A SOLAR panel", True),
    ("panel solar", "A solar panel", True),
    ("solar wind", "A solar panel", False),
    ('"solar panel"', "Solar\r\n  panels", True),
    ("“solar panel”", "solar\u00a0panel", True),
    ('"panel solar"', "A solar panel", False),
    ('"solar panel"', "solar roof panel", False),
    ('"solar panel', "panel, solar", True),
    ("ÜBER", "darüber", True),
    ("uber", "über", False),
    ("über", "U\u0308ber", True),
    ("u\u0308ber", "Über", True),
    ("москва", "МОСКВА", True),
    ("ΟΔΟΣ", "οδος", True),
    ("istanbul", "İstanbul", True),
    ("DIYARBAKIR", "Diyarbak\u0131r", True),
    ("café", "CAFE\u0301", True),
    ("cafe\u0301", "CAFÉ", True),
    ("STRASSE", "Straße", True),
    ("straße", "STRASSE", True),
    ("東京", "私は東京に", True),
    ("100%", "100% sure", True),
    ("100%", "1000", False),
    ("a_b", "a_b", True),
    ("a_b", "axb", False),
    ("a*b", "axb", False),
    ("a?b", "axb", False),
    ("[ab]", "a", False),
    ("[ab]", "x[AB]y", True),
    ("*?^]\\", "x*?^]\\", True),
    ('"c++ (x|y)."', "C++ (x|y).", True),
    ('"a. b"', "ax b", False),
]


@pytest.fixture
def project(db):
    return Project.objects.create(slug="p", name="P")


def test_words_and_phrases_match_in_any_case_and_signs_are_text(project):
    Topic.objects.bulk_create(
        Topic(project=project, key=str(n), query=text) for n, (_, text, _) in enumerate(CASES)
    )
    found = [
        (words, text, project.topics.filter(containing(words, "query"), key=str(n)).exists())
        for n, (words, text, _) in enumerate(CASES)
    ]
    assert found == CASES


@pytest.mark.parametrize(("words", "text", "matches"), CASES)
def test_the_pattern_for_other_databases_gives_the_same_answers(words, text, matches):
    assert all(re.search(pattern_of([term]), text) for term in terms_in(words)) == matches


def test_each_word_may_be_in_another_field(project):
    project.topics.create(key="t1", query="solar", narrative="on roofs")
    project.topics.create(key="t2", query="solar")

    found = project.topics.filter(containing("solar roofs", "query", "narrative"))

    assert [topic.key for topic in found] == ["t1"]


def test_no_words_filter_nothing():
    assert containing(' "" ', "query") == Q()


@pytest.mark.parametrize("words", ["x" * 1001, "a\0b", "\ud800", " ".join(map(str, range(33)))])
def test_overlong_or_binary_input_is_refused(words):
    with pytest.raises(Refusal, match="Search for"):
        containing(words, "query")


def test_the_longest_search_that_is_allowed_runs(project):
    words = " ".join(f"{'ü' * 27}{n}" for n in range(32))
    project.topics.create(key="t", query=words.upper())

    assert project.topics.filter(containing(words, "key", "query", "narrative")).count() == 1


def test_documents_are_found_in_their_current_version_with_an_exact_id_first(campaign):
    campaign.do("documents/", file=upload("a\tsee d1\nd1\tfirst\nd10\tother\nold\td1 too\n"))
    campaign.do("documents/", file=upload("old\trewritten\n"))

    found = search_documents(Project.objects.get(), "d1")

    assert [unit.doc for unit in found[:]] == ["d1", "a", "d10"]
