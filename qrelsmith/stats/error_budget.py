"""Error budgets and burn rates, from counts of good and bad observations.

A `target` is the share of good observations that is promised, above 0 and below 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from math import inf
from typing import NamedTuple, Self

CHANCE = 0.001
"""How rarely a service that just meets its target may give counts that are held against it."""
SMALL_BUDGET = 10
"""Below so many bad observations, a budget is easily overspent by luck."""


class Counts(NamedTuple):
    good: int = 0
    bad: int = 0

    @property
    def total(self) -> int:
        return self.good + self.bad


def burn_rate(counts: Counts, target: float) -> float | None:
    """1 uses up the budget in exactly the objective's window, and 2 in half of it."""
    # Rounded, since 1 - 0.99 is a little over 0.01, and a rate on the mark would fall short of it.
    return round(counts.bad / counts.total / (1 - target), 9) if counts.total else None


def is_beyond_chance(counts: Counts, target: float) -> bool:
    """A one-sided binomial test, so that three thumbs down prove nothing."""
    if counts.bad <= counts.total * (1 - target):
        return False
    from scipy.special import betainc  # It is slow to import, and a healthy service never needs it.

    return bool(betainc(counts.bad, counts.good + 1, 1 - target) < CHANCE)


@dataclass(frozen=True)
class Budget:
    """Of the observations in an objective's window, however much of it they fill."""

    counts: Counts
    target: float

    @property
    def share_good(self) -> float | None:
        return self.counts.good / self.counts.total if self.counts.total else None

    @property
    def allowed(self) -> float:
        return round(self.counts.total * (1 - self.target), 6)

    @property
    def left(self) -> float | None:
        """As a share of the budget. It is negative once that is overspent."""
        used = burn_rate(self.counts, self.target)
        return None if used is None else round(1 - used, 9)

    @property
    def is_used_up(self) -> bool:
        return self.left is not None and self.left <= 0

    @property
    def is_spent(self) -> bool:
        """Used up, and not just by luck among a few observations."""
        return self.is_used_up and (
            self.allowed >= SMALL_BUDGET or is_beyond_chance(self.counts, self.target)
        )


def steps_to_recover(history: Sequence[Counts], target: float, *, top_pace: float = inf) -> int:
    """Until a budget is no longer spent, if good observations come at the usual pace and no bad.

    `history` is the window in equal steps, the oldest first. Each new step pushes one out.
    No step brings more than `top_pace` observations, whatever bursts there have been.
    """
    good, bad = sum(step.good for step in history), sum(step.bad for step in history)
    first = next((place for place, step in enumerate(history) if step.total), 0)
    pace = min((good + bad) / max(len(history) - first, 1), top_pace)
    for steps, leaving in enumerate(history):
        if not Budget(Counts(good + int(steps * pace), bad), target).is_spent:
            return steps
        good, bad = good - leaving.good, bad - leaving.bad
    return len(history)


class Level(IntEnum):
    """What burn rates say. Of several sources, the highest counts."""

    SILENT = 0
    CALM = 1
    UNSURE = 2
    """No ground to raise an alert, nor to resolve one."""
    OVERSPENDING = 3
    """Under the warning mark, but over 1 with no budget left."""
    WARNING = 4
    CRITICAL = 5


class Marks(NamedTuple):
    """The burn rates at which to alert."""

    warning: float
    critical: float

    def within_reach(self, target: float) -> Self:
        """No burn rate exceeds 1 / (1 - target), so a low target lowers the marks.

        At the latest they are reached when the good share is a half, and a quarter, of the target.
        """
        return type(self)(
            min(self.warning, round((1 - target / 2) / (1 - target), 9)),
            min(self.critical, round((1 - target / 4) / (1 - target), 9)),
        )

    @property
    def calm(self) -> float:
        """Under the warning mark, so that a rate which hovers there makes one alert."""
        return (1 + self.warning) / 2


def level_of(
    short: Counts,
    middle: Counts,
    long: Counts,
    target: float,
    marks: Marks,
    *,
    is_spent: bool = False,
) -> Level:
    """From three windows that end now. The middle one must be calm too before all is."""
    now, lately, overall = (burn_rate(each, target) or 0 for each in (short, middle, long))
    overspends = is_spent and overall > 1
    if not short.total:
        return Level.UNSURE if overspends or overall >= marks.calm else Level.SILENT
    if min(now, overall) >= marks.warning and is_beyond_chance(long, target):
        return Level.CRITICAL if min(now, overall) >= marks.critical else Level.WARNING
    if overspends and now > 1:
        return Level.OVERSPENDING
    # A slow burn dips under 1 by chance. So the long window must agree, or the fall be plain.
    if is_spent and (max(now, lately) > 1 or (overspends and lately > 0.5)):
        return Level.UNSURE
    # One good observation after many bad ones have aged out is no proof of a repair.
    is_proven = overall < marks.calm or middle.good >= SMALL_BUDGET
    return Level.CALM if max(now, lately) < marks.calm and is_proven else Level.UNSURE
