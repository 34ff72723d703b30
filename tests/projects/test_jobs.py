"""The life of a job: its claim, its end, its followers and its second try."""

import threading
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import pytest
from django.apps import apps
from django.conf import settings
from django.utils import timezone

from projects import job_execution, jobs
from projects.job_execution import run_job
from projects.job_queue import due_jobs, requeue_overdue
from projects.job_runner import JobRunner, run_next
from projects.kept_figures import Figures
from projects.models import Job, Lane, Project, Upload
from projects.topic_import import import_topics
from qrelsmith_site.celery import app
from tests.campaign import Campaign, run_jobs, upload
from workflows.job_table import FOLLOWERS


def queue(campaign, content="1\ttea\n", route="topics/", name="upload.txt"):
    accepted = campaign.owner.post(campaign.path + route, file=upload(content, name))
    return Job.objects.get(public_id=accepted.json()["job"])


def shown(campaign, job):
    return campaign.owner.get(f"jobs/{job.public_id}/").json()


def fall_silent(job):
    Job.objects.filter(pk=job.pk).update(heartbeat=timezone.now() - timedelta(minutes=1))


def interrupt(job):
    def die(running):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_job(job.pk, die)


def test_every_kind_of_job_is_a_celery_task_and_no_other_is():
    modules = [
        import_module(module.name)
        for config in apps.get_app_configs()
        if config.name
        in ("projects", "pooling", "judging", "evaluation", "monitoring", "workflows")
        for module in walk_packages([config.path], f"{config.name}.")
    ]
    values = [value for module in modules for value in vars(module).values()]
    values += [value.kind for value in values if isinstance(value, Figures)]

    kinds = {value.name for value in values if isinstance(value, jobs.JobKind)}

    assert kinds == {name for name in app.tasks if not name.startswith(("celery.", "site."))}
    assert {kind.name for followers in FOLLOWERS.values() for kind in followers} <= kinds


def test_a_request_only_queues_its_job(campaign):
    job = shown(campaign, queue(campaign))

    assert [job[key] for key in ("state", "progress", "result", "error")] == [
        "queued", 0, None, None,
    ]  # fmt: skip
    assert campaign.get()["counts"]["topics"] == 0


def test_a_job_is_claimed_once_while_it_runs_and_after(campaign):
    job, started = queue(campaign), []

    def work(running):
        started.append(running)
        run_job(job.pk, work)
        import_topics(running)

    run_job(job.pk, work)
    run_job(job.pk, work)

    assert len(started) == 1
    assert shown(campaign, job)["result"]["added"] == 1


def test_progress_is_visible_and_reaches_1_only_at_the_end(campaign, monkeypatch):
    monkeypatch.setattr(job_execution, "PROGRESS_SECONDS", 0)
    job, seen = queue(campaign), []

    def work(running):
        for share in (0.25, 1):
            running.report_progress(share)
            seen.append(shown(campaign, job))
        import_topics(running)

    run_job(job.pk, work)

    assert [(each["state"], each["progress"]) for each in [*seen, shown(campaign, job)]] == [
        ("running", 0.25), ("running", 0.99), ("done", 1),
    ]  # fmt: skip


def test_a_fault_fails_the_job_undoes_its_last_writes_and_keeps_its_file(campaign):
    job = queue(campaign)
    file = Path(settings.MEDIA_ROOT, job.upload.file.name)
    assert file.exists()

    def work(running):
        with running.finishing():
            running.project.topics.create(key="1")
            raise OSError("the disk is full")

    run_job(job.pk, work)

    assert shown(campaign, job)["state"] == "failed"
    assert "the disk is full" in shown(campaign, job)["error"]
    assert campaign.counts()["topics"] == Upload.objects.filter(published=True).count() == 0
    assert file.exists()


def test_a_job_is_requeued_only_once_its_heartbeat_is_overdue(campaign):
    job = queue(campaign)
    interrupt(job)

    run_jobs()
    assert shown(campaign, job)["state"] == "running"
    fall_silent(job)
    run_jobs()
    assert shown(campaign, job)["state"] == "done"


def test_an_overdue_job_is_requeued_three_times_at_most(campaign):
    job, states = queue(campaign), []

    for _ in range(4):
        interrupt(job)
        fall_silent(job)
        requeue_overdue(Lane.CHANGES)
        states.append(shown(campaign, job)["state"])

    assert states == ["queued", "queued", "queued", "failed"]
    assert "interrupted 4 times" in shown(campaign, job)["error"]


def test_a_worker_that_was_given_up_for_dead_publishes_nothing(campaign):
    job = queue(campaign)

    def stall(running):
        fall_silent(job)
        run_jobs()
        with running.finishing():
            running.project.topics.create(key="late")

    run_job(job.pk, stall)

    assert shown(campaign, job)["state"] == "done"
    assert [topic["id"] for topic in campaign.get("topics/")["results"]] == ["1"]


def test_a_worker_that_was_given_up_for_dead_stops_at_its_next_report(campaign, monkeypatch):
    monkeypatch.setattr(job_execution, "PROGRESS_SECONDS", 0)
    job, went_on = queue(campaign), []

    def stall(running):
        fall_silent(job)
        requeue_overdue(Lane.CHANGES)
        running.report_progress(0.5)
        went_on.append(True)

    run_job(job.pk, stall)

    assert (went_on, shown(campaign, job)["state"]) == ([], "queued")


def test_a_running_job_holds_up_only_its_own_project_and_lane(campaign):
    first, _, elsewhere = queue(campaign), queue(campaign), queue(Campaign("other"))
    campaign.owner.send("PATCH", campaign.path, on_tie="lower")
    assert due_jobs(Lane.CHANGES)[0] == first

    interrupt(first)

    assert due_jobs(Lane.CHANGES)[0] == elsewhere
    assert due_jobs(Lane.CONSENSUS)[0].project.slug == "trial"


def test_uploads_and_a_pool_can_be_sent_without_waiting_in_between(campaign):
    queue(campaign)
    queue(campaign, "1 Q0 a 1 1 system\n", "runs/")

    assert campaign.do("pools/", depth=1, runs=["system"])["items"] == 1


def test_one_waiting_follower_serves_for_many_and_only_the_last_is_kept(campaign):
    def rechecks():
        listed = campaign.get("jobs/")["results"]
        return [job["state"] for job in listed if job["title"] == "Check the runs again"]

    for _ in range(2):
        queue(campaign)
        run_next(app, Lane.CHANGES)
    assert rechecks() == ["queued"]
    run_jobs()
    campaign.do("topics/", file=upload("2\tcoffee\n"))
    assert rechecks() == ["done"]


def test_a_change_during_a_follower_queues_another(campaign):
    project = Project.objects.get()
    jobs.announce(project, "judging.items_changed")
    interrupt(Job.objects.get())

    jobs.announce(project, "judging.items_changed")

    assert sorted(Job.objects.values_list("state", flat=True)) == ["queued", "running"]


def test_pending_jobs_is_not_0_until_the_last_follower_has_ended(campaign):
    queue(campaign, "topic,doc,assessor,grade\n1,a,first,0\n1,a,second,3\n", "labels/")

    while campaign.get()["counts"]["pending_jobs"]:
        assert any(run_next(app, lane) for lane in Lane)

    assert campaign.get()["counts"]["open_disputes"] == 1
    assert campaign.get("agreement/")["items"] == 1


def test_a_page_keeps_showing_a_failure_among_many_files_for_a_day(campaign):
    queue(campaign, "1\t\n2\ttea\n", name="broken.tsv")
    for number in range(5):
        queue(campaign, f"{number}\ttea\n")
    run_jobs()
    browser = campaign.owner.browser()

    assert "broken.tsv" in browser.get("/projects/trial/topics/").text
    Job.objects.update(created=timezone.now() - timedelta(hours=25))
    assert "broken.tsv" not in browser.get("/projects/trial/topics/").text


def wait_until(condition):
    pause = threading.Event()
    return any(condition() or pause.wait(0.02) for _ in range(3000))


def test_the_runner_settles_votes_while_a_long_job_runs_and_beats(transactional_db, monkeypatch):
    campaign, may_end = Campaign(), threading.Event()
    campaign.stock({"1": ["a"]})
    campaign.do("pools/", depth=1)
    monkeypatch.setattr(job_execution, "HEARTBEAT_SECONDS", 0.02)
    monkeypatch.setattr(
        "projects.topic_import.import_topics", lambda job: may_end.wait(60) and import_topics(job)
    )

    with JobRunner(app):
        long_job = Job.objects.filter(pk=queue(campaign, "2\tcoffee\n").pk)
        assert wait_until(long_job.filter(state="running").exists)
        assert wait_until(long_job.filter(heartbeat__gt=long_job.get().heartbeat).exists)
        campaign.judge_all(campaign.owner, lambda topic, doc: 1)
        assert wait_until(lambda: campaign.get()["counts"]["settled_items"] == 1)
        assert long_job.get().state == "running"
        may_end.set()
        assert wait_until(lambda: campaign.get()["counts"]["pending_jobs"] == 0)

    assert campaign.get()["counts"]["topics"] == 2
    assert not any(thread.name.startswith("jobs-") for thread in threading.enumerate())
