"""Timings, checks, hours and the pages of detail."""

import csv
import json

import pytest

from judging.models import Assessor, Assignment, Purpose, State
from judging.models.quality import KnownAnswer
from pooling.models import KNOWN_ANSWER_ROUND, Item
from projects.models import AuditEvent, Rubric
from qrelsmith import agreement
from tests.campaign import run_jobs, upload
from tests.judging.steps import decline, import_votes, page, pooled, send, vote
from tests.shared_data import shared

HEADER = "topic,doc,assessor,grade,seconds,time\n"
PARTS = ["", "assessors/", "topics/", "pairs/", "time/"]


def import_rows(campaign, *rows):
    return campaign.do("labels/", file=upload(HEADER + "\n".join(rows), "labels.csv"))


def hours(campaign, **days):
    response = campaign.owner.get(f"{campaign.path}hours/", **days)
    assert response.status_code == 200, response.content
    return {row["assessor"]: row for row in csv.DictReader(response.text.splitlines())}


def test_every_part_kept_up_through_a_correction_equals_that_of_the_file(campaign, tmp_path):
    rows = [
        f"t{n % 3},d{n},p{who},{(n * (who + 1)) % 4},{5 + n},2025-03-0{1 + n % 4}T1{who}:00"
        for n in range(24)
        for who in range(2 + n % 2)
    ]
    import_rows(campaign, *rows)
    before = campaign.get("agreement/")
    rows[0] = rows[0].replace("p0,0", "p0,3")
    import_rows(campaign, *rows)
    (tmp_path / "labels.csv").write_text(HEADER + "\n".join(rows))

    figures, expected = (
        campaign.get("agreement/"),
        json.loads(json.dumps(agreement(tmp_path / "labels.csv"))),
    )

    for key in ("intervals", "boundaries", "pairs", "topics", "periods"):
        assert figures[key] == expected[key] != before[key]
    for ours, theirs in zip(figures["assessors"], expected["assessors"], strict=True):
        assert ours.items() >= theirs.items()
    assert campaign.get("agreement/topics/")["results"] == expected["topics"]
    assert campaign.get("agreement/pairs/", page_size=1)["results"] == expected["pairs"][:1]


@pytest.mark.parametrize("state", [State.RETIRED, State.SET_ASIDE, State.TESTED, State.SURPLUS])
def test_an_answer_that_is_no_vote_leaves_agreement_and_is_still_paid(campaign, state):
    import_rows(campaign, "t,d,a,1,1800,2025-03-01", "t,d,b,2,60,2025-03-01")
    assert campaign.get("agreement/")["items"] == 1
    Assignment.objects.filter(assessor__name="a").update(state=state)
    Item.objects.update(changed=True, votes=1, asked=1)

    import_rows(campaign, "t,other,b,0,,")

    figures = campaign.get("agreement/")
    assert [figures[key] for key in ("items", "pairs", "topics", "periods")] == [0, [], [], []]
    assert [hours(campaign)["a"][key] for key in ("hours", "idle_hours")] == ["0.5", "0.25"]


@pytest.mark.parametrize("large", [0, 100])
def test_hours_and_cost_count_corrections_and_skips_as_the_rate_says(campaign, monkeypatch, large):
    monkeypatch.setattr("projects.kept_figures.LARGE", large)
    (person,) = pooled(campaign, {"t": ["a", "b", "c"]}, people=["ann"])
    first = vote(campaign, person, 1, seconds=600)
    send(person, first, 2, seconds=300)
    vote(campaign, person, 0)
    decline(campaign, person, "flag")

    campaign.change("pay-rate/", "PUT", amount="18.50", currency="EUR")
    by_hour = hours(campaign)["ann"]
    campaign.change("pay-rate/", "PUT", amount=0.125, per="judgment")

    columns = ("judgments", "skipped", "corrections", "untimed", "hours", "cost")
    assert [by_hour[key] for key in columns] == ["2", "1", "1", "1", "0.25", "4.63"]
    assert hours(campaign)["ann"]["cost"] == "0.38"
    assert AuditEvent.objects.filter(action="pay rate set").count() == 2


def test_a_range_of_days_includes_both_ends_and_must_run_forwards(campaign):
    times = ["02-28T23:59:59", "03-01T00:00", "03-03T00:30+01:00", "03-03T00:00"]
    import_rows(campaign, *(f"t,d{n},=a,1,60,2025-{time}" for n, time in enumerate(times)))

    assert hours(campaign, start="2025-03-01", end="2025-03-02")["'=a"]["judgments"] == "2"
    backwards = campaign.owner.get(f"{campaign.path}hours/", start="2025-03-02", end="2025-03-01")
    assert backwards.status_code == 400


def test_seconds_can_come_with_a_second_import_and_are_paid_once(campaign):
    import_rows(campaign, "t,d,a,1,,")
    import_rows(campaign, "t,d,a,1,360,2025-03-01")

    assert import_rows(campaign, "t,d,a,1,360,2025-03-01")["changed"] == 0
    import_rows(campaign, "t,d,a,2,360,2025-03-01")
    assert [hours(campaign)["a"][key] for key in ("judgments", "hours")] == ["1", "0.1"]
    assert campaign.get("agreement/")["assessors"][0]["median_seconds"] == 360


def test_a_quick_correction_is_not_the_time_for_an_item(campaign):
    (person,) = pooled(campaign, people=["ann"])
    send(person, vote(campaign, person, 1, seconds=40), 2, seconds=0.5)

    (row,) = campaign.get("agreement/")["assessors"]

    assert (row["timed"], row["median_seconds"], row["rushed"]) == (1, 40, 0)


def test_results_on_checks_and_cost_are_for_owners_only(campaign):
    import_votes(campaign, a=[1, 1])
    item, judge = Item.objects.get(), campaign.add("judge", "adjudicator")
    item.pk, item.round, item.votes, item.asked = None, KNOWN_ANSWER_ROUND, 0, 0
    item.save()
    KnownAnswer.objects.create(
        project=item.project, topic=item.topic, item=item, grade=2, use="check"
    )
    checked = Assessor.objects.get(name="voter-0")
    checked.assignments.create(item=item, grade=2, purpose=Purpose.CHECK, state=State.TESTED)
    run_jobs()

    assert campaign.get("agreement/")["assessors"][0]["checks"] == {"right": 1, "of": 1}
    assert "1 of 1" in campaign.owner.browser().get(page(campaign, "agreement/assessors/")).text
    assert "checks" not in judge.get(f"{campaign.path}agreement/").text
    for query in ("", "?csv"):
        seen = judge.browser().get(page(campaign, f"agreement/assessors/{query}")).text
        assert "voter-0" in seen
        assert "checks" not in seen.lower()
    assert {judge.get(campaign.path + path).status_code for path in ("hours/", "pay-rate/")} == {
        403
    }


def test_each_page_opens_when_empty_and_keeps_names_as_text(campaign):
    browser = campaign.owner.browser()
    paths = [page(campaign, each) for each in ("hours/", *(f"agreement/{part}" for part in PARTS))]
    assert all('class="empty"' in browser.get(path).text for path in paths)

    import_rows(campaign, "<i>,d,<i>a,1,5,2025-03-01", "<i>,d,<i>b,1,5,2025-03-01")

    for path in [*paths, page(campaign, "agreement/pairs/?first=<i>b&second=<i>a")]:
        shown = browser.get(path)
        assert shown.status_code == 200
        assert "<i>" not in shown.text
    for path in paths:
        assert len(browser.get(f"{path}?csv").text.splitlines()) > 1


def test_the_rate_is_set_on_the_page(campaign):
    browser, path = campaign.owner.browser(), page(campaign, "hours/")

    assert "greater than or equal to 0" in browser.post(path, {"amount": "-1", "per": "hour"}).text
    browser.post(path, {"amount": "20", "per": "hour", "currency": "EUR"})

    assert campaign.get("pay-rate/") == {"amount": "20", "per": "hour", "currency": "EUR"}


def test_a_crowds_hours_are_its_files_seconds_and_those_who_rush_are_named(campaign):
    text = shared("data/crowd-timed/labels.csv").read_text()
    campaign.do("labels/", file=upload(text, "labels.csv"))

    seconds = sum(float(row["seconds"]) for row in csv.DictReader(text.splitlines()))
    assert sum(float(row["hours"]) for row in hours(campaign).values()) == pytest.approx(
        seconds / 3600
    )
    assert campaign.get("agreement/")["findings"][-1]["about"] == ["w16", "w6"]
    Assessor.objects.filter(name="w6").update(set_aside=True)
    assert campaign.get("agreement/")["findings"][-1]["about"] == ["w16"]


@pytest.mark.parametrize(("mapping", "percent"), [(None, None), ({0: 0, 1: 0, 2: 1, 3: 1}, 1)])
def test_a_change_of_scale_starts_agreement_afresh_and_pays_nothing_twice(
    campaign, mapping, percent
):
    import_rows(campaign, "t,d,a,2,360,2025-03-01", "t,d,b,3,60,2025-03-01")
    before = hours(campaign)

    campaign.do("rubric/scale/", levels=campaign.get("rubric/")["levels"][:2], mapping=mapping)

    figures = campaign.get("agreement/")
    assert (figures["scale"], figures["percent"]) == ([0, 1], percent)
    assert hours(campaign) == before


def test_labels_are_refused_while_the_scale_is_being_changed(campaign):
    Rubric.objects.update(closed=True)

    job = campaign.job("labels/", file=upload(HEADER + "t,d,a,1,,", "labels.csv"))

    assert (job["state"], Assignment.objects.count()) == ("failed", 0)
    assert "scale" in job["error"]
