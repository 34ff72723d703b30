import csv
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from monitoring import clock
from monitoring.models.schedules import Check, Ranking, Schedule
from projects.models import Project
from tests.campaign import run_jobs, run_text, upload
from tests.monitoring.scenes import HOUR, START, lists

ALL, PAGES = "monitoring/schedules/", "/projects/trial/"


def add(scene, **asked):
    return scene.campaign.owner.post(scene.campaign.path + ALL, **asked)


def test_choosing_an_endpoint_is_all_it_takes(live):
    browser = live.campaign.owner.browser()
    blank = dict.fromkeys(("name", "every", "release", "level", "depth", "retention"), "")
    form = {"action": "add", "endpoint": live.endpoint.split("/")[1], **blank}

    page = browser.post(PAGES + ALL, form).url
    run_jobs()

    assert "Recall@10 reaches the floor for 10 of 10 topics" in browser.get(page).text
    shown = live.campaign.get(ALL)["results"][1]
    assert (shown["name"], shown["every"], shown["counts_for_slos"]) == ("shop", "1h", False)
    assert (shown["last_check"]["recall"], shown["trouble"]) == (0.5, "")


@pytest.mark.parametrize(
    ("asked", "field"),
    [
        ({"name": "live"}, "name"),
        ({"endpoint": "nowhere"}, "endpoint"),
        ({"release": "v9"}, "release"),
        ({"every": "1m"}, "every"),
        ({"retention": "36h"}, "retention"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(scene, asked, field):
    assert field in add(scene, **asked).json()
    assert Schedule.objects.count() == 1


def test_the_settings_page_changes_only_what_was_changed_and_asks_before_a_loss(scene):
    browser, page = scene.campaign.owner.browser(), f"{PAGES}{scene.path}settings/"
    scene.check()
    form = {"action": "save", "name": "live", "endpoint": "", "every": "1d", "release": "v1"}

    browser.post(page, form | {"retention": "400d", "counts_for_slos": "false"})

    changed = scene.project.audit_events.filter(action="schedule changed").get().detail
    assert changed.keys() == {"schedule", "release", "counts_for_slos"}
    with clock.held_at(START + 72 * HOUR):
        assert "older than 1d: 1 check" in browser.post(page, form | {"retention": "1d"}).text
    assert "with its baseline and 1 check" in browser.post(page, {"action": "remove"}).text
    assert scene.schedule.retention_days == 400
    browser.post(page, {"action": "remove", "confirmed": "yes"})
    assert (Check.objects.count(), Ranking.objects.count()) == (0, 0)


def test_a_researcher_pushes_and_notes_but_sets_nothing_up(scene):
    browser = scene.campaign.add("rita", "researcher").browser()

    browser.post(PAGES + scene.path, {"action": "push", "file": upload(run_text("x", lists()))})
    note = {"action": "note", "text": "<b>v2</b>", "at": "2026-03-02 10:00", "zone": "UTC"}
    assert "&lt;b&gt;v2" in browser.post(PAGES + ALL, note, follow=True).text
    run_jobs()

    assert (Check.objects.count(), scene.project.notes.get().at) == (1, START + 10 * HOUR)
    for path, action in ((ALL, "add"), (scene.path, "pause"), (f"{scene.path}settings/", "remove")):
        assert browser.post(PAGES + path, {"action": action}).status_code == 403


def test_a_check_shows_what_each_topic_lost_and_the_history_downloads(scene):
    scene.check()
    check = scene.check(START + HOUR, bad=1, stale=3)
    path = f"{scene.path}checks/{check.public_id}/"

    page = scene.campaign.owner.browser().get(PAGES + path).text
    assert all(text in page for text in ("golden set is stale", "Queue the holes", "was 1, now 11"))
    assert scene.campaign.get(path)["fallen"][-1] == {
        "topic": "1",
        "stale": False,
        "recall": 0,
        "floor": 0.45,
        "baseline": 0.5,
        "lost": [{"doc": "1a", "was": 1, "now": None}, {"doc": "1b", "was": 3, "now": None}],
        "unjudged": [],
    }
    text = scene.campaign.owner.get(f"{scene.campaign.path}{scene.path}history/").text
    rows = [(row["state"], float(row["recall"])) for row in csv.DictReader(io.StringIO(text))]
    assert rows == [("good", 0.5), ("stale", 0.3)]


def test_no_page_asks_more_for_more_checks_or_schedules(scene):
    browser = scene.campaign.owner.browser()

    def queries_after(hours):
        for hour in hours:
            scene.check(START + hour * HOUR, bad=hour, jobs=False)
            add(scene)
        with CaptureQueriesContext(connection) as asked:
            assert {browser.get(PAGES + path).status_code for path in (ALL, scene.path)} == {200}
        return len(asked)

    assert queries_after(range(2)) >= queries_after(range(2, 6))


def test_a_project_with_checks_can_be_deleted(scene):
    scene.check()

    scene.campaign.owner.post(f"{scene.campaign.path}delete/", name="Trial")
    run_jobs()

    assert (Project.objects.count(), Ranking.objects.count()) == (0, 0)
