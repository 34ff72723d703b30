import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judging.models import Dispute, Judgment, Ruling
from tests.campaign import run_jobs
from tests.judging.corrections.steps import (
    correct,
    judged,
    last_vote_is_blind,
    post,
    reopen,
    take_back,
    undo,
)
from tests.judging.steps import change, pooled, provenance_of, released, rule, send, take, vote

D = ("t", "d")


def test_a_direct_correction_is_a_ruling_that_is_not_blind_and_can_be_undone(campaign):
    judged(campaign)
    correct(campaign, 9, status=400)

    made = correct(campaign, 3, replaces=None)

    assert correct(campaign, 3, status=200, replaces=None) == made
    correct(campaign, 2, status=409, replaces=None)
    assert released(campaign) == {D: 3}
    assert provenance_of(campaign, "v1")[0]["blind"] is False
    undo(campaign.owner, Dispute.objects.get().public_id)
    assert released(campaign, "v2") == {D: 1}


def test_correcting_takes_both_roles_which_a_strict_project_gives_nobody(campaign):
    judged(campaign)
    boss = campaign.add("boss", "owner")
    correct(campaign, 3, status=403, by=boss)
    change(campaign, strict=True)

    correct(campaign, 3, status=403)
    assert "strict" in correct(campaign, 3, status=403, by=boss)["detail"]
    post(campaign, "additions/", 403, boss, topic="t", docs=["x"], grade=3, wait_for_text=True)
    reopen(campaign, status=403)
    reopen(campaign, way="adjudicator", by=boss)
    campaign.rule_all(campaign.owner, lambda *_: 2)
    assert Ruling.objects.get().blind


def test_whoever_reopened_it_is_not_blind_and_everyone_else_is(campaign):
    first, _ = judged(campaign, people=["first", "second"])
    reopen(campaign)

    vote(campaign, first, 0)
    assert last_vote_is_blind()
    vote(campaign, campaign.owner, 3)
    assert not last_vote_is_blind()

    campaign.rule_all(campaign.owner, lambda *_: 2)
    assert not Ruling.objects.get().blind
    judge = campaign.add("judge", "adjudicator", "assessor")
    reopen(campaign, way="adjudicator")
    campaign.rule_all(judge, lambda *_: 1)
    assert Ruling.objects.latest("pk").blind
    reopen(campaign)
    vote(campaign, judge, 1)
    assert not last_vote_is_blind()  # They have seen the last round's votes.


def test_a_grade_changed_after_a_release_is_not_blind_if_its_maker_sees_results(campaign):
    (first,) = pooled(campaign, {"t": ["d", "e", "f"]}, people=["first"])
    owner = campaign.owner
    mine, theirs = vote(campaign, owner, 0), vote(campaign, first, 0)
    send(owner, mine, 1)
    released(campaign, provisional=True)
    unreleased = vote(campaign, owner, 0)

    send(owner, unreleased, 2)
    send(first, theirs, 2)
    send(owner, mine, 1, comment="only a comment")
    assert not Judgment.objects.filter(blind=False).exists()

    send(owner, mine, 2)
    assert not last_vote_is_blind()
    send(owner, mine, 2, comment="another")
    assert not last_vote_is_blind()


def test_a_ruling_changed_or_made_anew_after_a_release_is_not_blind(campaign, disputed):
    owner = campaign.owner
    dispute = campaign.next_dispute(owner)["id"]
    rule(owner, dispute, 1)
    assert rule(owner, dispute, 2).json()["blind"]
    released(campaign)
    assert rule(owner, dispute, 2, reason="only a reason").json()["blind"]

    undo(owner, dispute)
    assert rule(disputed.judge, dispute, 1).json()["blind"]
    undo(owner, dispute)
    assert not rule(owner, dispute, 3).json()["blind"]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Prepared statements hide their text.")
def test_a_first_answer_on_an_ordinary_item_asks_nothing_about_corrections(campaign):
    (first,) = pooled(campaign, people=["first"])
    assignment = take(campaign, first)

    with CaptureQueriesContext(connection) as queries:
        send(first, assignment, 1)

    statements = [each["sql"] for each in queries]
    assert not [sql for sql in statements if "judging_release" in sql or "exemplar" in sql]
    [lock] = [sql for sql in statements if "correctedpair" in sql]
    assert lock.startswith('SELECT "judging_assignment"."id"')


def to_binary(campaign, **more):
    levels = campaign.get("rubric/")["levels"][:2]
    campaign.do("rubric/scale/", levels=levels, **more)


def test_flags_and_reopenings_are_carried_to_a_mapped_scale(campaign):
    judged(campaign, {"t": ["d", "e"]})
    reopen(campaign, "e")
    vote(campaign, campaign.owner, 3)
    correct(campaign, 3)
    made = reopen(campaign, way="adjudicator")["correction"]["id"]

    to_binary(campaign, mapping={"0": 0, "1": 0, "2": 1, "3": 1})

    assert campaign.counts()["open_disputes"] == 1
    take_back(campaign, made)
    assert released(campaign) == {D: 1, ("t", "e"): 1}
    ruled, voted = provenance_of(campaign, "v1")
    assert (ruled["blind"], voted["votes"][0]["blind"]) == (False, False)


def test_without_a_mapping_what_no_pool_asks_for_goes_to_an_adjudicator(campaign):
    (first,) = judged(campaign, {"t": ["d"], "u": ["hole"]})
    correct(campaign, 3, "hole")
    reopen(campaign, way="adjudicator")

    to_binary(campaign)
    run_jobs()

    assert sorted(campaign.judge_all(first, lambda *_: 0)) == [D, ("u", "hole")]
    assert campaign.rule_all(campaign.owner, lambda *_: 1) == [("t", "hole")]
    assert released(campaign) == {D: 0, ("u", "hole"): 0, ("t", "hole"): 1}
