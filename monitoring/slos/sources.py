"""Where good and bad observations come from: the query log, and each schedule's checks.

Sources are never added together, or a million logged queries would drown the probes that
saw an outage which the log slept through.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, cached_property, partial
from typing import Any

from django.db.models import QuerySet, Sum
from django.db.models.functions import Floor

from monitoring.log import tallies
from monitoring.log.tallies import Tally
from monitoring.models.schedules import Check, Schedule
from monitoring.models.slos import Objective
from monitoring.models.slos import ObjectiveKind as Kind
from monitoring.present import present_of
from monitoring.schedules.history import Seconds
from monitoring.slos.objectives import objectives_of
from projects.models import Project
from qrelsmith.stats.error_budget import Counts

Sums = dict[str, int]
_NOTHING: Sums = dict.fromkeys(("good", "bad", "queries", "errors", "slow"), 0)

_OF_CHECKS: dict[str, Callable[[Sums], Counts]] = {
    Kind.AVAILABILITY: lambda s: Counts(s["queries"] - s["errors"], s["errors"]),
    Kind.COVERAGE: lambda s: Counts(s["good"], s["bad"]),
    Kind.LATENCY: lambda s: Counts(s["queries"] - s["errors"] - s["slow"], s["slow"]),
}
_OF_THE_LOG: dict[str, Callable[[Tally], Counts]] = {
    Kind.AVAILABILITY: lambda t: Counts(t.queries - t.errors, t.errors),
    Kind.LATENCY: lambda t: Counts(t.timed - t.slow, t.slow),
    Kind.SATISFACTION: lambda t: Counts(t.up, t.down),
}


@dataclass(frozen=True)
class Source:
    """Of one objective's observations."""

    schedule: Schedule | None
    """None for the query log."""
    in_last: Callable[[timedelta], Counts]
    by_step: Callable[[datetime, datetime, timedelta], dict[datetime, Counts]]
    """Every step from one time to another, by its start."""

    @property
    def name(self) -> str:
        return f"the schedule “{self.schedule.name}”" if self.schedule else "the query log"


class Observations:
    """A project's, up to now. Each window is read once, whichever objectives ask for it."""

    def __init__(self, project: Project) -> None:
        self.project, self.now = project, present_of(project)
        self._all = objectives_of(project)
        self._slow_above_ms = self._all[Kind.LATENCY].target_p95
        self.objectives = [objective for objective in self._all.values() if objective.enabled]
        self._tally, self._tallies = cache(self._read_tally), cache(self._read_tallies)
        self._sums, self._sums_by_step = cache(self._read_sums), cache(self._read_sums_by_step)

    def sources_of(self, objective: Objective) -> list[Source]:
        kind, sources = objective.kind, []
        if kind in _OF_THE_LOG:
            sources.append(Source(None, partial(self._logged, kind), partial(self._log, kind)))
        # What users waited is better known from the log than from probes, which go deeper.
        is_timed = kind == Kind.LATENCY and self._tally(objective.window).timed
        if kind in _OF_CHECKS and not is_timed:
            sources += [
                Source(
                    each,
                    partial(self._checked, kind, each.pk),
                    partial(self._checks, kind, each.pk),
                )
                for each in self._schedules
                if kind == Kind.COVERAGE or not each.pushed
            ]
        return sources

    @cached_property
    def _schedules(self) -> list[Schedule]:
        return list(self.project.schedules.filter(counts_for_slos=True).order_by("name"))

    def _logged(self, kind: str, window: timedelta) -> Counts:
        return _OF_THE_LOG[kind](self._tally(window))

    def _log(self, kind: str, *period: Any) -> dict[datetime, Counts]:
        return {start: _OF_THE_LOG[kind](tally) for start, tally in self._tallies(*period)}

    def _checked(self, kind: str, schedule: int, window: timedelta) -> Counts:
        return _OF_CHECKS[kind](self._sums(window).get(schedule, _NOTHING))

    def _checks(self, kind: str, schedule: int, *period: Any) -> dict[datetime, Counts]:
        sums = self._sums_by_step(*period)[schedule]
        return {
            start: _OF_CHECKS[kind](sums.get(place, _NOTHING))
            for place, (start, _) in enumerate(self._tallies(*period))
        }

    def _read_tally(self, window: timedelta) -> Tally:
        since = self.now - window
        return tallies.tally(self.project, since, self.now, slow_above_ms=self._slow_above_ms)

    def _read_tallies(
        self, since: datetime, until: datetime, step: timedelta
    ) -> list[tuple[datetime, Tally]]:
        return tallies.series(self.project, since, until, step, slow_above_ms=self._slow_above_ms)

    def _read_sums(self, window: timedelta) -> dict[int, Sums]:
        rows = self._summed(at__gt=self.now - window, at__lte=self.now)
        return {schedule: dict(zip(_NOTHING, sums, strict=True)) for schedule, *sums in rows}

    def _read_sums_by_step(
        self, since: datetime, until: datetime, step: timedelta
    ) -> dict[int, dict[int, Sums]]:
        found: dict[int, dict[int, Sums]] = defaultdict(dict)
        if steps := self._tallies(since, until, step):
            first, last = steps[0][0], len(steps) - 1
            place = Floor((Seconds("at") - first.timestamp()) / step.total_seconds())
            for schedule, at, *sums in self._summed(place, at__gte=first, at__lte=until):
                # A check at the very end belongs to the last step.
                own = found[schedule].setdefault(min(int(at), last), dict(_NOTHING))
                for name, value in zip(_NOTHING, sums, strict=True):
                    own[name] += value
        return found

    def _summed(self, *groups: Any, **period: datetime) -> QuerySet[Any, Any]:
        checks = Check.objects.filter(schedule__in=self._schedules, **period)
        return checks.values_list("schedule", *groups).annotate(*map(Sum, _NOTHING))
