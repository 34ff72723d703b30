"""Whose turn it is: the jobs that are due, claiming one, and requeuing the silent."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from projects.job_endings import CANCELLED, fail, log_ending
from projects.models import Job, JobState, Lane
from projects.prepared import prepared
from projects.topic_turns import beside_judging, wait_for_lane

OVERDUE_AFTER = timedelta(seconds=settings.JOB_SILENCE_SECONDS)
MAX_REQUEUES = 3
INTERRUPTED = (
    f"It was interrupted {MAX_REQUEUES + 1} times: its worker stopped, or lost the database. "
    "If that happens to this job alone, the server may lack the memory for it."
)


def due_jobs(lane: Lane) -> list[Job]:
    """Each project's oldest waiting job, unless one of its jobs runs in this lane. Oldest first."""
    return _due(lane.value)


@beside_judging()
def claim(job_id: int, project: int, lane: str) -> Job | None:
    wait_for_lane(project, lane)
    job = Job.objects.filter(pk=job_id)
    claimed = job.filter(~_is_behind_another(), state=JobState.QUEUED).update(
        state=JobState.RUNNING, attempts=F("attempts") + 1, heartbeat=timezone.now()
    )
    return job.select_related("project").get() if claimed else None


def requeue_overdue(lane: Lane) -> None:
    """Give another try to jobs whose worker has died, or has lost the database."""
    since = timezone.now() - OVERDUE_AFTER
    if silent := _silent(lane.value, since):
        overdue = Job.objects.filter(pk__in=silent, state=JobState.RUNNING, heartbeat__lt=since)
        fail(overdue.filter(cancelled=True), CANCELLED)
        hopeless = overdue.filter(attempts__gt=MAX_REQUEUES)
        for job in hopeless:
            log_ending(job, "failed", duration_ms=None)
        fail(hopeless, INTERRUPTED, retryable=True)
        overdue.update(state=JobState.QUEUED, progress=0)


@prepared
def _due(lane: str) -> QuerySet[Job]:
    return Job.objects.filter(~_is_behind_another(), state=JobState.QUEUED, lane=lane).order_by(
        "pk"
    )


def _is_behind_another() -> Exists:
    ahead = Q(state=JobState.RUNNING) | Q(state=JobState.QUEUED, pk__lt=OuterRef("pk"))
    return Exists(Job.objects.filter(ahead, project=OuterRef("project"), lane=OuterRef("lane")))


@prepared
def _silent(lane: str, since: datetime) -> QuerySet[Job, int]:
    running = Job.objects.filter(state=JobState.RUNNING, lane=lane)
    return running.filter(heartbeat__lt=since).values_list("pk", flat=True)
