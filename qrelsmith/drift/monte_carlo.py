"""A p-value from random draws of a statistic, with no more draws than it needs."""

from collections.abc import Callable
from math import ceil

import numpy as np

from qrelsmith.stats.pairs import Floats

Null = Callable[[int], Floats]
"""Draws so many values of a statistic, as they fall when nothing has drifted."""

MOST_DRAWS = 200_000
_BATCH = 1000
_ENOUGH_AS_LARGE = 50
_STEPS_BELOW_ALPHA = 5


def draws_for(alpha: float, tests: int = 1) -> int:
    """Enough for one of so many tests to stay below alpha after the correction."""
    return min(max(_BATCH, ceil(_STEPS_BELOW_ALPHA * tests / alpha)), MOST_DRAWS)


def drawn_p(observed: float, null: Null, draws: int) -> tuple[float, Floats]:
    """With the values drawn. It stops once p is plainly large (Besag and Clifford, 1991)."""
    drawn = np.empty(0)
    while True:
        drawn = np.append(drawn, null(min(_BATCH, draws - len(drawn))))
        as_large = np.flatnonzero(drawn >= observed)
        if len(as_large) >= _ENOUGH_AS_LARGE:
            return _ENOUGH_AS_LARGE / (int(as_large[_ENOUGH_AS_LARGE - 1]) + 1), drawn
        if len(drawn) == draws:
            return (len(as_large) + 1) / (draws + 1), drawn


def too_few_draws(draws: int, alpha: float) -> list[str]:
    if 1 / (draws + 1) <= alpha:
        return []
    return [f"{draws:,} draws give no p below {1 / (draws + 1):.2g}, so nothing can count as drift"]
