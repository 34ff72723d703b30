"""A lost database, a full disk and a crash: what people are told, and what goes on afterwards."""

import errno
import sqlite3
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
from django.core.files.storage import FileSystemStorage
from django.db import IntegrityError, OperationalError, connection

from judging import settling
from pooling.models.submissions import Receipt
from projects import documents, drafts, jobs
from projects.job_execution import RunningJob, run_job
from projects.job_queue import requeue_overdue
from projects.models import Job, Lane, Unit, Upload
from projects.outages import Outage, outage_behind
from projects.recovery import recover
from tests.campaign import Campaign, run_jobs, upload
from tests.projects.test_jobs import fall_silent, queue, shown

RUN = "1 Q0 a 1 1 system\n"


def from_driver(cause, kind=OperationalError):
    error = kind(str(cause))
    error.__cause__ = cause
    return error


def lost_database():
    return from_driver(psycopg.OperationalError("server closed the connection unexpectedly"))


def full_disk():
    return OSError(errno.ENOSPC, "No space left on device")


def full_sqlite():
    database = sqlite3.connect(":memory:")
    database.execute("PRAGMA max_page_count=1")
    with pytest.raises(sqlite3.OperationalError) as caught:
        database.execute("CREATE TABLE t (a)")
    return from_driver(caught.value)


def raising(error):
    def fail(*arguments, **named):
        raise error

    return fail


@contextmanager
def failing(owner, name, error):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, raising(error))
        yield


@pytest.fixture
def campaign(transactional_db):
    """A job that loses the database drops its connection, and with it a test's transaction."""
    return Campaign()


@pytest.fixture
def stored(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return lambda: {path for path in tmp_path.rglob("*") if path.is_file()}


def an_hour_later(monkeypatch):
    monkeypatch.setattr(drafts, "ABANDONED_AFTER_SECONDS", -5)
    recover()


@pytest.mark.parametrize(
    ("error", "outage"),
    [
        (full_disk(), Outage.NO_ROOM),
        (full_sqlite(), Outage.NO_ROOM),
        (from_driver(psycopg.errors.DiskFull()), Outage.NO_ROOM),
        (lost_database(), Outage.DATABASE_AWAY),
        (from_driver(psycopg.errors.AdminShutdown()), Outage.DATABASE_AWAY),
        (from_driver(psycopg.errors.LockNotAvailable()), Outage.DATABASE_BUSY),
        (OperationalError("database is locked"), Outage.DATABASE_BUSY),
        (from_driver(sqlite3.OperationalError("no such table: t")), None),
        (from_driver(psycopg.errors.ProgramLimitExceeded()), None),
        (from_driver(psycopg.errors.UniqueViolation(), IntegrityError), None),
        (PermissionError(errno.EACCES, "Permission denied"), None),
    ],
)
def test_an_outage_is_told_from_a_bug(error, outage):
    assert outage_behind(error) == outage


@pytest.mark.parametrize(
    ("error", "status", "cause"),
    [(lost_database(), 503, "cannot reach its database"), (full_sqlite(), 507, "disk is full")],
)
def test_every_way_in_names_the_outage_and_when_to_try_again(campaign, error, status, cause):
    browser, api = campaign.owner.browser(), campaign.owner.client
    browser.raise_request_exception = api.raise_request_exception = False

    # Every query fails, those of the middleware too.
    with connection.execute_wrapper(raising(error)):
        answers = {
            "application/json": api.post("/api/v1/projects/trial/assignments/next/"),
            "text/html": browser.get("/projects/trial/"),
            "text/plain": browser.post("/projects/trial/judge/exchange/", HTTP_HX_REQUEST="true"),
        }

    for kind, answer in answers.items():
        assert (answer.status_code, cause in answer.text) == (status, True)
        assert answer["Content-Type"].startswith(kind)
        assert int(answer["Retry-After"]) > 0


def test_a_bug_is_still_a_500(campaign):
    campaign.owner.client.raise_request_exception = False

    with connection.execute_wrapper(raising(ValueError())):
        assert campaign.owner.get(campaign.path).status_code == 500


def test_a_job_that_loses_the_database_runs_again_by_itself(campaign):
    job = queue(campaign)

    run_job(job.pk, raising(lost_database()))
    fall_silent(job)
    run_jobs()

    assert shown(campaign, job)["result"]["added"] == 1


def test_a_job_that_is_given_up_says_why_and_can_be_retried(campaign):
    job = queue(campaign)
    for _ in range(4):
        run_job(job.pk, raising(lost_database()))
        fall_silent(job)
        requeue_overdue(Lane.CHANGES)

    assert "its worker stopped, or lost the database" in shown(campaign, job)["error"]
    assert campaign.owner.post(f"jobs/{job.public_id}/retry/").status_code == 202
    assert campaign.counts()["topics"] == 1


def test_after_a_full_disk_consensus_goes_on_by_itself_and_an_import_waits_for_its_owner(campaign):
    queue(campaign, "topic,doc,assessor,grade\n1,a,first,0\n1,a,second,3\n", "labels/")
    with failing(settling, "_settle_batch", full_disk()):
        run_jobs()
    job = queue(campaign)
    run_job(job.pk, raising(full_disk()))
    assert campaign.counts()["open_disputes"] == 0

    recover()

    assert campaign.counts()["open_disputes"] == 1
    assert shown(campaign, job)["error"].startswith("The server's disk is full")
    assert shown(campaign, job)["retryable"]


def test_a_worker_that_was_given_up_for_dead_stages_nothing_beside_its_successor(campaign):
    job = queue(campaign, "a\tsome words\n", "documents/")
    real, seen = documents.current_versions, []

    def stall(project, docs):
        known = real(project, docs)
        if not seen:
            seen.append(True)
            fall_silent(job)
            run_jobs()
        return known

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(documents, "current_versions", stall)
        run_job(job.pk, documents.import_documents)

    assert (shown(campaign, job)["state"], Unit.objects.count()) == ("done", 1)


def test_a_crash_during_an_upload_leaves_a_true_receipt_and_in_time_no_file(
    campaign, stored, monkeypatch
):
    with failing(jobs, "queue", KeyboardInterrupt()), pytest.raises(KeyboardInterrupt):
        campaign.owner.post(f"{campaign.path}runs/", file=upload(RUN))

    assert Receipt.objects.get().outcome == "refused"
    recover()
    assert RUN in {path.read_text() for path in stored()}  # Its row might still have come.
    an_hour_later(monkeypatch)
    assert stored() == set()


@pytest.mark.parametrize("route", ["runs/", "releases/"])
@pytest.mark.parametrize("fault", [lost_database(), full_disk()])
def test_a_job_that_is_cut_short_leaves_no_file_but_its_upload(
    campaign, stored, monkeypatch, route, fault
):
    name = {"name": "v1"} if route == "releases/" else {}
    campaign.owner.post(campaign.path + route, file=upload("1 0 a 1\n" if name else RUN), **name)
    before = stored()

    with failing(RunningJob, "finishing", fault):
        run_jobs()

    # Without the database, nobody can tell whether the commit went through.
    assert (stored() > before) == (Job.objects.get().state == "running")
    an_hour_later(monkeypatch)
    assert stored() == before


def test_a_file_is_never_cleared_away_if_it_has_a_row_or_no_note(
    campaign, stored, settings, monkeypatch
):
    stranger = Path(settings.MEDIA_ROOT, "projects/9/uploads/of-another-database")
    stranger.parent.mkdir(parents=True)
    stranger.touch()
    with failing(FileSystemStorage, "delete", full_disk()):
        queue(campaign)
    assert len(stored()) == 3

    an_hour_later(monkeypatch)

    assert stored() == {stranger, Path(settings.MEDIA_ROOT, Upload.objects.get().file.name)}
