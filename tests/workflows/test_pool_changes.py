"""Pausing a pool, changing its overlap, and being told first what a change does."""

import pytest

from pooling.models import Item, Pool, PoolItem
from projects.models import Job
from tests.campaign import run_jobs
from tests.judging.steps import (
    hand,
    manifest_of,
    page,
    pooled,
    released,
    send,
    take,
    upload_qrels,
    vote,
)

THREE = {"t": ["a", "b", "c"]}


def docs_for(campaign, person):
    """Judge until nothing is left, or all that is left is paused."""
    docs = []
    while (shown := person.post(f"{campaign.path}assignments/next/")).status_code == 200:
        docs.append(shown.json()["document"]["id"])
        assert send(person, shown.json()["id"], 1).status_code == 201
    assert shown.status_code == 204 or shown.json()["reason"] == "pool_paused"
    return sorted(docs)


def overlap(campaign, **asked):
    return campaign.do("pools/1/overlap/", method="PUT", **asked)


def test_a_paused_pool_deals_nothing_and_goes_on_where_it_was(campaign):
    first, second, _ = pooled(campaign, THREE)
    vote(campaign, first, 1)

    campaign.do("pools/1/pause/")
    while_paused = first.post(f"{campaign.path}assignments/next/").status_code
    state = campaign.get("pools/1/")["state"]
    campaign.do("pools/1/resume/")

    assert (while_paused, state) == (409, "paused")
    assert len(docs_for(campaign, second)) == 2


def test_an_answer_given_during_a_pause_to_an_item_in_hand_counts(campaign):
    first, *_ = pooled(campaign, THREE)
    held = hand(campaign, first)

    campaign.do("pools/1/pause/")

    assert hand(campaign, first) == []
    assert send(first, held[0], 2).status_code == 201
    assert campaign.counts()["settled_items"] == 1


@pytest.mark.parametrize("other_comes_first", [True, False])
def test_a_pause_holds_back_only_the_votes_that_no_other_pool_asks_for(campaign, other_comes_first):
    first, second, _ = pooled(campaign, THREE, votes=2)
    steps = [lambda: campaign.do("pools/", depth=1), lambda: campaign.do("pools/1/pause/")]

    for step in steps if other_comes_first else reversed(steps):
        step()

    assert (docs_for(campaign, first), docs_for(campaign, second)) == (["a"], [])


def test_cancelling_the_pool_that_kept_an_item_going_leaves_it_paused(campaign):
    first, *_ = pooled(campaign, THREE)
    campaign.do("pools/", depth=1)
    campaign.do("pools/1/pause/")

    campaign.do("pools/2/cancel/")

    assert docs_for(campaign, first) == []
    assert campaign.counts()["open_items"] == 3


def test_a_cancelled_pool_cannot_be_resumed_even_by_a_request_that_was_already_waiting(campaign):
    pooled(campaign, THREE)
    for step in ("cancel", "resume"):
        campaign.owner.post(f"{campaign.path}pools/1/{step}/")
    run_jobs()

    refused = campaign.owner.post(f"{campaign.path}pools/1/pause/")

    assert (refused.status_code, Pool.objects.get().state) == (409, "cancelled")
    assert "is cancelled" in Job.objects.get(state="failed").error


def test_more_overlap_opens_settled_items_for_someone_else(campaign):
    first, second, third = pooled(campaign, THREE)
    docs_for(campaign, first)
    run_jobs()

    told = campaign.preview("pools/1/overlap/", "PUT", judgments_per_item=2)
    assert campaign.counts()["open_items"] == 0
    overlap(campaign, judgments_per_item=2)

    assert "grows by 3 judgments" in told
    assert "opens again 3 settled items" in told
    assert [docs_for(campaign, each) for each in (first, second, third)] == [[], THREE["t"], []]
    released(campaign)
    assert manifest_of(campaign, "v1")["pools"][0]["judgments_per_item"] == 2


def test_less_overlap_settles_items_on_the_votes_that_they_have_and_keeps_them_all(campaign):
    first, second, third = pooled(campaign, THREE, votes=3)
    docs_for(campaign, first)
    vote(campaign, second, 1)
    late = take(campaign, third)
    run_jobs()

    told = campaign.preview("pools/1/overlap/", "PUT", judgments_per_item=1)
    overlap(campaign, judgments_per_item=1)

    assert "shrinks by 5 judgments" in told
    assert "decides 3 open items" in told
    assert "takes back 1 item" in told
    assert sorted(Item.objects.values_list("votes", "status")) == [
        (votes, "settled") for votes in (1, 1, 2)
    ]
    assert send(third, late, 0).status_code == 201
    assert set(released(campaign).values()) == {1}


def test_a_larger_share_holds_the_smaller_and_the_same_share_changes_nothing(campaign):
    pooled(campaign, {"t": list("abcdefghij")}, overlap_share=0.2, people=[])

    def doubled():
        return set(PoolItem.objects.filter(asks=2).values_list("item__doc", flat=True))

    drawn = doubled()
    same = campaign.preview("pools/1/overlap/", "PUT", judgments_per_item=1, overlap_share=0.2)
    more = campaign.preview("pools/1/overlap/", "PUT", judgments_per_item=1, overlap_share=0.5)
    overlap(campaign, judgments_per_item=1, overlap_share=0.5)

    assert ("grows by 3 judgments" in more, "shrinks" in more) == (True, False)
    assert same.startswith("No item needs more or fewer votes")
    assert (len(drawn), len(doubled())) == (2, 5)
    assert drawn < doubled()


def test_what_cancelling_would_do_is_told_first_and_is_what_happens(campaign):
    first, *_ = pooled(campaign, {"t": list("abcd")}, votes=2)
    campaign.do("pools/", depth=1)
    judged = campaign.next_assignment(first)
    send(first, judged["id"], 1)
    run_jobs()
    unwanted = len(set("bcd") - {judged["document"]["id"]})

    asked = campaign.owner.browser().post(page(campaign, "pools/1/cancel/"))
    told = campaign.preview("pools/1/cancel/")
    run_jobs()

    assert Pool.objects.get(number=1).state == "open"
    for text in (asked.text, told):
        assert f"drops {unwanted} unjudged items" in text
        assert "decides 1 open item" in text
        assert "judged again" not in text
    assert campaign.do("pools/1/cancel/")["dropped"] == unwanted


@pytest.mark.parametrize(
    "address", ["cancel/?preview=yes", "cancel/?preveiw=true", "pause/?preview=true"]
)
def test_a_preview_that_is_misspelt_or_not_offered_changes_nothing(campaign, address):
    pooled(campaign, people=[])

    refused = campaign.owner.post(f"{campaign.path}pools/1/{address}")
    run_jobs()

    assert (refused.status_code, Pool.objects.get().state) == (400, "open")


def test_an_overlap_must_be_stated(campaign):
    pooled(campaign, votes=2, people=[])

    assert campaign.owner.send("PUT", f"{campaign.path}pools/1/overlap/").status_code == 400


def test_a_pool_whose_building_failed_says_so_and_can_only_be_cancelled(campaign, monkeypatch):
    campaign.stock(THREE)
    with monkeypatch.context() as patch:
        patch.setattr("pooling.pools.insert_rows", lambda *_, **__: 1 / 0)
        campaign.job("pools/")

    assert "stopped half-way" in campaign.owner.browser().get(page(campaign, "pools/")).text
    assert campaign.owner.post(f"{campaign.path}pools/1/resume/").status_code == 409
    assert campaign.do("pools/1/cancel/")["dropped"] == 0


@pytest.mark.parametrize("earlier", ["votes", "qrels"])
def test_cancelling_says_where_half_a_round_would_replace_a_grade(campaign, earlier):
    first, *_ = pooled(campaign)
    if earlier == "votes":
        vote(campaign, first, 3)
    else:
        campaign.do("pools/1/cancel/")
        upload_qrels(campaign, "nist", "t 0 d 3\n")
    run_jobs()
    campaign.do("pools/", judgments_per_item=3, rejudge=True)
    vote(campaign, first, 0)

    assert "1 item being judged again, those votes replace" in campaign.preview("pools/2/cancel/")
    campaign.do("pools/2/cancel/")
    assert released(campaign) == {("t", "d"): 0}


def test_what_was_reopened_is_taken_back_and_not_cancelled(campaign):
    first, *_ = pooled(campaign)
    vote(campaign, first, 3)
    campaign.owner.post(f"{campaign.path}reopenings/", topic="t", doc="d", reason="why")
    campaign.owner.send("PATCH", f"{campaign.path}topics/t/", id="renamed")

    for path in ("pools/2/cancel/", "pools/2/cancel/?preview=true"):
        assert campaign.owner.post(campaign.path + path).status_code == 409
    assert [each["topic"] for each in campaign.get("corrections/", topic="t")["results"]] == [
        "renamed"
    ]
    assert campaign.get("corrections/", topic="unknown")["results"] == []
