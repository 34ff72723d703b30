"""The job that holds burn rates against their marks, and raises one alert for one incident."""

from django.db.models import Max

from monitoring.alerts.raising import keys_in_trouble, report
from monitoring.models.slos import ObjectiveKind
from monitoring.schedules.signs import last_scored
from monitoring.slos import budgets
from monitoring.slos.budgets import Reading, Standing
from monitoring.slos.findings import finding_of
from projects.access import Permission
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Lane, Project
from qrelsmith.stats.error_budget import Counts, Level, burn_rate, level_of

REVIEW_OBJECTIVES = JobKind(
    "monitoring.review_objectives", "Review the SLOs", Permission.MONITOR, Lane.WATCH
)
_PREFIX = "slo:"
_COVERAGE, _RATINGS = _PREFIX + ObjectiveKind.COVERAGE, _PREFIX + ObjectiveKind.SATISFACTION


def review_objectives(job: RunningJob) -> None:
    review(job.project)
    with job.finishing() as result:
        result["summary"] = "The objectives are reviewed."


def review(project: Project) -> None:
    standings = {_PREFIX + each.objective.kind: each for each in budgets.standing(project)}
    troubled = keys_in_trouble(project, _PREFIX)
    for key in sorted(troubled):
        if key not in standings or _has_recovered(standings[key]):
            report(project, key, None)
    burning = [key for key, each in standings.items() if each.is_burning]
    if _COVERAGE in burning and _is_only_stale(standings[_COVERAGE].hottest):
        burning.remove(_COVERAGE)
    # Ratings have longer windows, and so go on burning for a while after a repair.
    causes = [each for key, each in standings.items() if key in troubled and key not in burning]
    if _RATINGS in burning and _RATINGS not in troubled and any(map(_is_cooling, causes)):
        burning.remove(_RATINGS)
    burning = [
        key for key in burning if key in troubled or _is_news(project, key, standings[key], causes)
    ]
    # The gravest leads, and among equals the likeliest cause. Its alert speaks for the rest.
    is_told = False
    for key in sorted(burning, key=lambda key: -standings[key].level):
        if key in troubled or not is_told:
            others = [standings[other] for other in burning if other != key]
            is_told |= report(project, key, finding_of(project, standings[key], others)) is not None


def _is_news(project: Project, key: str, standing: Standing, causes: list[Standing]) -> bool:
    """A slow burn comes and goes by chance, so it is told of once each time a budget is spent."""
    if (reading := standing.hottest) is None or reading.level != Level.OVERSPENDING:
        return True
    if any(each.level == Level.UNSURE for each in causes):
        return False
    earlier = project.alerts.filter(key=key, resolved__gt=reading.now - reading.objective.window)
    ended = earlier.aggregate(last=Max("resolved"))["last"]
    return not (ended and reading.is_spent_since(ended))


def _is_only_stale(coverage: Reading | None) -> bool:
    """A stale golden set has its own alert. With its topics left out, a few bad ones loom large."""
    assert coverage is not None
    assert coverage.source.schedule is not None
    check = last_scored(coverage.source.schedule)
    if check is None or not check.is_stale or coverage.budget.is_spent:
        return False
    of_all = burn_rate(Counts(check.good + check.stale, check.bad), coverage.objective.target)
    return (of_all or 0) < coverage.marks.warning


def _is_cooling(standing: Standing) -> bool:
    return any((each.long_burn or 0) >= each.marks.warning for each in standing.readings)


def _has_recovered(standing: Standing) -> bool:
    return standing.level == Level.CALM and not any(map(_fell_silent_burning, standing.readings))


def _fell_silent_burning(reading: Reading) -> bool:
    """One source's health says nothing of another, unless a person has paused that one."""
    schedule = reading.source.schedule
    if reading.level != Level.SILENT or (schedule and schedule.paused):
        return False
    return any(
        level_of(last, last, last, reading.objective.target, reading.marks) >= Level.WARNING
        for last in [counts for counts in reading.hours.values() if counts.total][-1:]
    )
