"""Retrying and cancelling jobs, through the API and on the Jobs page."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.conf import settings
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.utils import timezone

from pooling import pools, run_import
from pooling.models.submissions import Receipt
from projects import documents, job_execution
from projects.job_execution import RunningJob, run_job
from projects.job_queue import requeue_overdue
from projects.models import Job, Lane, Unit, Upload
from tests.campaign import run_jobs, run_text, upload
from workflows import pool_filling

PAGE = "/projects/trial/jobs/"
RANKED = {"1": ["a", "b", "c"]}


def ask(campaign, route, by=None, **body):
    answer = (by or campaign.owner).post(campaign.path + route, **body)
    assert answer.status_code == 202, answer.content
    return answer.json()["job"]


def shown(campaign, job):
    return campaign.owner.get(f"jobs/{job}/").json()


def act(person, action, job):
    return person.post(f"jobs/{job}/{action}/")


def run_on_a_full_disk(owner=RunningJob, function="finishing", *, after=0):
    real, calls = getattr(owner, function), []

    def failing(*arguments, **named):
        calls.append(True)
        if len(calls) > after:
            raise OSError(28, "No space left on device")
        return real(*arguments, **named)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, function, failing)
        run_jobs()


def cancel_after(monkeypatch, campaign, job, module, function):
    """The owner cancels while the job runs, just after it has called this function."""
    real = getattr(module, function)

    def then_cancel(*arguments):
        answer = real(*arguments)
        assert act(campaign.owner, "cancel", job).json()["state"] == "running"
        return answer

    monkeypatch.setattr(module, function, then_cancel)


def test_an_import_that_met_a_full_disk_is_retried_from_its_kept_file(campaign):
    job = ask(campaign, "documents/", file=upload("a\tfirst\nb\tsecond\n"))
    run_on_a_full_disk()
    assert (shown(campaign, job)["retryable"], Unit.objects.count()) == (True, 0)

    again = act(campaign.owner, "retry", job).json()["job"]
    run_jobs()

    assert shown(campaign, again)["result"]["added"] == campaign.counts()["documents"] == 2
    assert shown(campaign, job)["state"] == "failed"
    assert act(campaign.owner, "retry", job).status_code == 409
    assert "job retried" in [event["action"] for event in campaign.get("audit/")["results"]]


def test_a_retried_import_counts_as_later_than_those_made_meanwhile(campaign):
    job = ask(campaign, "documents/", file=upload("a\tretried\n"))
    run_on_a_full_disk()
    campaign.do("documents/", file=upload("a\tmeanwhile\n"))

    act(campaign.owner, "retry", job)
    run_jobs()

    project = Job.objects.first().project
    current = documents.current_versions(project, ["a"])["a"]
    assert Unit.objects.get(pk=current.unit_id).text == "retried"


def test_a_refused_file_is_neither_kept_nor_retried(campaign):
    job = campaign.job("runs/", file=upload("not a run\n"))

    assert (job["state"], job["retryable"], Upload.objects.count()) == ("failed", False, 0)
    assert act(campaign.owner, "retry", job["id"]).status_code == 409


def test_a_kept_file_can_be_discarded(campaign):
    job = ask(campaign, "topics/", file=upload("1\ttea\n"))
    run_on_a_full_disk()
    file = Path(Upload.objects.get().file.path)

    answer = act(campaign.owner, "cancel", job).json()

    assert (answer["retryable"], file.exists()) == (False, False)
    assert "No space left" in answer["error"]


def test_a_waiting_job_is_cancelled_once_and_holds_up_no_other(campaign):
    job = ask(campaign, "topics/", file=upload("1\ttea\n"))
    file = Path(Upload.objects.get().file.path)
    ask(campaign, "topics/", file=upload("2\tcoffee\n"))
    campaign.owner.post(f"jobs/{job}/cancel/?preview=true")
    assert shown(campaign, job)["state"] == "queued"

    answers = [act(campaign.owner, "cancel", job).json() for _ in range(2)]
    run_jobs()

    assert [(each["state"], each["cancelled"]) for each in answers] == [("failed", True)] * 2
    assert [topic["id"] for topic in campaign.get("topics/")["results"]] == ["2"]
    assert not file.exists()
    actions = [event["action"] for event in campaign.get("audit/")["results"]]
    assert actions.count("job cancelled") == 1


@pytest.mark.parametrize("between_reports", [0, 1000])
def test_an_import_cancelled_while_it_runs_leaves_nothing(campaign, monkeypatch, between_reports):
    monkeypatch.setattr(job_execution, "PROGRESS_SECONDS", between_reports)
    job = ask(campaign, "documents/", file=upload("a\tfirst\n"))
    cancel_after(monkeypatch, campaign, job, documents, "_stage")

    run_jobs()

    assert shown(campaign, job)["error"] == "It was cancelled."
    assert Unit.objects.count() == Upload.objects.count() == 0


def test_a_run_cancelled_at_the_last_moment_leaves_only_its_receipt(campaign, monkeypatch):
    job = ask(campaign, "runs/", file=upload(run_text("system", RANKED)))
    before = {path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()}
    sent = Path(Upload.objects.get().file.path)
    cancel_after(monkeypatch, campaign, job, run_import, "write_ranked")

    run_jobs()

    after = {path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()}
    assert (campaign.counts()["runs"], after) == (0, before - {sent})
    assert [each["outcome"] for each in campaign.get("receipts/")["results"]] == ["refused"]


def test_a_cancelled_job_whose_worker_dies_is_not_requeued(campaign):
    job = ask(campaign, "topics/", file=upload("1\ttea\n"))

    def die(running):
        act(campaign.owner, "cancel", job)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_job(Job.objects.get(public_id=job).pk, die)
    Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=1))
    requeue_overdue(Lane.CHANGES)

    assert (shown(campaign, job)["state"], Upload.objects.count()) == ("failed", 0)


@pytest.fixture
def pool_job(campaign, monkeypatch):
    """Waiting, and to be built an item at a time."""
    monkeypatch.setattr(pool_filling, "BATCH_SIZE", 1)
    monkeypatch.setattr(job_execution, "PROGRESS_SECONDS", 0)
    campaign.stock(RANKED)
    return ask(campaign, "pools/", depth=3)


def test_a_pool_that_is_stopped_half_way_says_so(campaign, pool_job, monkeypatch):
    cancel_after(monkeypatch, campaign, pool_job, pools, "add_to_pool")

    assert campaign.counts()["items"] == 1
    assert "stopped half-way" in campaign.owner.browser().get("/projects/trial/pools/").text


def test_a_retry_goes_on_filling_the_pool_that_was_begun(campaign, pool_job):
    run_on_a_full_disk(pools, "add_to_pool", after=1)

    act(campaign.owner, "retry", pool_job)

    assert campaign.counts()["items"] == 3
    assert [pool["state"] for pool in campaign.get("pools/")["results"]] == ["open"]


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda campaign: campaign.do("pools/1/cancel/"),
        lambda campaign: campaign.do("runs/", file=upload(run_text("other", {"1": ["z"]}))),
        lambda campaign: campaign.owner.send("DELETE", f"{campaign.path}runs/system/"),
    ],
)
def test_a_pool_is_not_taken_up_again_once_its_plan_may_differ(campaign, pool_job, meanwhile):
    run_on_a_full_disk(pools, "add_to_pool", after=1)
    meanwhile(campaign)

    assert act(campaign.owner, "retry", pool_job).status_code == 409


def test_a_change_of_scale_its_release_and_consensus_cannot_be_cancelled(campaign):
    campaign.stock(RANKED)
    campaign.do("pools/", depth=3)
    campaign.judge_all(campaign.add("ann", "assessor"), lambda *_: 1)
    levels = [{"grade": grade, "name": f"Level {grade}", "definition": "So."} for grade in (0, 1)]
    change = ask(campaign, "rubric/scale/", levels=levels)

    waiting = campaign.get("jobs/", state="queued")["results"]
    answers = {
        job["title"].partition(":")[0]: act(campaign.owner, "cancel", job["id"]).status_code
        for job in waiting
    }

    assert answers.keys() >= {"Change the scale", "Release", "Settle items"}
    assert set(answers.values()) == {409}
    run_on_a_full_disk(after=1)  # The release is made, and then all else fails.
    for job in campaign.get("jobs/", state="failed")["results"]:
        assert act(campaign.owner, "retry", job["id"]).status_code == 202, job
    run_jobs()
    assert shown(campaign, change)["state"] == "failed"
    assert campaign.get("jobs/")["results"][0]["state"] == "done"
    assert [level["grade"] for level in campaign.get("rubric/")["levels"]] == [0, 1]


def test_a_change_to_a_pool_is_cancelled_only_before_it_has_begun(campaign, pool_job):
    run_jobs()
    fresh, interrupted = (ask(campaign, "pools/1/pause/") for _ in range(2))
    Job.objects.filter(public_id=interrupted).update(attempts=1)

    assert act(campaign.owner, "cancel", fresh).status_code == 200
    assert act(campaign.owner, "cancel", interrupted).status_code == 409


def test_after_the_deadline_an_owner_retries_a_run_and_it_is_still_on_time(campaign):
    rita = campaign.add("rita", "researcher")
    job = ask(campaign, "runs/", rita, file=upload(run_text("system", RANKED)))
    run_on_a_full_disk()
    yesterday = timezone.now() - timedelta(days=1)
    Receipt.objects.update(received=yesterday - timedelta(hours=1), deadline=yesterday)
    campaign.change("submission-rules/", deadline=yesterday.isoformat())

    assert [act(rita, action, job).status_code for action in ("retry", "cancel")] == [409, 409]
    again = act(campaign.owner, "retry", job).json()["job"]
    assert campaign.get("receipts/")["results"][0]["outcome"] == "pending"
    run_jobs()

    [receipt] = campaign.get("receipts/")["results"]
    assert (receipt["outcome"], receipt["late"]) == ("accepted", False)
    assert shown(campaign, again)["created_by"] == "rita"


def test_a_retry_does_not_replace_a_file_that_was_sent_later(campaign):
    campaign.stock(RANKED)

    def replace(doc):
        body = encode_multipart(BOUNDARY, {"file": upload(run_text("system", {"1": [doc]}))})
        address = f"/api/v1/{campaign.path}runs/system/"
        return campaign.owner.client.put(address, body, MULTIPART_CONTENT).json()["job"]

    job = replace("old")
    run_on_a_full_disk()
    replace("new")
    run_jobs()

    assert "later file" in act(campaign.owner, "retry", job).json()["detail"]


def test_a_researcher_cancels_their_own_run_and_nobody_elses(campaign):
    rita, rolf = (campaign.add(name, "researcher") for name in ("rita", "rolf"))
    job = ask(campaign, "runs/", rita, file=upload(run_text("system", RANKED)))
    ask(campaign, "topics/", file=upload("1\ttea\n", "for-owners.txt"))

    page = rolf.browser().get(PAGE).text

    assert ("Submit a run" in page, "for-owners" in page, "Cancel" in page) == (True, False, False)
    assert [act(person, "cancel", job).status_code for person in (rolf, rita)] == [403, 200]


def test_the_page_retries_at_once_and_asks_before_it_cancels(campaign):
    job = ask(campaign, "topics/", file=upload("1\ttea\n", "<b>.txt"))
    run_on_a_full_disk()
    browser = campaign.owner.browser()
    page = browser.get(PAGE, {"state": "failed"}).text
    assert all(text in page for text in ("&lt;b&gt;.txt", "No space left", f'id="retry-{job}"'))

    browser.post(PAGE, {"action": "retry", "id": job})
    [again] = campaign.get("jobs/", state="queued")["results"]
    cancel = {"action": "cancel", "id": again["id"]}

    assert "Its file is discarded" in browser.post(PAGE, cancel).text
    assert shown(campaign, again["id"])["state"] == "queued"
    browser.post(PAGE, cancel | {"confirmed": "yes"})
    assert shown(campaign, again["id"])["cancelled"]


def test_the_page_says_when_nothing_takes_up_the_jobs_that_wait(campaign):
    def is_said():
        return b"nothing has taken them up" in campaign.owner.browser().get(PAGE).content

    first = ask(campaign, "topics/", file=upload("1\ttides"))
    ask(campaign, "topics/", file=upload("2\twinds"))
    said = [is_said()]
    Job.objects.update(created=timezone.now() - timedelta(minutes=1))
    said.append(is_said())
    Job.objects.filter(public_id=first).update(state="running")

    assert [*said, is_said()] == [False, True, False]


def test_the_page_catches_up_with_a_job_that_ends_while_it_is_drawn(campaign, monkeypatch):
    ask(campaign, "topics/", file=upload("1\ttides"))
    monkeypatch.setattr("workflows.job_control.pages._is_stalled", lambda member: run_jobs())

    assert b'id="live" hx-get' in campaign.owner.browser().get(PAGE).content
