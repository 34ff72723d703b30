"""A stratified random sample of the candidates, with each pair's chance of being drawn."""

import numpy as np
import polars as pl

from qrelsmith.measures import Measure
from qrelsmith.measures.lists import Integers
from qrelsmith.selection.candidates import UNKNOWN, Candidates
from qrelsmith.selection.goal import Chosen, Goal
from qrelsmith.selection.ordered import fused_scores
from qrelsmith.stats.pairs import DECIMALS, Floats

GRADED_BEFORE = 1
"""The stratum of the pairs that had a grade before the draw. The others count on from it."""

_MOST_STRATA = 6
_DRAWS_PER_STRATUM = 2
# Pairs below the cut-off add to no run's gain, but they shape the ideal list.
_SHARE_BELOW_CUTOFF = 0.2


def draw_sample(candidates: Candidates, budget: int, goal: Goal) -> Chosen:
    """Draw `budget` open pairs, simply at random within each stratum of each topic.

    In the frame, a pair that has a grade already counts as drawn, with probability 1. A closed
    pair without one is left out, as it had no chance.
    """
    rng = np.random.default_rng(goal.seed)
    is_graded = candidates.grades != UNKNOWN
    stratum = np.full(len(is_graded), GRADED_BEFORE)
    probability, drawn = np.ones(len(is_graded)), is_graded.copy()
    places = np.flatnonzero(candidates.is_open)
    if len(places):
        budget = min(max(budget, 0), len(places))
        band, claim = _bands(candidates, places, budget, goal.measure)
        # By band and then topic, so that rounding keeps each band's share of the budget.
        _, cell, sizes = np.unique(
            band * candidates.topics + candidates.topic[places],
            return_inverse=True,
            return_counts=True,
        )
        shares = _shared_out(budget, np.bincount(cell, claim).astype(np.float64), sizes)
        counts = _rounded_at_random(shares, rng)
        stratum[places] = GRADED_BEFORE + 1 + band
        # Where a stratum can go without a draw, the rounding is part of a pair's chance.
        probability[places] = ((counts if shares.min() >= 1 else shares) / sizes)[cell]
        order = np.argsort(cell + rng.random(len(cell)) / 2)
        turn = np.arange(len(cell)) - (sizes.cumsum() - sizes)[cell[order]]
        drawn[places[order]] = turn < counts[cell[order]]
    frame = candidates.pairs.with_columns(
        stratum=pl.Series(stratum), probability=pl.Series(probability), drawn=pl.Series(drawn)
    )
    # Whoever stops part of the way through this order has a random sample too.
    to_judge = rng.permutation(np.flatnonzero(drawn & ~is_graded))
    return Chosen(to_judge, frame.filter(is_graded | candidates.is_open))


def sway(candidates: Candidates, measure: Measure) -> Floats:
    """How far each pair's grade moves the runs' scores: the root of its squared discounts."""
    _, pair, rank = candidates.results.T
    # Without a cut-off, most measures weigh a rank less than nDCG does.
    squares = (rank <= measure.cutoff) / np.log2(rank + 1) ** 2 if measure.cutoff else 1 / rank
    return np.sqrt(np.bincount(pair, squares, candidates.pairs.height)).round(DECIMALS)


def _bands(
    candidates: Candidates, places: Integers, budget: int, measure: Measure
) -> tuple[Integers, Floats]:
    """Each pair's stratum, counted from 0 for the weightiest, and its claim on the budget."""
    topic, claim = candidates.topic[places], sway(candidates, measure)[places]
    is_below = claim == 0
    strata = min(max(budget // (_DRAWS_PER_STRATUM * len(np.unique(topic))), 2), _MOST_STRATA)
    below = 0 if not is_below.any() else 1 if strata < _MOST_STRATA else 2
    claim[is_below] = fused_scores(candidates)[places[is_below]]
    part = topic * 2 + is_below
    # Each topic has the same claim, as it has the same weight in the mean.
    shares = np.where(is_below, _SHARE_BELOW_CUTOFF, 1 - _SHARE_BELOW_CUTOFF)
    claim *= shares / np.bincount(part, claim)[part]
    # Even steps in the sum of roots keep the claims within a stratum alike.
    position = _share_before(np.sqrt(claim), part)
    band = np.where(is_below, strata - below + position * below, position * (strata - below))
    return band.astype(np.int64), claim


def _share_before(values: Floats, group: Integers) -> Floats:
    """For each value, the share of its group's sum that comes before it, from the largest down."""
    order = np.lexsort((-values, group))
    before = np.empty(len(values))
    before[order] = values[order].cumsum() - values[order]
    totals = np.bincount(group, values)
    shares: Floats = (before - (totals.cumsum() - totals)[group]) / totals[group]
    return shares.round(6).clip(0, 1 - 1e-6)


def _shared_out(budget: int, claims: Floats, sizes: Integers) -> Floats:
    """In proportion to the claims, but at most all of a stratum, and at least 1 if all can be."""
    least = 1 if budget >= len(sizes) else 0
    low, high = 0.0, float((sizes / claims).max()) * 2
    for _ in range(100):
        middle = (low + high) / 2
        is_short = (claims * middle).clip(least, sizes).sum() < budget
        low, high = (middle, high) if is_short else (low, middle)
    shares: Floats = (claims * high).clip(least, sizes)
    return shares


def _rounded_at_random(shares: Floats, rng: np.random.Generator) -> Integers:
    """Each up or down, so that its mean is its share and the total stays."""
    whole = np.floor(shares)
    marks = np.floor((shares - whole).cumsum().round(6) + rng.random())
    counts: Integers = (whole + np.diff(marks, prepend=0)).astype(np.int64)
    return counts
