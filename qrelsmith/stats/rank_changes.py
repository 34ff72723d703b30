"""How the order of the same runs differs between two sets of scores."""

import math
from typing import NamedTuple

import numpy as np

from qrelsmith.stats.correlation import rank_correlations
from qrelsmith.stats.pairs import DECIMALS, Floats


class RankChanges(NamedTuple):
    ranks: list[tuple[int, int]]
    """Each run's, before and after. Tied runs share the better one."""
    tau: float | None
    swaps: list[tuple[int, int]]
    """The run that was ahead and the one that is now, those that were furthest apart first."""


def rank_changes(before: Floats, after: Floats) -> RankChanges:
    """Higher is better. A tie that is made or broken is no swap."""
    led, leads = (np.subtract.outer(each, each).round(DECIMALS) for each in (before, after))
    ranks = np.column_stack([1 + (each < 0).sum(axis=1) for each in (led, leads)])
    ahead, behind = np.nonzero((led > 0) & (leads < 0))
    order = np.argsort(-led[ahead, behind], kind="stable")
    tau = float(rank_correlations(np.array([before, after]))[0, 1])
    return RankChanges(
        [(first, second) for first, second in ranks.tolist()],
        None if math.isnan(tau) else tau,
        list(zip(ahead[order].tolist(), behind[order].tolist(), strict=True)),
    )
