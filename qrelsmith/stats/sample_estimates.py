"""Runs' scores, with intervals, from a random sample of grades and perhaps a model's labels.

A regression guesses the missing grades. Its errors on the drawn pairs, each weighted by the pairs
that it stands for, then correct the scores, so a poor guess costs width and not truth. Only the
ideal list of nDCG, which no weighting can estimate without bias, rests on the regression.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from qrelsmith.errors import InputError
from qrelsmith.measures import Measure
from qrelsmith.measures.lists import Integers
from qrelsmith.measures.ndcg import NDCG
from qrelsmith.measures.precision import PRECISION
from qrelsmith.selection.candidates import UNKNOWN, Candidates
from qrelsmith.selection.goal import LEVEL, Estimates, Goal
from qrelsmith.stats.open_grades import DEEPEST, Yardstick
from qrelsmith.stats.pairs import Floats
from qrelsmith.stats.possible_grades import WORLDS, Kinds, imagine, kinds_of
from qrelsmith.stats.sample_design import Design

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def why_no_interval(measure: Measure) -> str | None:
    """None for a measure whose estimates have intervals."""
    is_sum = measure.definition in (NDCG, PRECISION) and not measure.settings["judged_only"]
    if is_sum and 0 < (measure.cutoff or 0) <= DEEPEST:
        return None
    return (
        f"a sample gives no interval for {measure.name}: choose nDCG or P with a cut-off of at "
        f"most {DEEPEST} and without judged_only, such as nDCG@10 or P(rel=2)@10"
    )


def estimate_from_sample(
    candidates: Candidates, sample: pl.DataFrame, goal: Goal, predicted: Integers | None = None
) -> Estimates:
    """Each run's score if every candidate were judged, as a mean over the candidates' topics.

    `predicted` is a model's grade for each candidate, or UNKNOWN. The ends are NaN for a measure
    that `why_no_interval` objects to.
    """
    from scipy.sparse import csr_array
    from scipy.special import ndtri

    if why_no_interval(goal.measure):
        from qrelsmith.selection.adaptive import estimate_scores

        value = estimate_scores(candidates, goal).value
        return Estimates(value, value * np.nan, value * np.nan)
    if not len(candidates.results):
        return Estimates(*np.zeros((3, candidates.runs)))
    rng = np.random.default_rng([goal.seed, 1])
    design, (yardstick, level) = Design.of(candidates, sample), _levels(candidates, goal)
    run, pair, rank = candidates.results[candidates.results[:, 2] <= len(yardstick.discounts)].T
    discounts = csr_array(
        (yardstick.discounts[rank - 1] / candidates.topics, (run, pair)),
        (candidates.runs, len(level)),
    )
    kinds = kinds_of(candidates, discounts, _labels(predicted, design, goal, rng))
    counting = np.unique(pair)
    discounts, stands_for = discounts[:, counting], design.stands_for[counting]
    guess = _guess(kinds, level, counting, discounts, yardstick, rng)

    is_ungraded, weight = level[counting] == UNKNOWN, np.nan_to_num(stands_for)
    errors = weight * (design.drawn[counting] & ~is_ungraded) * guess.errors
    value = guess.scores.mean(axis=1) + discounts @ errors
    squares = discounts.power(2)
    # The errors seen may be small by luck, and those expected by a fault of the regression.
    seen, expected = squares @ errors**2, squares @ (weight * is_ungraded * guess.variances)
    variance = guess.scores.var(axis=1, ddof=1) * (1 + 1 / WORLDS) + np.maximum(seen, expected)
    reach = ndtri((1 + LEVEL) / 2) * np.sqrt(variance)
    # No draw speaks for these, so they may have any grade.
    unreached = is_ungraded & np.isnan(stands_for)
    low = value - reach - discounts @ (unreached * guess.means)
    high = value + reach + discounts @ (unreached * (guess.highest - guess.means))
    return Estimates(value.clip(0, 1), low.clip(0, 1), high.clip(0, 1))


@dataclass(frozen=True, eq=False)
class _Guess:
    """A pair's worth is its gain over its topic's ideal. All but `scores` are by pair."""

    scores: Floats
    """By run and world."""
    errors: Floats
    """A graded pair's worth, less what would be expected if its grade were not known."""
    means: Floats
    variances: Floats
    highest: Floats


def _guess(
    kinds: Kinds,
    level: Integers,
    counting: Integers,
    discounts: "csr_array",
    yardstick: Yardstick,
    rng: np.random.Generator,
) -> _Guess:
    from scipy.sparse import csr_array

    gains, kind = yardstick.gains, kinds.of_pair[counting]
    topic, size = kinds.topic[kind], len(kinds.topic)
    by_topic = csr_array((np.ones(size, np.int64), (kinds.topic, np.arange(size))))
    graded = np.flatnonzero(level[counting] != UNKNOWN)
    given, one = level[counting[graded]], np.eye(len(gains), dtype=np.int64)
    cells, cell = np.unique(topic[graded] * len(gains) + given, return_inverse=True)
    scores, sums, left_out = [], np.zeros((3, len(kind))), np.zeros((2, len(graded)))
    for worlds in imagine(kinds, level, len(gains), rng):
        counts = np.stack([by_topic @ each for each in worlds.counts], axis=-1)
        unit = yardstick.unit(counts)[topic]
        worth = np.tensordot(gains, worlds.counts, 1)[kind] * unit
        scores.append(discounts @ worth)
        best = yardstick.unit(counts + one[-1])[topic] * gains[-1]
        sums += [worth.sum(axis=1), (worth**2).sum(axis=1), best.sum(axis=1)]
        # Weighting each world against a grade's likelihood undoes what was learnt from it.
        chances = worlds.chances[:, kind[graded]]
        weights = 1 / (chances[given, np.arange(len(graded))] + 1e-12)
        others = counts[cells // len(gains)] - one[cells % len(gains), None]
        expected = sum(
            chances[each] * gain * yardstick.unit(others + one[each])[cell]
            for each, gain in enumerate(gains)
        )
        left_out += [(weights * expected).sum(axis=1), weights.sum(axis=1)]
    means, squares, highest = sums / WORLDS
    errors = np.zeros(len(kind))
    errors[graded] = means[graded] - left_out[0] / left_out[1]
    return _Guess(np.hstack(scores), errors, means, (squares - means**2).clip(0), highest)


def _levels(candidates: Candidates, goal: Goal) -> tuple[Yardstick, Integers]:
    """The measure's distinct gains, rising, and each pair's place among them."""
    scale = np.union1d(goal.scale, candidates.grades)
    scale = scale[scale >= 0]
    full = Yardstick.of(goal.measure, scale.tolist())
    gains, places = np.unique(full.gains[:-1], return_inverse=True)
    level = places[np.searchsorted(scale, candidates.grades)]
    return (
        Yardstick(gains, full.discounts, full.has_ideal),
        np.where(candidates.grades == UNKNOWN, UNKNOWN, level),
    )


def _labels(
    predicted: Integers | None, design: Design, goal: Goal, rng: np.random.Generator
) -> Floats:
    """A model's grades from 0 to 1, and NaN where it gave none."""
    if predicted is None:
        return np.full(len(design.drawn), np.nan)
    if len(predicted) != len(design.drawn):
        raise InputError("the model's grades must be one for each candidate")
    has_label, stratum = predicted >= 0, design.stratum
    # If the model was asked mainly about the drawn pairs, they would not be like the rest.
    drawn, rest = (
        (np.bincount(stratum, has_label & part) + 1e-9) / (np.bincount(stratum, part) + 1e-9)
        for part in (design.drawn, ~design.drawn)
    )
    has_label &= ~design.drawn | (rng.random(len(stratum)) < (rest / drawn)[stratum])
    return np.where(has_label, predicted / max(*goal.scale, 1), np.nan)
