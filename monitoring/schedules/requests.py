"""Asking for a check: by the clock, by hand, or by pushing a run."""

from datetime import datetime, timedelta
from typing import Any

from django.core.files import File

from monitoring import clock
from monitoring.models.schedules import Schedule
from monitoring.schedules.golden import release_for
from projects import jobs
from projects.access import Member, Permission
from projects.errors import Conflict, Refusal
from projects.jobs import JobKind
from projects.models import Job, Lane
from projects.topic_turns import beside_judging
from qrelsmith.formats.hints import Said

CHECK = JobKind("monitoring.check", "Check", Permission.MONITOR, Lane.CALLS)
PUSH = JobKind("monitoring.score_pushed", "Score a pushed run", Permission.MONITOR, Lane.WATCH)


def queue_check(schedule: Schedule, by: Member | None = None) -> Job:
    """In a transaction. A check that waits or runs stands in for it, so none pile up."""
    project, arguments = schedule.project, {"schedule": str(schedule.public_id)}
    waiting = jobs.pending(project).filter(kind=CHECK.name)
    if job := next((job for job in waiting if job.arguments == arguments), None):
        if by:  # So that the next check does not clear it away while someone follows it.
            waiting.filter(pk=job.pk).update(automatic=False)
        return job
    asked = {"arguments": arguments, "automatic": by is None, "created_by": by and by.user}
    return jobs.queue(CHECK, project, f"{CHECK.title}: {schedule.name}", **asked)


def check_now(by: Member, schedule: Schedule) -> Job:
    if schedule.pushed:
        raise Conflict(f"{schedule.name} has no endpoint to query. Push a run to it.")
    with beside_judging():
        return queue_check(schedule, by)


def push_run(
    by: Member,
    schedule: Schedule,
    *,
    file: "File[Any]",
    at: datetime | None = None,
    failed: str = "",
    hints: Said | None = None,
) -> Job:
    if not schedule.pushed:
        raise Conflict(f"{schedule.name} queries an endpoint. Add a schedule for pushed runs.")
    if schedule.paused:
        raise Conflict(f"{schedule.name} is paused. An owner can resume it.")
    release_for(schedule)
    if at and at < clock.now() - timedelta(days=schedule.retention_days):
        raise Refusal(f"{schedule.name} keeps {schedule.retention_days:,} days.", field="at")
    arguments = {
        "schedule": str(schedule.public_id),
        "at": (at or clock.now()).isoformat(),
        "time_is_stated": at is not None,
        "failed": failed.split(),
        "hints": hints or {},
    }
    return jobs.request(PUSH, by, subject=schedule.name, file=file, arguments=arguments)
