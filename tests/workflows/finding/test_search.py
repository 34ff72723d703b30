import csv
import io

import pytest

from projects import counting, narrowing
from tests.campaign import run_jobs
from tests.judging.steps import decline, page, pooled, released, send, upload_qrels, vote
from workflows.finding import search


def found(campaign, kind, *columns, **query):
    hits = campaign.get("search/", kind=kind, **query)["results"]
    return [" ".join(str(hit[name]) for name in columns or ("topic", "doc", "by")) for hit in hits]


@pytest.mark.parametrize("few", [0, 2, narrowing.FEW])
def test_each_filter_narrows_the_judgments(judged, few, monkeypatch):
    """In a large project, the same rows are reached in other ways."""
    monkeypatch.setattr(narrowing, "FEW", few)
    judged.owner.post(f"{judged.path}exclusions/", topic="t2", doc="b", reason="broken")
    expected = [
        ({"topic": "t2"}, ["t2 a bob", "t2 a ann"]),
        ({"segment": "language=en", "assessor": "ann"}, ["t2 a ann"]),
        ({"split": "dev", "doc": "b"}, ["t1 b bob", "t1 b ann"]),
        ({"split": "dev", "topic": "t2"}, []),
        ({"grade": 0, "commented": "false"}, ["t1 a bob"]),
        ({"commented": "true", "grade": 3}, ["t1 b bob"]),
        ({"status": "settled", "pool": 1}, ["t1 a bob", "t1 a ann"]),
        ({"status": "ruled"}, ["t1 b bob", "t1 b ann"]),
        ({"status": "disputed"}, ["t2 a bob", "t2 a ann"]),
        ({"since": "2024-03-02", "until": "2024-03-02"}, ["t1 a bob"]),
        ({"q": 'wrong "text of a"'}, ["t1 a ann"]),
    ]

    assert [(query, found(judged, "judgments", **query)) for query, _ in expected] == expected
    assert found(judged, "items", "topic", "doc", "status", "grade") == [
        "t1 a settled 0",
        "t1 b ruled 2",
        "t2 a disputed None",
        "t2 b excluded None",
    ]
    assert found(judged, "items", "doc", status="excluded") == ["b"]
    assert found(judged, "topics", "topic", segment="language=de", q="QUERY") == ["t1"]


@pytest.mark.parametrize("few", [2, narrowing.FEW])
def test_a_judged_text_is_found_after_its_import_is_undone(campaign, few, monkeypatch):
    monkeypatch.setattr(narrowing, "FEW", few)
    (person,) = pooled(campaign, {"t": ["a", "b", "c"]}, people=["first"])
    campaign.judge_all(person, lambda *pair: 1)
    [imported] = [
        each for each in campaign.get("imports/")["results"] if each["kind"] == "documents"
    ]

    campaign.do(f"imports/{imported['id']}/undo/")

    assert found(campaign, "judgments", q='"text of b"') == ["t b first"]
    assert found(campaign, "items", "doc", q='"text of b"') == ["b"]
    assert found(campaign, "documents", "doc", q='"text of b"') == []


def test_a_long_list_is_counted_only_so_far_and_can_be_paged_to_its_end(campaign, monkeypatch):
    monkeypatch.setattr(counting, "COUNTED", 2)
    pooled(campaign, {"t": list("abcdefg")})

    pages = [campaign.get("search/", kind="items", page_size=2, page=n) for n in (1, 2, 3, 4)]

    assert sorted(hit["doc"] for each in pages for hit in each["results"]) == list("abcdefg")
    assert [(each["count"], each["count_is_exact"]) for each in pages] == [
        *((3, False), (5, False), (7, False), (7, True))
    ]
    assert [each["next"] is None for each in pages] == [False, False, False, True]
    assert campaign.get("search/", kind="items", page_size=2, page="last") == pages[-1]


def test_comments_and_reasons_come_newest_first_across_pages(judged):
    pages = [found(judged, "comments", "comment", q="JAGUAR", page_size=2, page=n) for n in (1, 2)]

    assert pages == [["Half a jaguar", "<b>Überzeugend</b> jaguar"], ["About the wrong Jaguar"]]


def test_a_note_is_a_comment_and_repeated_words_are_listed_once(campaign):
    first, second, third = pooled(campaign, votes=2)
    decline(campaign, first, "cannot-judge", comment="in Latin")
    assignment = vote(campaign, second, 1, comment="thin")
    send(second, assignment, 2)
    send(second, assignment, 3, comment="good after all")
    vote(campaign, third, 3)
    run_jobs()

    assert found(campaign, "comments", "comment", "given_as") == [
        "good after all vote",
        "thin replaced",
        "in Latin cannot judge",
    ]
    assert found(campaign, "judgments", "by", "grade") == ["third 3", "second 3"]


def test_the_page_marks_matches_and_keeps_what_people_wrote_as_text(judged):
    browser = judged.owner.browser()

    everything = browser.get(page(judged, "search/"), {"q": "jaguar"}).text
    documents = browser.get(page(judged, "documents/"), {"q": "CAT"}).text
    pasted = browser.get(page(judged, "search/"), {"q": "t1 0 b 2"}).text
    for words, is_pair in (("t1 b", True), ("t1 jaguar", False)):
        assert ("and why" in browser.get(page(judged, "search/"), {"q": words}).text) == is_pair
    filtered = browser.get(page(judged, "search/"), {"assessor": "bob"}).text

    assert "The <mark>jaguar</mark> is a cat" in everything
    assert "&lt;b&gt;Überzeugend&lt;/b&gt; <mark>jaguar</mark>" in everything
    assert "is a <mark>cat</mark>" in documents
    assert "item/?topic=t1&amp;doc=b" in pasted
    assert "3 results" in filtered
    assert [each["id"] for each in judged.get("documents/", q="CAT")["results"]] == ["c"]


def test_a_download_is_safe_in_a_spreadsheet_and_has_a_limit(judged, monkeypatch):
    query = {"kind": "judgments", "assessor": "ann", "doc": "b"}
    from_page = judged.owner.browser().get(page(judged, "search/"), query | {"csv": 1})
    from_api = judged.owner.get(f"{judged.path}search/csv/", **query)
    monkeypatch.setattr(search, "MOST_DOWNLOADED", 5)
    too_many = judged.owner.get(f"{judged.path}search/csv/", kind="judgments")

    [row] = csv.DictReader(io.StringIO(from_page.text))
    assert (row["comment"], row["time"]) == ("'=cmd|' /C calc'!A0", "2024-03-03T00:00:00+00:00")
    assert from_api.text == from_page.text
    assert "up to 5 rows, and this search finds more" in too_many.json()["detail"]


def test_a_filter_that_cannot_be_honoured_is_refused(judged):
    refused = {
        "kind=judgments&asessor=ann": "no filter",
        "kind=judgments&assessor=nobody": "no assessor",
        "kind=judgments&topic=t9": "no topic",
        "kind=judgments&pool=9": "no pool",
        "kind=judgments&grade=1&grade=2": "once",
        f"kind=judgments&grade={10**30}": "grade",
        "kind=judgments&since=2024-03-02&until=2024-03-01": "after the last",
        "kind=documents&grade=1": "cannot be filtered",
        "kind=grades&release=v9": "no release",
        f"kind=topics&q={'x' * 1001}": "1,000",
        "q=x": "kind",
    }
    for query, why in refused.items():
        answer = judged.owner.client.get(f"/api/v1/{judged.path}search/?{query}")
        assert (answer.status_code, why in answer.json()["detail"]) == (400, True), query
    on_page = judged.owner.browser().get(page(judged, "search/?kind=items&topic=t9"))
    assert (on_page.status_code, 'value="t9"' in on_page.text) == (400, True)


def test_a_researcher_searches_released_grades_under_the_seal_and_nothing_live(judged):
    researcher = judged.add("rita", "researcher")
    upload_qrels(judged, "given", "t1 0 c 1\nt2 0 c 3\nt9 0 c 3\n")
    released(judged, provisional=True)
    judged.change("splits/seal/", "POST")

    def grades(**query):
        hits = researcher.get(f"{judged.path}search/", kind="grades", **query).json()["results"]
        return [(hit["topic"], hit["doc"], hit["grade"]) for hit in hits]

    assert grades() == [("t1", "a", 0), ("t1", "b", 2), ("t1", "c", 1)]
    assert grades(release="given") == grades(q="QUERY c") == grades(grade=1) == [("t1", "c", 1)]
    assert grades(topic="t2") == grades(grade=3) == []
    for kind in ("items", "judgments", "comments"):
        assert researcher.get(f"{judged.path}search/csv/", kind=kind).status_code == 403
    assert "wrong" not in researcher.browser().get(page(judged, "search/?q=jaguar")).text
