"""What the latest checks show, from which an alert's pattern is told."""

from dataclasses import dataclass

from monitoring.models.schedules import Check, Schedule
from monitoring.schedules.history import latest_checks
from monitoring.schedules.telling import MOST_EXAMPLES, examples_of
from projects.models import Project


@dataclass(frozen=True)
class Signs:
    recall_down: bool
    mrr_down: bool
    stale: bool
    judged_down: bool
    examples: list[str]
    """The topics that fell furthest, a line each."""


def signs_of(project: Project) -> Signs:
    """Of the schedules that count for SLOs. Quality is as it was last seen, before any outage."""
    scored = _scored(project)
    worse = [check for check in scored if check.bad and not check.is_stale]
    return Signs(
        recall_down=bool(worse),
        mrr_down=any(check.mrr_down for check in worse),
        stale=any(check.is_stale for check in scored),
        judged_down=any(check.bad and check.judged_down for check in scored),
        examples=[line for check in worse or scored for line in examples_of(check)][:MOST_EXAMPLES],
    )


def golden_set_is_stale(project: Project) -> bool:
    return any(check.is_stale for check in _scored(project))


def _scored(project: Project) -> list[Check]:
    schedules = project.schedules.filter(counts_for_slos=True, paused=False)
    return list(latest_checks(schedules, outage=False, fault=False))


def last_scored(schedule: Schedule) -> Check | None:
    return schedule.checks.filter(outage=False, fault=False).order_by("at", "pk").last()
