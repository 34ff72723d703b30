"""Where each schedule stands: its latest check, and why it tells nothing if it does not."""

from dataclasses import dataclass, replace

from django.db.models import OuterRef, Subquery

from monitoring import clock
from monitoring.models.schedules import LATE_BY, Check, Schedule
from monitoring.schedules.checking import NO_ENDPOINT, require_callable
from monitoring.schedules.golden import release_for
from monitoring.schedules.schedules import schedules_of
from monitoring.schedules.telling import moment
from monitoring.spans import in_words
from monitoring.watching import is_simulated
from projects.errors import Refusal
from projects.models import Project


@dataclass(frozen=True)
class Status:
    schedule: Schedule
    last: Check | None
    trouble: str
    """Empty during an outage, which does tell something of the system."""


def statuses_of(project: Project) -> list[Status]:
    """From what is on record, in the same few queries for any number."""
    newest = Check.objects.filter(schedule=OuterRef("pk")).order_by("-at", "-pk").values("pk")
    schedules = list(schedules_of(project).annotate(last=Subquery(newest[:1])))
    checks = Check.objects.select_related("release").in_bulk([each.last for each in schedules])
    can_fall_silent = not is_simulated(project)
    return [
        Status(each, checks.get(each.last), _trouble(each, checks.get(each.last), can_fall_silent))
        for each in schedules
    ]


def status_of(schedule: Schedule) -> Status:
    found = (each for each in statuses_of(schedule.project) if each.schedule == schedule)
    return looked_over(next(found, Status(schedule, None, "")))


def looked_over(status: Status) -> Status:
    """With any fault of the set-up that its next check would meet."""
    if not (schedule := status.schedule).paused:
        try:
            if not schedule.pushed:
                require_callable(schedule.endpoint)
            release_for(schedule)
        except Refusal as refusal:
            return replace(status, trouble=str(refusal))
    return status


def _trouble(schedule: Schedule, last: Check | None, can_fall_silent: bool) -> str:
    if schedule.paused:
        return ""
    if not (schedule.pushed or schedule.endpoint):
        return NO_ENDPOINT
    if can_fall_silent and clock.now() > schedule.heard + 2 * schedule.every + LATE_BY:
        what = "No pushed run has been scored" if schedule.pushed else "No check has been made"
        return (
            f"{what} since {moment(schedule.heard)}, though one is due every "
            f"{in_words(schedule.every).removeprefix('1 ')}. Look for failed or waiting jobs."
        )
    if last and last.fault:
        return last.problem
    if last and last.unrated and schedule.baseline_id is None:
        return (
            "There is no baseline, since no check has both answered every topic and found "
            "something relevant. See that its document ids are the release's, or pin one."
        )
    return ""
