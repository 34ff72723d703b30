"""Queueing what has come due. Any number of processes may tick at once."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db.models import QuerySet

from monitoring import clock
from monitoring.models.schedules import Schedule
from monitoring.models.watch import Watch
from monitoring.schedules.requests import queue_check
from monitoring.watching import TICK
from projects import jobs
from projects.database import project_in_hand
from projects.models import JobState, Project
from projects.topic_turns import beside_judging

logger = logging.getLogger(__name__)

WATCHED_EVERY = timedelta(minutes=5)


def tick() -> None:
    now = clock.now()
    schedules = Schedule.objects.filter(pushed=False, paused=False, project__deleted=False)
    for schedule in schedules.filter(due__lte=now).select_related("project"):
        _once(schedules, schedule, schedule.every, now, partial(_check, schedule, now))
    watches = Watch.objects.filter(project__deleted=False)
    for watch in watches.filter(due__lte=now).select_related("project"):
        _once(watches, watch, WATCHED_EVERY, now, partial(_announce, watch.project))


def _once(
    rows: QuerySet[Any],
    row: Schedule | Watch,
    every: timedelta,
    now: datetime,
    queue: Callable[[], object],
) -> None:
    """Only the process that moves `due` queues. What was missed is not made up for."""
    following = row.due + every if row.due + every > now else now + every
    token = project_in_hand.set(row.project_id)
    try:
        with beside_judging():
            if rows.filter(pk=row.pk, due=row.due).update(due=following):
                queue()
    except Exception:  # Other projects still get their turn.
        logger.exception("The tick of project %s failed, and stays due", row.project_id)
    finally:
        project_in_hand.reset(token)


def _check(schedule: Schedule, now: datetime) -> None:
    if schedule.due + schedule.every <= now:
        # The server was down. A review that overtakes this check must not find the schedule silent.
        Schedule.objects.filter(pk=schedule.pk).update(heard=now)
    queue_check(schedule)


def _announce(project: Project) -> None:
    # A job that fails at every tick would otherwise leave a row each time.
    failed = project.jobs.filter(
        state=JobState.FAILED, automatic=True, kind__startswith="monitoring."
    )
    if failures := list(failed.order_by("pk").values_list("kind", "pk")):
        latest = dict(failures).values()
        failed.filter(pk__lt=max(latest)).exclude(pk__in=latest).delete()
    jobs.announce(project, TICK)
