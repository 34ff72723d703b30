"""The life of one job inside its Celery task: heartbeat, progress, result or error."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, cast

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from projects import jobs
from projects.database import project_in_hand
from projects.errors import Refusal
from projects.job_endings import CANCELLED, discard_upload, fail, log_ending
from projects.job_queue import claim
from projects.models import Job, JobState, Lane, Upload
from projects.outages import Outage, outage_behind
from projects.prepared import first, prepared
from projects.topic_turns import beside_judging
from qrelsmith.errors import InputError
from qrelsmith.formats.hints import Hinted, Hints, Unclear
from qrelsmith.formats.topic_matching import some_pairs

logger = logging.getLogger("qrelsmith.jobs")

HEARTBEAT_SECONDS = settings.JOB_SILENCE_SECONDS / 5
PROGRESS_SECONDS = 0.3

_claiming: dict[int, int] = {}
"""The thread of this process that is claiming each job."""


class Superseded(Exception):
    """The job was given to another worker while this one still ran it."""


class RunningJob:
    """What a job's function is handed. It ends by entering `finishing`."""

    def __init__(self, job: Job) -> None:
        self.row = job
        self.project = job.project
        self.arguments: dict[str, Any] = job.arguments
        self.user = job.created_by
        self.notes: list[str] = []
        """What the result is to tell before its own notes."""
        self._reported = time.monotonic()

    @property
    def upload(self) -> Upload:
        assert self.row.upload is not None
        return self.row.upload

    @contextmanager
    def open_upload(self) -> Iterator[BinaryIO]:
        with self.upload.file.open("rb") as stored:
            yield cast(BinaryIO, stored.file)

    @property
    def hints(self) -> Hints:
        """What was said of the upload, when it was sent or in answer to a question."""
        return Hints(**self.arguments.get("hints", {}), notes=self.notes)

    def hinted(self, file: BinaryIO) -> Hinted:
        return Hinted(file, self.hints)

    def report_progress(self, share: float) -> None:
        """Also the point at which a cancelled job, or a worker given up for dead, stops."""
        if time.monotonic() - self._reported >= PROGRESS_SECONDS:
            self._reported = time.monotonic()
            self._go_on(progress=min(share, 0.99))

    @contextmanager
    def finishing(
        self, *, keep_upload: bool = True, concerns_judging: bool = True
    ) -> Iterator[dict[str, Any]]:
        """One transaction for the job's last writes, its result and its followers.

        So a job that is run twice publishes once, and `pending_jobs` never dips to 0 too early.
        """
        result: dict[str, Any] = {}
        # The other lanes' last writes are only figures. Assessors must not wait for those.
        concerns_judging &= self.row.lane == Lane.CHANGES
        with transaction.atomic() if concerns_judging else beside_judging():
            yield result
            if mapping := self.hints.topic_ids:
                told = f"Topics were read under other ids than the file's: {some_pairs(mapping)}."
                self.notes.append(told)
            if self.notes:
                result["notes"] = [*self.notes, *result.get("notes", [])]
            self._go_on(state=JobState.DONE, progress=1, result=result, question=None)
            Upload.objects.filter(pk=self.row.upload_id or 0).update(published=True)
            if self.row.automatic:
                # Followers run after every judgment; only the last of a kind is worth keeping.
                # One that a person asked for stays, as their script may be waiting for its result.
                outdated = Q(state=JobState.DONE, automatic=True) | Q(state=JobState.FAILED)
                self.project.jobs.filter(outdated, kind=self.row.kind, pk__lt=self.row.pk).delete()
            jobs.announce(self.project, self.row.kind)
        if not keep_upload:
            discard_upload(self.upload)

    def require_still_mine(self) -> None:
        """In a transaction that stages rows, which a successor would publish beside its own."""
        self._go_on(heartbeat=timezone.now())

    def still_mine(self) -> QuerySet[Job]:
        return Job.objects.filter(
            pk=self.row.pk, state=JobState.RUNNING, attempts=self.row.attempts
        )

    def _go_on(self, **changes: Any) -> None:
        if not self.still_mine().filter(cancelled=False).update(**changes):
            # As an InputError, it is cleared up after in the same way as a refused file.
            raise InputError(CANCELLED) if self.still_mine().exists() else Superseded


def run_job(job_id: int, work: Callable[[RunningJob], None]) -> None:
    project, lane = first(_place_of(job_id)) or (0, Lane.CHANGES)
    project_in_hand.set(project)
    # A claim can wait long for its project's lock, and each sweep sends the job again meanwhile.
    if _claiming.setdefault(job_id, threading.get_ident()) != threading.get_ident():
        return
    try:
        job = claim(job_id, project, lane)
    finally:
        del _claiming[job_id]
    if job is None:
        return
    running, began, outcome = RunningJob(job), time.monotonic(), "failed"
    try:
        with _heartbeat(running):
            work(running)
        outcome = "done"
    except Superseded:
        outcome = "superseded"
        logger.warning("Job %s was taken over by another worker", job.public_id)
    except InputError as error:
        outcome = "cancelled" if str(error) == CANCELLED else "refused"
        _end(running, str(error), question=_question_after(job, error))
    except Exception as error:
        outage, cause = outage_behind(error), f"{type(error).__name__}: {error}"
        if outage in (Outage.DATABASE_AWAY, Outage.DATABASE_BUSY):
            # It falls silent, and so is requeued once the database answers.
            outcome = "interrupted"
            logger.warning("Job %s was interrupted. %s", job.public_id, outage.value)
            connection.close_if_unusable_or_obsolete()
        else:
            logger.exception("Job %s failed", job.public_id)
            told = f"Something went wrong on the server ({cause})."
            if outage:
                when = "the storage is back" if outage is Outage.STORAGE_AWAY else "there is room"
                told = f"{outage.value} Retry this once {when} ({cause})."
            _end(running, told, retryable=True)
    finally:
        log_ending(job, outcome, duration_ms=round((time.monotonic() - began) * 1000, 1))


@prepared
def _place_of(job_id: int) -> QuerySet[Job, tuple[int, str]]:
    return Job.objects.filter(pk=job_id).values_list("project", "lane")


def _question_after(job: Job, error: InputError) -> dict[str, Any] | None:
    """If the file fails under an answer, the answer may be what is wrong."""
    if job.upload_id is None or isinstance(error, Refusal):
        return None
    return error.question if isinstance(error, Unclear) else job.question


def _end(job: RunningJob, message: str, **way_on: Any) -> None:
    try:
        fail(job.still_mine(), message, **way_on)
    except Exception as error:
        if outage_behind(error) is None:
            raise
        logger.warning("Job %s runs again if its failure could not be recorded", job.row.public_id)


@contextmanager
def _heartbeat(job: RunningJob) -> Iterator[None]:
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(HEARTBEAT_SECONDS):
            try:
                job.still_mine().update(heartbeat=timezone.now())
            except Error:
                connection.close()  # The next beat makes up for it, on a connection that works.
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
