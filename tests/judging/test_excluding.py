"""Excluding topics and documents, and releasing only the topics that are finished."""

import json

import pytest

from tests.campaign import body_of, run_jobs, upload
from tests.judging.steps import (
    file_of,
    hand,
    labels_file,
    manifest_of,
    page,
    pooled,
    released,
    send,
    upload_qrels,
)

RANKED = {"1": ["a", "b"], "2": ["a", "b"]}


def exclude(campaign, topic, reason="Ambiguous", **more):
    made = campaign.owner.post(f"{campaign.path}exclusions/", topic=topic, reason=reason, **more)
    assert made.status_code == 201, made.content


def lift(campaign, topic, **more):
    return campaign.owner.post(f"{campaign.path}exclusions/lift/", topic=topic, **more).status_code


def judge(campaign, person, grade=1):
    return sorted(campaign.judge_all(person, lambda *_: grade))


def test_what_is_excluded_is_not_dealt_or_released_and_the_manifest_says_why(campaign):
    first, *_ = pooled(campaign, RANKED)

    exclude(campaign, "1")
    exclude(campaign, "2", doc="b", reason="Garbled text")

    assert judge(campaign, first) == [("2", "a")]
    assert released(campaign) == {("2", "a"): 1}
    assert manifest_of(campaign, "v1")["exclusions"] == [
        {"topic": "1", "doc": None, "reason": "Ambiguous"},
        {"topic": "2", "doc": "b", "reason": "Garbled text"},
    ]


def test_judgments_and_earlier_releases_survive_and_come_back_with_the_topic(campaign):
    first, *_ = pooled(campaign, RANKED)
    judge(campaign, first)
    whole = released(campaign, "before")
    manifest = file_of(campaign, "before", "manifest")

    told = campaign.preview("exclusions/", topic="1", reason="Ambiguous")
    exclude(campaign, "1")
    during = released(campaign, "during")
    lift(campaign, "1")

    assert "grades of 2 settled items" in told
    assert set(during) == {("2", "a"), ("2", "b")}
    assert (len(whole), released(campaign, "after")) == (4, whole)
    assert file_of(campaign, "before", "manifest") == manifest


def test_items_in_hand_are_taken_back_and_a_late_answer_is_kept(campaign):
    first, *_ = pooled(campaign, {"1": ["a"]})
    [held] = hand(campaign, first)

    exclude(campaign, "1")

    assert hand(campaign, first) == []
    assert send(first, held, 3).status_code == 201
    lift(campaign, "1")
    assert released(campaign) == {("1", "a"): 3}


def test_a_dispute_goes_with_its_topic_and_returns_with_it(campaign, disputed):
    exclude(campaign, "t")
    gone = campaign.next_dispute(disputed.judge)
    lift(campaign, "t")
    run_jobs()

    assert gone is None
    assert campaign.next_dispute(disputed.judge)["topic"]["id"] == "t"


def test_later_pools_and_labels_do_not_bring_it_back(campaign):
    campaign.stock(RANKED)
    exclude(campaign, "1")

    pool = campaign.do("pools/", depth=1)
    campaign.do("labels/", file=labels_file([("1", "a", "x", 1), ("2", "a", "x", 2)]))

    assert pool["items"] == 1
    assert released(campaign) == {("2", "a"): 2}


def test_a_document_stays_excluded_when_its_topic_comes_back(campaign):
    first, *_ = pooled(campaign, {"1": ["a", "b"]})
    exclude(campaign, "1", doc="a")
    exclude(campaign, "1")

    assert lift(campaign, "1", doc="b") == 409
    assert lift(campaign, "1") == 204
    assert judge(campaign, first) == [("1", "b")]


def test_uploaded_grades_are_left_out_too_even_of_a_topic_that_only_they_name(campaign):
    upload_qrels(campaign, "given", "1 0 a 1\n1 0 b 2\n2 0 a 3\n")

    told = campaign.preview("exclusions/", topic="2", reason="Ambiguous")
    exclude(campaign, "2")
    exclude(campaign, "1", doc="b")

    assert "1 grade of uploaded qrels" in told
    assert released(campaign) == {("1", "a"): 1}
    assert len(campaign.qrels("given")) == 3


@pytest.mark.parametrize(
    ("asked", "field"),
    [({"topic": "01"}, "topic"), ({"doc": "A"}, "doc"), ({"reason": " "}, "reason")],
)
def test_a_mistyped_id_or_a_missing_reason_is_refused(campaign, asked, field):
    campaign.stock(RANKED)
    asked = {"topic": "1", "reason": "Ambiguous"} | asked

    refused = campaign.owner.post(f"{campaign.path}exclusions/", **asked)

    assert (refused.status_code, field in refused.json()) == (400, True)
    assert campaign.get("exclusions/")["results"] == []


def test_the_page_tells_the_consequences_beside_the_reason(campaign):
    pooled(campaign, RANKED)
    browser, address = campaign.owner.browser(), page(campaign, "exclude/?topic=1")

    asked = browser.get(address)
    unreasoned = browser.post(address, {"topic": "1", "doc": "", "reason": ""})
    listed = browser.post(address, {"topic": "1", "doc": "", "reason": "<b>Odd</b>"}, follow=True)

    assert "no longer get 2 open items" in asked.text
    assert "may not be blank" in unreasoned.text
    assert "&lt;b&gt;Odd" in listed.text


def test_a_reason_about_a_sealed_topic_is_kept_from_researchers(campaign):
    first, *_ = pooled(campaign, RANKED)
    judge(campaign, first)
    campaign.do("traits/", file=upload("topic,split\n1,dev\n2,test\n", "traits.csv"))
    campaign.owner.post(f"{campaign.path}splits/seal/")
    exclude(campaign, "2", reason="Nothing is relevant")
    exclude(campaign, "1", doc="a")
    released(campaign)

    sent = campaign.add("researcher", "researcher").get(f"{campaign.path}releases/v1/manifest/")

    assert [each["topic"] for each in json.loads(body_of(sent))["exclusions"]] == ["1"]


def test_only_finished_topics_are_released_when_asked(campaign):
    pooled(campaign, {**RANKED, "3": ["a"]}, people=[])
    labels = [("1", "a", "x", 1), ("1", "b", "x", 2), ("2", "a", "y", 3)]
    labels += [("3", "a", "y", 0), ("3", "a", "z", 3)]
    campaign.do("labels/", file=labels_file(labels))

    qrels = released(campaign, finished_topics=True)

    manifest = manifest_of(campaign, "v1")
    assert qrels == {("1", "a"): 1, ("1", "b"): 2}
    assert (manifest["unfinished_topics"], manifest["provisional"]) == (["2", "3"], False)
    assert (len(manifest["assessors"]), manifest["counts"]["unjudged_left_out"]) == (1, 0)
    assert manifest["note"] == "Finished topics only: it leaves out 2 unfinished topics."


def test_with_no_finished_topic_nothing_is_released(campaign):
    pooled(campaign, RANKED, people=[])
    both = {"name": "v1", "finished_topics": True, "provisional": True}

    job = campaign.job("releases/", name="v1", finished_topics=True)

    assert job["error"].startswith("No topic is finished yet")
    assert campaign.owner.post(f"{campaign.path}releases/", **both).status_code == 400
