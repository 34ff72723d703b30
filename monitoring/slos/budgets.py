"""Where each objective stands: how much of its budget is left, and how fast that burns."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
from django.db.models import TextChoices

from monitoring.models.schedules import LATE_BY
from monitoring.models.slos import BurnPolicy, Objective, ObjectiveKind
from monitoring.slos.objectives import policy_of
from monitoring.slos.sources import Observations, Source
from monitoring.slos.wording import sentence_of
from projects.models import Project
from qrelsmith.stats.error_budget import Budget, Counts, Level, Marks, burn_rate, level_of

HOUR = timedelta(hours=1)
CHECKS_IN_LONG_WINDOW = 3
RATINGS_ARE_RARER_BY = 4


class ObjectiveState(TextChoices):
    MET = "met", "Met"
    BURNING = "burning", "Burning"
    SPENT = "spent", "Budget spent"
    TOO_FEW = "too_few", "Too few to tell"
    NO_DATA = "no_data", "No data"


@dataclass(frozen=True)
class Reading:
    """What one source says of one objective."""

    objective: Objective
    source: Source
    policy: BurnPolicy
    now: datetime

    @cached_property
    def budget(self) -> Budget:
        return Budget(self.source.in_last(self.objective.window), self.objective.target)

    @property
    def short_window(self) -> timedelta:
        return self._stretched(self.policy.short_window, checks=1)

    @property
    def long_window(self) -> timedelta:
        return self._stretched(self.policy.long_window, checks=CHECKS_IN_LONG_WINDOW)

    @property
    def short(self) -> Counts:
        """While a check is under way, the one before still stands."""
        counts = self.source.in_last(self.short_window)
        if self.source.schedule and not counts.total:
            return self.source.in_last(min(self.short_window + LATE_BY, self.long_window))
        return counts

    @property
    def short_burn(self) -> float | None:
        return burn_rate(self.short, self.objective.target)

    @property
    def long_burn(self) -> float | None:
        return burn_rate(self.source.in_last(self.long_window), self.objective.target)

    @property
    def marks(self) -> Marks:
        asked = Marks(self.policy.burn_rate_alert, self.policy.critical_burn_rate)
        return asked.within_reach(self.objective.target)

    @cached_property
    def level(self) -> Level:
        windows = max(self.short_window, self.long_window / 2), self.long_window
        middle, long = map(self.source.in_last, windows)
        target, is_spent = self.objective.target, self.budget.is_spent
        return level_of(self.short, middle, long, target, self.marks, is_spent=is_spent)

    @cached_property
    def hours(self) -> dict[datetime, Counts]:
        """The objective's window, hour by hour."""
        return self.source.by_step(self.now - self.objective.window, self.now, HOUR)

    def is_spent_since(self, time: datetime) -> bool:
        """Without a break, as seen at the end of each hour."""
        window, target = self.objective.window, self.objective.target
        hours = np.array([*self.source.by_step(time - window, self.now, HOUR).values()])
        sums, size = hours.cumsum(axis=0), window // HOUR
        budgets = (Budget(Counts(*each), target) for each in (sums[size:] - sums[:-size]).tolist())
        return all(budget.is_spent for budget in budgets)

    def _stretched(self, window: timedelta, *, checks: int) -> timedelta:
        """To hold enough of what comes rarely."""
        schedule = self.source.schedule
        if self.objective.kind == ObjectiveKind.SATISFACTION:
            window *= RATINGS_ARE_RARER_BY
        elif schedule:
            window = max(window, checks * schedule.every)
        return min(window, self.objective.window)


@dataclass(frozen=True)
class Standing:
    """An objective stands as its worst source does."""

    objective: Objective
    readings: list[Reading]
    """Of the sources with observations in its window."""

    @property
    def sentence(self) -> str:
        return sentence_of(self.objective)

    @property
    def poorest(self) -> Reading | None:
        def poverty(each: Reading) -> tuple[bool, float]:
            return each.budget.is_spent, -(each.budget.left or 0)

        return max(self.readings, key=poverty, default=None)

    @property
    def hottest(self) -> Reading | None:
        return max(self.readings, key=lambda each: (each.level, each.long_burn or 0), default=None)

    @property
    def budget(self) -> Budget:
        return poorest.budget if (poorest := self.poorest) else Budget(Counts(), 0)

    @property
    def short_burn(self) -> float | None:
        return hottest.short_burn if (hottest := self.hottest) else None

    @property
    def long_burn(self) -> float | None:
        return hottest.long_burn if (hottest := self.hottest) else None

    @property
    def level(self) -> Level:
        return max((each.level for each in self.readings), default=Level.SILENT)

    @property
    def is_burning(self) -> bool:
        return self.level >= Level.OVERSPENDING

    @property
    def state(self) -> ObjectiveState:
        states = {
            ObjectiveState.NO_DATA: not self.readings,
            ObjectiveState.SPENT: self.budget.is_spent,
            ObjectiveState.BURNING: self.is_burning,
            ObjectiveState.TOO_FEW: self.budget.is_used_up,
        }
        return next((state for state, holds in states.items() if holds), ObjectiveState.MET)


def standing(project: Project) -> list[Standing]:
    """Of the objectives that are on. Burn rates are read when they are first asked for."""
    seen, policy = Observations(project), policy_of(project)

    def readings_of(objective: Objective) -> list[Reading]:
        every = (Reading(objective, each, policy, seen.now) for each in seen.sources_of(objective))
        return [reading for reading in every if reading.budget.counts.total]

    return [Standing(objective, readings_of(objective)) for objective in seen.objectives]


def burn_series(
    project: Project, since: datetime, until: datetime, step: timedelta
) -> dict[str, list[tuple[datetime, float | None]]]:
    """By kind, each step's start and the burn rate of its worst source. No data is a gap."""
    seen, series = Observations(project), {}
    for objective in seen.objectives:
        worst: dict[datetime, float | None] = {}
        for source in seen.sources_of(objective):
            for start, counts in source.by_step(since, until, step).items():
                rates = burn_rate(counts, objective.target), worst.get(start)
                worst[start] = max((rate for rate in rates if rate is not None), default=None)
        series[objective.kind] = list(worst.items())
    return series
