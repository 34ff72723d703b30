"""Undoing imports of labels, and importing an older file again."""

import csv

from judging.models import Assessor, Assignment, Dispute, Judgment, State
from judging.models.disputes import StoredFit
from pooling.models import Item
from tests.campaign import Campaign, run_jobs
from tests.judging import steps
from tests.workflows.test_setting_up import levels
from tests.workflows.undoing.steps import ask, imported, result_of, told, undo

BINARY = {"0": 0, "1": 0, "2": 1, "3": 1}


def labels(campaign, *rows, more="", **options):
    """Each row is `doc,assessor,grade` on topic `t`, with any `more` columns."""
    text = f"topic,doc,assessor,grade{more}\n" + "".join(f"t,{row}\n" for row in rows)
    return imported(campaign, "labels", text, "labels.csv", **options)


def votes():
    cast = Assignment.objects.filter(state=State.JUDGED).order_by("item__doc", "assessor__name")
    return [
        ",".join(map(str, row)) for row in cast.values_list("item__doc", "assessor__name", "grade")
    ]


def hours(campaign):
    return list(csv.DictReader(campaign.owner.get(f"{campaign.path}hours/").text.splitlines()))


def figures(campaign):
    pages = ("agreement/", "agreement/pairs/", "agreement/topics/")
    return [campaign.counts(), hours(campaign), *(campaign.get(path) for path in pages)]


def test_every_figure_is_as_it_was_and_the_judgments_survive(campaign):
    timed = {"more": ",seconds,time,comment"}
    labels(campaign, "a,ann,1,10,,why", "a,bob,1,20,,", "b,ann,3,,,", **timed)
    before, day = figures(campaign), "2025-03-31T14:05:00Z"
    rows = (f"a,ann,3,99,{day},no", f"a,cat,0,5,{day},", f"b,ann,3,7,{day},", f"c,cat,2,5,{day},")
    wrong = labels(campaign, *rows, **timed)
    after = figures(campaign)
    assert "lose 2 votes. The earlier answer comes back for 2 labels" in told(campaign, wrong)

    undo(campaign, wrong)

    assert figures(campaign) == before != after
    assert Judgment.objects.filter(withdrawn=True).count() == 4
    assert Assignment.objects.filter(state=State.WITHDRAWN).count() == 2
    assert Judgment.objects.filter(assignment__item__doc="a").latest("pk").comment == "why"
    assert result_of(campaign, labels(campaign, *rows, **timed)) == result_of(campaign, wrong)
    assert figures(campaign) == after


def test_a_pools_item_goes_back_to_the_queue_and_a_raised_target_falls(campaign):
    [person] = steps.pooled(campaign, {"t": ["a", "b"]}, people=["bob"])
    steps.vote(campaign, person, 2)
    wrong = labels(campaign, "a,ann,0", "b,ann,0", "c,ann,0")
    assert "dropped: 1 item. What pools ask for goes back to the queue: 1 item" in told(
        campaign, wrong
    )

    undo(campaign, wrong)

    assert dict(Item.objects.values_list("doc", "asked")) == {"a": 1, "b": 1, "c": 0}
    assert len(campaign.judge_all(person, lambda *_: 2)) == 1
    assert steps.released(campaign) == {("t", "a"): 2, ("t", "b"): 2}


def test_a_ruling_stands_flagged_and_a_release_is_untouched(campaign):
    campaign.stock({"t": ["a"]})
    wrong = labels(campaign, "a,ann,0", "a,bob,3", "b,ann,1")
    campaign.rule_all(campaign.owner, lambda *_: 2)
    first = steps.released(campaign)

    assert "Rulings" in undo(campaign, wrong)["notes"][0]

    assert Dispute.objects.get().flagged
    assert steps.released(campaign, "v2") == {("t", "a"): 2}
    assert campaign.qrels("v1") == first == {("t", "a"): 2, ("t", "b"): 1}


def test_a_later_file_that_repeats_or_corrects_it_must_be_undone_first(campaign):
    first = labels(campaign, "a,ann,1", "b,ann,1")
    repeats, corrects = labels(campaign, "a,ann,1"), labels(campaign, "b,ann,2")
    labels(campaign, "a,bob,1")

    assert ask(campaign, first).json()["undo_first"] == [corrects, repeats]
    for each in (corrects, repeats, first):
        undo(campaign, each)
    assert votes() == ["a,bob,1"]


def test_the_dawid_skene_fit_forgets_the_votes(db):
    campaign = Campaign(consensus="dawid_skene")
    steps.pooled(campaign, people=[])  # With an item open, few new votes call for no new fit.
    labels(campaign, *(f"d{n},{who},{n % 4}" for n in range(30) for who in ("ann", "bob")))
    before = StoredFit.objects.get().weights
    wrong = labels(campaign, "d0,cat,3")
    steps.change(campaign, disagreement_threshold=0.3)
    run_jobs()
    assert StoredFit.objects.get().weights != before

    undo(campaign, wrong)

    assert StoredFit.objects.get().weights == before


def test_work_that_is_set_aside_keeps_its_slot_or_leaves_with_its_import(campaign):
    campaign.stock({"t": ["a"]})
    labels(campaign, "a,ann,1")
    wrong = labels(campaign, "a,bob,3", "a,cat,3")
    aside = {each.name: f"quality/assessors/{each.pk}/aside/" for each in Assessor.objects.all()}
    campaign.do(aside["ann"])
    campaign.do(aside["bob"])

    undo(campaign, wrong)
    campaign.owner.send("DELETE", campaign.path + aside["ann"])

    assert (steps.only_item().asked, votes()) == (1, ["a,ann,1"])
    labels(campaign, "a,bob,3")
    assert votes() == ["a,ann,1", "a,bob,3"]


def test_a_grade_from_before_a_change_of_scale_comes_back_mapped(campaign):
    first = labels(campaign, "a,ann,3")
    wrong = labels(campaign, "a,ann,1", "b,ann,2")
    campaign.do("rubric/scale/", levels=levels(0, 1), mapping=BINARY)

    undo(campaign, wrong)
    assert steps.released(campaign) == {("t", "a"): 1}
    assert [row["judgments"] for row in hours(campaign)] == ["1"]
    undo(campaign, first)
    assert (votes(), hours(campaign)) == ([], [])


def test_a_grade_that_a_change_of_scale_left_behind_does_not_come_back(campaign):
    labels(campaign, "a,ann,3")
    campaign.do("rubric/scale/", levels=levels(0, 1))

    undo(campaign, labels(campaign, "a,ann,0"))

    assert votes() == []


def test_an_older_file_leaves_corrections_alone_unless_told_to_go_back(campaign):
    labels(campaign, "a,ann,1", "b,ann,1")
    correction = labels(campaign, "a,ann,2")

    again = result_of(campaign, labels(campaign, "b,ann,1", "a,ann,1"))

    assert (again["changed"], votes()) == (0, ["a,ann,2", "b,ann,1"])
    assert "older than what is here" in again["notes"][0]
    assert ask(campaign, correction).status_code == 200
    labels(campaign, "b,ann,1", "a,ann,1", go_back=True)
    assert votes() == ["a,ann,1", "b,ann,1"]


def test_a_newer_file_may_return_to_an_earlier_grade_and_says_so(campaign):
    labels(campaign, "a,ann,1")
    labels(campaign, "a,ann,2")

    result = result_of(campaign, labels(campaign, "a,ann,1", "b,ann,0"))

    assert votes() == ["a,ann,1", "b,ann,0"]
    assert "Back to what they were" in result["notes"][0]


def test_a_label_that_is_dated_later_is_a_correction(campaign):
    for grade, day in ((1, 1), (2, 2), (1, 3)):
        labels(campaign, f"a,ann,{grade},2025-03-0{day}T10:00:00Z", more=",time")

    assert votes() == ["a,ann,1"]
