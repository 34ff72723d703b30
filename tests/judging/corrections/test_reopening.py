import pytest

from judging.corrections import reopening
from judging.corrections.history import events_of
from judging.models import Assignment
from pooling.models import Item
from projects.models import Job, Topic
from tests.campaign import run_jobs, upload
from tests.judging.corrections.steps import SECRET, correct, judged, post, reopen, take_back
from tests.judging.steps import (
    file_of,
    import_votes,
    labels_file,
    page,
    released,
    rule,
    send,
    take,
    upload_qrels,
    vote,
)
from tests.judging.test_work_follows_change import instructions

D = ("t", "d")


def test_the_earlier_grade_stands_until_the_new_round_is_settled(campaign):
    first, second = judged(campaign, people=["first", "second"])

    assert reopen(campaign)["correction"]["waiting"] == 1
    assert reopen(campaign, status=200) == {"correction": None}
    assert reopen(campaign, way="adjudicator", status=200) == {"correction": None}

    assert post(campaign, "releases/", 409, name="early")["open_items"] == 1
    vote(campaign, first, 3)
    assert released(campaign, "meanwhile", provisional=True) == {D: 1}
    vote(campaign, second, 3)
    assert campaign.next_assignment(first) is None
    assert released(campaign) == {D: 3}


@pytest.mark.parametrize("way", ["assessors", "adjudicator"])
def test_the_reason_reaches_no_judge_researcher_release_job_or_audit_trail(campaign, way):
    (first,) = judged(campaign, {"t": ["d", "e"]})
    judge = campaign.add("judge", "adjudicator")
    correct(campaign, 2, "e")
    seen = [judge.browser().get(page(campaign, "rulings/")).text]
    guest, item = campaign.add("guest", "researcher"), page(campaign, "item/?topic=t&doc=e")
    assert "rank 7" in campaign.owner.browser().get(item).text
    seen += [guest.browser().get(item).text]
    campaign.do("reopenings/", topic="t", way=way, reason=SECRET)

    seen += [campaign.next_assignment(first), campaign.next_dispute(judge)]
    seen += [first.browser().get(page(campaign, "judge/")).text]
    seen += [judge.browser().get(page(campaign, "disputes/")).text]
    campaign.judge_all(first, lambda *_: 0)
    campaign.rule_all(judge, lambda *_: 0)
    assert released(campaign) == {D: 0, ("t", "e"): 0}
    seen += [file_of(campaign, "v1", part) for part in ("manifest", "provenance")]
    seen += [campaign.get("audit/"), list(Job.objects.values())]

    assert "rank 7" not in str(seen)
    assert judge.get(f"{campaign.path}corrections/").status_code == 403
    assert events_of(Topic.objects.get(), "d")[0].reason == SECRET


def test_taking_it_back_keeps_half_a_round_out_of_the_vote(campaign):
    first, second = judged(campaign, people=["first", "second"])
    made = reopen(campaign)["correction"]["id"]
    vote(campaign, first, 3)
    in_hand = take(campaign, second)

    assert take_back(campaign, made) == take_back(campaign, made)

    assert send(second, in_hand, 3).status_code == 201
    assert released(campaign) == {D: 1}
    assert Assignment.objects.filter(state="surplus").count() == 2
    assert [each.what[:10] for each in events_of(Topic.objects.get(), "d")] == [
        "Reopened f",
        "Taken back",
    ]
    made = reopen(campaign)["correction"]["id"]
    vote(campaign, first, 2)
    vote(campaign, second, 2)
    take_back(campaign, made, 409)
    assert released(campaign, "v2") == {D: 2}


def test_a_pool_that_has_come_to_ask_for_the_new_round_keeps_it(campaign):
    judged(campaign)
    made = reopen(campaign)["correction"]["id"]
    campaign.do("pools/", depth=1)

    assert "a pool asks for it" in take_back(campaign, made, 409)["detail"]


def test_an_adjudicator_gets_it_with_its_votes_and_taking_back_restores_the_ruling(
    campaign, disputed
):
    campaign.rule_all(disputed.judge, lambda *_: 2)

    made = reopen(campaign, way="adjudicator")["correction"]["id"]

    shown = campaign.next_dispute(disputed.judge)
    assert (shown["cause"], shown["ruling"], len(shown["votes"])) == ("reopened", None, 2)
    take_back(campaign, made)
    assert released(campaign) == {D: 2}
    again = reopen(campaign, way="adjudicator")["correction"]["id"]
    assert rule(disputed.judge, shown["id"], 3).status_code == 201
    take_back(campaign, again, 409)
    assert released(campaign, "v2") == {D: 3}


def test_uploaded_grades_and_holes_can_be_reopened_but_not_slips_or_exclusions(campaign):
    campaign.stock({"t": ["d", "e", "hole", "out"]})
    upload_qrels(campaign, "old", "t 0 d 0\nt 0 e 0\nt 0 out 0\n")
    post(campaign, "exclusions/", 201, topic="t", doc="out", reason="spam")
    first, judge = campaign.add("first", "assessor"), campaign.add("judge", "adjudicator")

    assert "no document 'hoel'" in reopen(campaign, "hoel", status=400)["detail"]
    assert "excluded" in reopen(campaign, "out", status=409)["detail"]
    reopen(campaign, status=400, reason=" ")
    reopen(campaign, "", status=400)
    reopen(campaign, "d")
    reopen(campaign, "e", way="adjudicator")
    reopen(campaign, "hole", way="adjudicator")

    assert released(campaign, "meanwhile", provisional=True) == {D: 0, ("t", "e"): 0}
    assert campaign.get("outlook/")
    assert campaign.judge_all(first, lambda *_: 1) == [D]
    campaign.rule_all(judge, lambda *_: 2)
    assert released(campaign) == {D: 1, ("t", "e"): 2, ("t", "hole"): 2}


def test_a_topic_is_reopened_once_in_batches_and_can_be_taken_back(campaign, monkeypatch):
    monkeypatch.setattr(reopening, "DOCUMENTS_AT_ONCE", 2)
    (first,) = judged(campaign, {"t": list("abc"), "other": ["a"]})
    upload_qrels(campaign, "old", "t 0 z 1\n")
    asked = {"topic": "t", "reason": "misread"}
    preview = post(campaign, "reopenings/?preview=true", 200, **asked)
    assert preview["changes"][:2] == [
        "Assessors are asked, blind, for 4 judgments on 4 items.",
        "Waiting for a text to be uploaded: 1 document.",
    ]

    job = post(campaign, "reopenings/", 202, **asked)
    assert post(campaign, "reopenings/", 202, **asked) == job
    run_jobs()
    post(campaign, "reopenings/", 409, **asked)

    doc = campaign.next_assignment(first)["document"]["id"]
    vote(campaign, first, 3)
    run_jobs()
    [made] = campaign.get("corrections/", topic="t", doc="z")["results"]
    assert (made["doc"], made["documents"], made["waiting"]) == (None, 4, 3)
    assert campaign.do(f"corrections/{made['id']}/take-back/")["documents"] == 3
    expected = {("t", each): 1 for each in "abcz"} | {("other", "a"): 1, ("t", doc): 3}
    assert released(campaign) == expected


def test_a_topic_that_only_qrels_name_can_be_reopened(campaign):
    upload_qrels(campaign, "old", "t 0 d 1\n")

    assert campaign.do("reopenings/", topic="t", way="adjudicator", reason="x")["documents"] == 1

    assert campaign.counts()["open_disputes"] == 1


def test_a_crowds_labels_ask_for_no_more_votes_than_there_are_assessors(campaign):
    import_votes(campaign, d=[1] * 9)

    reopen(campaign)

    assert Item.objects.get(round=2).asked == 1


def test_chunks_are_asked_again_as_chunks_and_a_correction_grades_the_whole(campaign):
    campaign.stock({"t": ["d"]})
    text = " ".join(f"Sentence number {n} is here." for n in range(40))
    campaign.do("documents/", file=upload(f"d\t{text}\nnew\t{text}\n"))
    campaign.do("pools/", depth=1, chunks=True, chunk_size=400)
    first = campaign.add("first", "assessor")
    chunks = len(campaign.judge_all(first, lambda *_: 1))
    assert chunks > 1

    made = reopen(campaign)["correction"]["id"]
    vote(campaign, first, 3)
    take_back(campaign, made)
    assert released(campaign) == {D: 1}
    reopen(campaign)
    post(campaign, "additions/", 201, topic="t", docs=["new"])
    assert len(campaign.judge_all(first, lambda *_: 2)) == 2 * chunks
    reopen(campaign, way="adjudicator")
    assert len(campaign.rule_all(campaign.owner, lambda *_: 3)) == chunks
    correct(campaign, 0)
    assert released(campaign, "v2") == {D: 0, ("t", "new"): 2}


def test_one_correction_does_not_walk_the_other_topics(campaign):
    judged(campaign)
    campaign.do("topics/", file=upload("other\tanother need\n"))

    def change(new):
        take_back(campaign, reopen(campaign)["correction"]["id"])
        post(campaign, "additions/", 201, topic="t", docs=[new], wait_for_text=True)

    small = instructions(lambda: change("x"))
    campaign.do("labels/", file=labels_file([("other", f"d{n}", "voter", 1) for n in range(1000)]))

    # Walking the 1,000 new items would take several instructions for each.
    assert instructions(lambda: change("y")) < small + 2000


@pytest.mark.parametrize("change", ["less overlap", "fewer people"])
def test_a_new_round_asks_for_no_more_votes_than_are_wanted_and_can_be_had(campaign, change):
    first, _ = judged(campaign, people=["first", "second"])
    if change == "less overlap":
        campaign.do("pools/1/overlap/", method="PUT", judgments_per_item=1)
    else:
        campaign.owner.post(f"{campaign.path}allocations/", topics=["t"], people=["first"])

    reopen(campaign)
    vote(campaign, first, 3)

    assert released(campaign) == {("t", "d"): 3}
