"""Runs' scores in each world of possible grades, and how far the regressions miss a known grade.

A pair's worth is its gain over its topic's ideal, so that a score is a discounted sum of worths.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from qrelsmith.measures.lists import Integers
from qrelsmith.stats.pairs import Floats
from qrelsmith.stats.possible_grades import WORLDS, Kinds, Worlds
from qrelsmith.stats.yardstick import Yardstick

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class PossibleScores:
    scores: Floats
    """By run and world."""
    variance_of_ideal: Floats
    """By run, that of its score if nothing but the ideal lists were in doubt."""
    means: Floats
    """Of the worth of each pair that counts for a run, as are the rest."""
    variances: Floats
    highest: Floats
    errors: Floats
    """A drawn pair's worth, less what would be expected if its grade were not known."""


def possible_scores(
    all_worlds: Iterable[Worlds],
    kinds: Kinds,
    discounts: "csr_array",
    yardstick: Yardstick,
    drawn_level: Integers,
) -> PossibleScores:
    """The columns of `discounts` and `drawn_level` are the pairs that count, the first kinds."""
    from scipy.sparse import csr_array

    gains, size = yardstick.gains, len(drawn_level)
    topic, drawn = kinds.topic[:size], np.flatnonzero(drawn_level >= 0)
    by_topic = csr_array((np.ones_like(kinds.topic), (kinds.topic, np.arange(len(kinds.topic)))))
    given, one = drawn_level[drawn], np.eye(len(gains), dtype=np.int64)
    cells, cell = np.unique(topic[drawn] * len(gains) + given, return_inverse=True)
    scores, units, sums, left_out = [], [], np.zeros((3, size)), np.zeros((2, len(drawn)))
    for worlds in all_worlds:
        counts = np.stack([by_topic @ each for each in worlds.counts], axis=-1)
        units.append(yardstick.unit(counts))
        worth = np.einsum("l,lpw->pw", gains, worlds.counts[:, :size]) * units[-1][topic]
        scores.append(discounts @ worth)
        best = gains[-1] * yardstick.unit(counts + one[-1]).sum(axis=1)[topic]
        sums += [worth.sum(axis=1), (worth**2).sum(axis=1), best]
        # Weighting each world against a grade's likelihood undoes what was learnt from it.
        chances = worlds.chances[:, drawn]
        weights = 1 / (chances[given, np.arange(len(drawn))] + 1e-12)
        others = counts[cells // len(gains)] - one[cells % len(gains), None]
        expected = sum(
            chances[level] * gain * yardstick.unit(others + one[level])[cell]
            for level, gain in enumerate(gains)
        )
        left_out += [(weights * expected).sum(axis=1), weights.sum(axis=1)]
    means, squares, highest = sums / WORLDS
    errors = np.zeros(size)
    errors[drawn] = means[drawn] - left_out[0] / left_out[1]
    topic_scores = discounts @ (by_topic[:, :size] * means).T
    of_ideal = (topic_scores @ _over_usual(np.hstack(units))).var(axis=1)
    variances = (squares - means**2).clip(0)
    return PossibleScores(np.hstack(scores), of_ideal, means, variances, highest, errors)


def _over_usual(units: Floats) -> Floats:
    """By topic and world. Where a topic has nothing relevant, it has no ideal to be wrong about."""
    usual = units.sum(axis=1, keepdims=True) / (units > 0).sum(axis=1, keepdims=True).clip(1)
    ratios: Floats = np.divide(units, usual, out=np.ones_like(units), where=units > 0)
    return ratios
