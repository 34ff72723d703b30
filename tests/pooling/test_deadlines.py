"""Deadlines, extensions, the limit on runs, and what pools make of them."""

import re
from datetime import datetime

from pooling.submissions import due_for, manifest_entry
from projects.access import member_of
from tests.pooling.shared_task import DEADLINE, LAST_MOMENT, LATE


def outcomes(receipts):
    return [receipt["outcome"] for receipt in receipts]


def test_what_counts_is_when_the_file_came_and_not_when_its_job_ran(task):
    task.submit(task.lab, "first")
    task.at(LAST_MOMENT)
    sent, replacement = task.send(task.lab, "just"), task.replace(task.lab, "first", "better")
    task.at(LATE)

    receipts = [*task.receipts(task.lab, sent), *task.receipts(task.lab, replacement)]
    receipts += task.submit(task.lab, "after")

    assert outcomes(receipts) == ["accepted"] * 3
    assert [receipt["late"] for receipt in receipts] == [False, False, True]
    assert task.runs("late") == {"first": False, "just": False, "after": True}


def test_after_the_deadline_only_an_owner_changes_runs(task):
    task.submit(task.lab, "a", "b")
    task.at(LATE)

    refused = [
        task.replace(task.lab, "a", "better"),
        task.call(task.lab, "DELETE", "runs/a/"),
        task.call(task.lab, "PATCH", "runs/b/", priority=1),
        task.call(task.lab, "PATCH", "runs/b/", name="c"),
    ]

    for answer in refused:
        assert answer.status_code == 409
        assert "passed on 31 Jan 2030, 23:59:59 Anywhere on Earth" in answer.json()["detail"]
    receipt = task.lab.get(f"{task.path}receipts/{refused[0].json()['receipt']}/").json()
    assert (receipt["outcome"], receipt["late"]) == ("refused", True)
    unchanged = {"name": "b", "priority": 2}
    assert task.call(task.lab, "PATCH", "runs/b/", notes="Untuned", **unchanged).status_code == 200
    assert "The new file is late" in task.preview(task.owner, "PUT", "runs/a/")
    task.receipts(task.owner, task.replace(task.owner, "a", "better"))
    assert task.call(task.owner, "DELETE", "runs/b/").status_code == 204
    assert task.runs("late") == {"a": True}


def test_an_extension_holds_for_one_team_even_when_given_afterwards(task):
    task.at(LATE)
    [receipt] = task.submit(task.lab, "a")
    task.submit(task.shop, "b")
    lab, extension = task.team("Lab"), {"extension": "2030-02-02T12:00", "zone": "UTC"}
    assert "1 run will count as on time" in task.preview(task.owner, "PATCH", lab, **extension)

    task.campaign.change(lab, **extension)

    assert task.runs("late") == {"a": False, "b": True}
    text = task.lab.get(f"{task.path}receipts/{receipt['id']}/text/").text
    assert "Deadline: Late" in text
    assert "it now counts as on time" in text
    assert "Not every deadline has passed: Lab can" in task.pooled()[1]
    assert task.call(task.lab, "DELETE", "runs/a/").status_code == 204
    assert task.call(task.owner, "PATCH", lab, extension="2030-01-02T12:00Z").status_code == 400
    moved = task.set(deadline="2030-03-01T00:00Z")["deadline"]
    assert task.campaign.get(lab)["deadline"] == moved == "2030-03-01T00:00:00Z"


def test_the_limit_holds_for_files_that_wait_together_and_a_withdrawal_frees_a_place(task):
    task.set(run_limit=2)
    mate = task.campaign.add("mate", "researcher", team="Lab")
    first, second = task.send(task.lab, "a"), task.send(mate, "b", "c")

    receipts = task.receipts(task.lab, first) + task.receipts(mate, second)

    assert outcomes(receipts) == ["accepted", "accepted", "refused"]
    assert receipts[2]["reason"].startswith("Lab has reached the limit of 2 runs.")
    assert outcomes(task.submit(task.lab, "a")) == ["unchanged"]
    assert outcomes(task.receipts(mate, task.replace(mate, "a", "better"))) == ["accepted"]
    assert mate.get(f"{task.path}submission-rules/").json()["yours"]["runs_left"] == 0
    task.call(mate, "DELETE", "runs/a/")
    assert outcomes(task.submit(mate, "c")) == ["accepted"]
    task.at(LATE)
    assert outcomes(task.submit(mate, "afterthought")) == ["accepted"]


def test_someone_in_no_team_is_a_team_of_one_and_cannot_act_for_another(task):
    task.set(run_limit=1)
    task.submit(task.lab, "a")
    task.campaign.change("members/lab/", "PUT", roles=["researcher"], team="")

    assert outcomes(task.submit(task.lab, "b", "c")) == ["accepted", "refused"]
    assert task.send(task.lab, "d", team="Made up").status_code == 400
    assert task.call(task.lab, "DELETE", "runs/a/").status_code == 403
    assert task.replace(task.shop, "b", "worse").status_code == 403


def test_pools_leave_out_runs_that_are_late_or_over_the_limit_unless_they_are_picked(task):
    task.set(run_limit=1)
    task.submit(task.owner, "a", "extra", team="Lab")
    task.submit(task.owner, "base", "line")
    assert "The deadline has not passed" in task.pooled()[1]
    task.at(LATE)
    task.submit(task.shop, "late")

    runs, notes = task.pooled()

    assert runs == {"a", "base", "line"}
    assert "Left out as late, unless you pick them: late." in notes
    assert "deadline has" not in notes
    assert [name for name, over in task.runs("over_limit").items() if over] == ["extra"]
    page = task.owner.browser().get("/projects/trial/pools/new/")
    assert set(page.context["preview"].runs) == runs
    marked = re.findall(r'> (\w+) <span class="badge warn">([^<]+)<', page.text)
    assert marked == [("extra", "over the limit"), ("late", "late")]
    assert task.pooled(runs=["late", "extra"])[0] == {"late", "extra"}


def test_a_pool_of_a_few_runs_a_team_follows_priorities(task):
    task.submit(task.lab, "a", "b", "c")
    task.submit(task.shop, "x", "y")
    assert task.pooled(max_runs_per_team=1)[0] == {"a", "x"}

    for _ in ("click", "and again"):
        task.call(task.lab, "PATCH", "runs/c/", priority=1)
    task.submit(task.lab, "d")

    assert task.runs("priority") == {"c": 1, "a": 2, "b": 3, "d": 4, "x": 1, "y": 2}
    assert task.pooled(max_runs_per_team=2)[0] == {"c", "a", "x", "y"}
    assert task.call(task.lab, "PATCH", "runs/c/", priority=5).status_code == 400


def test_a_page_asks_before_a_deadline_that_makes_runs_late_and_not_otherwise(task):
    task.submit(task.lab, "a")
    browser, page = task.owner.browser(), "/projects/trial/teams/"
    form = {"action": "rules", "time": "", "zone": "AoE", "run_limit": ""}

    asked = browser.post(page, {**form, "day": "2029-12-01"})

    assert "1 run will count as late" in asked.text
    assert task.runs("late") == {"a": False}
    assert browser.post(page, {**form, "day": "2030-06-30"}).status_code == 302
    assert task.campaign.get("submission-rules/")["deadline"] == "2030-07-01T11:59:59Z"
    assert browser.post(page, {**form, "day": ""}).status_code == 302
    assert task.campaign.get("submission-rules/")["deadline"] is None


def test_a_member_is_told_what_is_due_and_the_manifest_names_no_team(task):
    task.set(run_limit=3)
    task.submit(task.lab, "a")
    task.campaign.change(task.team("Shop"), extension="2030-03-01T00:00Z")
    judge = task.campaign.add("judge", "assessor")
    member = member_of(task.lab.user, "trial")

    due = due_for(member)

    assert (due.deadline, due.runs, due.limit) == (datetime.fromisoformat(DEADLINE), 1, 3)
    assert "1 of 3 submitted, 2 left" in task.lab.browser().get("/projects/trial/runs/").text
    assert due_for(member_of(judge.user, "trial")) is None
    assert manifest_entry(member.project) == {
        "deadline": "2030-02-01T11:59:59+00:00",
        "extensions": ["2030-03-01T00:00:00+00:00"],
        "run_limit": 3,
    }
    task.set(deadline=None)
    assert due_for(member) is None
