"""Runs' scores while some grades are still open, for measures that sum discounted gains."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qrelsmith.errors import InputError
from qrelsmith.measures import Measure
from qrelsmith.measures.gains import HIGHEST_EXPONENT
from qrelsmith.measures.lists import Integers
from qrelsmith.measures.ndcg import NDCG
from qrelsmith.measures.precision import PRECISION
from qrelsmith.stats.pairs import Floats

DEEPEST = 100


@dataclass(frozen=True, eq=False)
class Yardstick:
    """A measure on one scale. Levels are places on the scale, and one more for "no grade"."""

    gains: Floats
    discounts: Floats
    has_ideal: bool

    @classmethod
    def of(cls, measure: Measure, scale: Sequence[int]) -> "Yardstick":
        settings, cutoff = measure.settings, measure.cutoff or 0
        is_known = measure.definition in (NDCG, PRECISION) and not settings["judged_only"]
        if not (is_known and 0 < cutoff <= DEEPEST):
            raise InputError(
                f"disputes cannot be weighed by {measure.name}: choose nDCG or P with a cut-off "
                f"of at most {DEEPEST} and without judged_only, such as nDCG@10 or P(rel=2)@10"
            )
        if measure.definition is PRECISION:
            hits = np.array([*(grade >= settings["rel"] for grade in scale), 0], float)
            return cls(hits, np.full(cutoff, 1 / cutoff), has_ideal=False)
        gains = np.array([*(dict(settings["gains"]).get(g, g) for g in scale), 0], float)
        if settings["dcg"] == "exp-log2":
            if gains.max() > HIGHEST_EXPONENT:
                raise InputError(f"exponential gain needs grades of at most {HIGHEST_EXPONENT}")
            gains = np.exp2(gains) - 1
        # nDCG ignores the gains' unit, and in this one their squares cannot overflow.
        return cls(gains / (gains.max() or 1), 1 / np.log2(np.arange(cutoff) + 2), has_ideal=True)

    def unit(self, counts: Integers) -> Floats:
        """What a discounted gain of 1 adds to a topic's score, given its count of each level."""
        if not self.has_ideal:
            return np.ones(counts.shape[:-1])
        best_first = np.argsort(-self.gains)
        filled = np.minimum(counts[..., best_first].cumsum(axis=-1), len(self.discounts))
        reach = np.append(0, self.discounts.cumsum())[filled]
        ideal = np.diff(reach, axis=-1, prepend=0) @ self.gains[best_first]
        unit: Floats = np.divide(1, ideal, out=np.zeros_like(ideal), where=ideal > 0)
        return unit


@dataclass(frozen=True, eq=False)
class OpenGrades:
    """A pair is a topic and a document. Topics, pairs and runs are numbered from 0."""

    yardstick: Yardstick
    topic: Integers
    level: Integers
    """Each pair's level as things stand."""
    open: Integers
    """The pairs whose level may change, and in `chances` how likely each level is for them."""
    chances: Floats
    runs: int
    results: Integers
    """Rows of run, pair and rank, within the cut-off."""
    weights: Floats | None = None
    """Each result's, where a run has several lists for a topic. By default 1."""

    @cached_property
    def topics(self) -> int:
        return int(self.topic.max()) + 1

    @cached_property
    def scores(self) -> Floats:
        return self.scores_if(self.level)

    @cached_property
    def retrieved(self) -> tuple[Integers, Floats]:
        """The places in `open` of the pairs that some run lists, and each run's discount there."""
        place = np.full(len(self.level), -1)
        place[self.open] = np.arange(len(self.open))
        is_open = place[self.results[:, 1]] >= 0
        run, pair, _ = self.results[is_open].T
        places, rows = np.unique(place[pair], return_inverse=True)
        discounts = np.zeros((len(places), self.runs))
        np.add.at(discounts, (rows, run), self._discounts[is_open])
        return places, discounts

    @property
    def graded_results(self) -> Floats:
        """For each run, how many of its results have a grade."""
        run, pair, _ = self.results.T
        is_graded = self.level[pair] < len(self.yardstick.gains) - 1
        return np.bincount(run, is_graded * self._weights, self.runs).astype(np.float64)

    def scores_if(self, level: Integers) -> Floats:
        return self.yardstick.unit(self.counts(level)) @ self.sums(level) / self.topics

    def with_open_at(self, levels: Integers) -> Integers:
        level = self.level.copy()
        level[self.open] = levels
        return level

    def counts(self, level: Integers) -> Integers:
        """By topic and level."""
        width = len(self.yardstick.gains)
        cells = np.bincount(self.topic * width + level, minlength=self.topics * width)
        return cells.reshape(self.topics, width)

    def sums(self, level: Integers) -> Floats:
        """Discounted gains, by topic and run."""
        pair, cell, discount = self._entries
        gained = self.yardstick.gains[level[pair]] * discount
        sums = np.bincount(cell, gained, self.topics * self.runs).astype(np.float64)
        return sums.reshape(self.topics, self.runs)

    @cached_property
    def _entries(self) -> tuple[Integers, Integers, Floats]:
        run, pair, _ = self.results.T
        return pair, self.topic[pair] * self.runs + run, self._discounts

    @cached_property
    def _discounts(self) -> Floats:
        return self.yardstick.discounts[self.results[:, 2] - 1] * self._weights

    @property
    def _weights(self) -> Floats:
        return np.ones(len(self.results)) if self.weights is None else self.weights
