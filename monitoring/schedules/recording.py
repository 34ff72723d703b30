"""Scoring what a system answered, and adding that to its schedule's history."""

from dataclasses import dataclass
from datetime import datetime

from monitoring import clock
from monitoring.models.schedules import Check, Ranking, Schedule
from monitoring.schedules import rankings
from monitoring.schedules.golden import Golden, golden_for
from monitoring.schedules.rankings import Lists
from monitoring.schedules.rating import rate
from monitoring.schedules.telling import moment
from monitoring.slos.objectives import coverage_rule
from monitoring.watching import CHECKED
from projects import jobs
from projects.topic_turns import beside_judging


@dataclass(frozen=True)
class Draft:
    """A check that is not saved yet."""

    check: Check
    ranking: Ranking | None = None
    is_first_baseline: bool = False


def depth_for(schedule: Schedule) -> int:
    """Telling stale from worse needs a look below the top k."""
    return max(schedule.depth, 2 * coverage_rule(schedule.project)[0])


def draft_of(check: Check, golden: Golden, lists: Lists) -> Draft:
    schedule = check.schedule
    k, floor = coverage_rule(schedule.project)
    # Against lists that hold nothing relevant, every later check would be good.
    is_first = (
        schedule.baseline is None
        and len(lists) == len(golden.topics)
        and any(golden.score(lists, k)["recall"].values())
    )
    check.release, check.level, check.topics = golden.release, golden.level, len(golden.topics)
    check.k, check.baseline_number = k, schedule.baseline_number + is_first
    rate(check, golden, lists, lists if is_first else golden.lists_of(schedule.baseline), floor)
    ranking = rankings.packed(schedule.project, lists)
    check.digest = ranking.digest
    return Draft(check, ranking, is_first)


def save(draft: Draft) -> Check | None:
    """In a transaction. None if the schedule has been removed meanwhile."""
    check = draft.check
    schedule = Schedule.objects.filter(pk=check.schedule_id)
    if not schedule.update(heard=clock.now()):
        return None
    check.ranking = rankings.stored(draft.ranking) if draft.ranking else None
    check.save()
    if draft.is_first_baseline:
        schedule.filter(baseline=None).update(
            baseline=check.ranking,
            baseline_name=name_of(check),
            baseline_number=check.baseline_number,
        )
    jobs.announce(check.schedule.project, CHECKED)
    return check


def record(schedule: Schedule, lists: Lists, *, at: datetime | None = None) -> Check | None:
    """For a history that is made up. A topic with no list is left out, as if it had failed."""
    schedule.refresh_from_db()
    golden = golden_for(schedule)
    draft = draft_of(Check(schedule=schedule, at=at or clock.now()), golden, golden.own(lists))
    with beside_judging():
        return save(draft)


def name_of(check: Check) -> str:
    return f"the check of {moment(check.at)}"
