"""Runs' scores, with intervals, from a random sample of grades and perhaps a model's labels.

Regressions guess the missing grades. Their errors on the drawn pairs, each weighted by the pairs
that it stands for, then correct the scores, so a poor guess costs width and not truth. Only the
ideal list of nDCG, which no weighting can estimate without bias, rests on the regressions.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from qrelsmith.measures import Measure
from qrelsmith.measures.lists import Integers
from qrelsmith.measures.ndcg import NDCG
from qrelsmith.measures.precision import PRECISION
from qrelsmith.measures.rank_biased_precision import RANK_BIASED_PRECISION
from qrelsmith.selection.candidates import UNKNOWN, Candidates, Mask
from qrelsmith.selection.goal import LEVEL, Estimates, Goal
from qrelsmith.stats.pairs import Floats
from qrelsmith.stats.possible_grades import WORLDS, imagine, kinds_of
from qrelsmith.stats.possible_scores import PossibleScores, possible_scores
from qrelsmith.stats.sample_design import Design
from qrelsmith.stats.yardstick import DEEPEST, Yardstick

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SUMS = (NDCG, PRECISION, RANK_BIASED_PRECISION)
# Part of the ideal lists' error is the same in every sample, so their variance is added again.
_IDEAL_ALLOWANCE = 1


def why_no_interval(measure: Measure) -> str | None:
    """None for a measure whose estimates have intervals."""
    is_sum = measure.definition in _SUMS and not measure.settings["judged_only"]
    if is_sum and 0 < (measure.cutoff or 0) <= DEEPEST:
        return None
    return (
        f"a sample gives no interval for {measure.name}: choose nDCG, P or RBP with a cut-off of "
        f"at most {DEEPEST} and without judged_only, such as nDCG@10 or P(rel=2)@10"
    )


def estimate_from_sample(
    candidates: Candidates, sample: pl.DataFrame, goal: Goal, predicted: Integers | None = None
) -> Estimates:
    """Each run's score if every candidate were judged, as a mean over the candidates' topics.

    `predicted` is a model's grade for each candidate, or UNKNOWN. For a measure that
    `why_no_interval` objects to, the value is a plain forecast without them, and the ends are NaN.
    """
    from scipy.sparse import csr_array

    if not len(candidates.results):
        return Estimates(*np.zeros((3, candidates.runs)))
    if why_no_interval(goal.measure):
        from qrelsmith.selection.adaptive import estimate_scores

        value = estimate_scores(candidates, goal).value
        return Estimates(value, value * np.nan, value * np.nan)
    # The draw took its numbers from the bare seed.
    rng = np.random.default_rng([goal.seed, 1])
    design, (yardstick, level) = Design.of(candidates, sample), _levels(candidates, goal)
    run, pair, rank = candidates.results[candidates.results[:, 2] <= len(yardstick.discounts)].T
    counting, column = np.unique(pair, return_inverse=True)
    discounts = csr_array(
        (yardstick.discounts[rank - 1] / candidates.topics, (run, column)),
        (candidates.runs, len(counting)),
    )
    labels = np.full(len(level), UNKNOWN) if predicted is None else design.evened(predicted, rng)
    kinds = kinds_of(candidates, counting, discounts, labels, design.is_given)
    worlds = imagine(kinds, level, design.is_given, len(yardstick.gains), rng)
    drawn_level = np.where(design.drawn & ~design.is_given, level, UNKNOWN)[counting]
    possible = possible_scores(worlds, kinds, discounts, yardstick, drawn_level)
    return _corrected(possible, discounts, design.stands_for[counting], level[counting] == UNKNOWN)


def _corrected(
    possible: PossibleScores, discounts: "csr_array", stands_for: Floats, is_ungraded: Mask
) -> Estimates:
    from scipy.special import ndtri

    weights, squares = np.nan_to_num(stands_for), discounts.power(2)
    errors = weights * possible.errors
    value = possible.scores.mean(axis=1) + discounts @ errors
    # The errors seen may be small by luck, and those expected by a fault of the regressions.
    seen, expected = squares @ errors**2, squares @ (weights * is_ungraded * possible.variances)
    variance = np.maximum(seen, expected) + possible.scores.var(axis=1, ddof=1) * (1 + 1 / WORLDS)
    variance += _IDEAL_ALLOWANCE * possible.variance_of_ideal
    reach = ndtri((1 + LEVEL) / 2) * np.sqrt(variance)
    # No draw speaks for these, so they may have any grade.
    unreached = is_ungraded & np.isnan(stands_for)
    low = value - reach - discounts @ (unreached * possible.means)
    high = value + reach + discounts @ (unreached * (possible.highest - possible.means))
    return Estimates(value.clip(0, 1), low.clip(0, 1), high.clip(0, 1))


def _levels(candidates: Candidates, goal: Goal) -> tuple[Yardstick, Integers]:
    """The measure with only its distinct gains, rising, and each pair's place among them."""
    scale = np.union1d(goal.scale, candidates.grades)
    scale = scale[scale >= 0]
    yardstick = Yardstick.for_holes(goal.measure, scale.tolist())
    gains, places = np.unique(yardstick.gains[:-1], return_inverse=True)
    level = places[np.searchsorted(scale, candidates.grades)]
    return replace(yardstick, gains=gains), np.where(candidates.grades == UNKNOWN, UNKNOWN, level)
