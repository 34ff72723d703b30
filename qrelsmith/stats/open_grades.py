"""Runs' scores while some grades are still open."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qrelsmith.measures.lists import Integers
from qrelsmith.stats.pairs import Floats
from qrelsmith.stats.yardstick import Form, Yardstick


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
    """Each result's, where a run has several lists for a topic, as only a plain sum allows."""

    @cached_property
    def topics(self) -> int:
        return int(self.topic.max()) + 1

    @cached_property
    def scores(self) -> Floats:
        return self.scores_if(self.level)

    @cached_property
    def retrieved(self) -> tuple[Integers, Floats]:
        return self.retrieved_if(self.level)

    def retrieved_if(self, level: Integers) -> tuple[Integers, Floats]:
        """The places in `open` of the pairs that some run lists, and each run's discount there.

        A discount is what a gain of 1 adds to the run's sum, with the other pairs at these levels.
        """
        place = np.full(len(self.level), -1)
        place[self.open] = np.arange(len(self.open))
        is_open = place[self.results[:, 1]] >= 0
        run, pair, _ = self.results[is_open].T
        places, rows = np.unique(place[pair], return_inverse=True)
        discounts = np.zeros((len(places), self.runs))
        np.add.at(discounts, (rows, run), self._discounts_if(level)[is_open])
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
        if self.yardstick.form is not Form.SUM:
            return self.yardstick.total(self._gains_by_rank(level))
        pair, cell, discount = self._entries
        gained = self.yardstick.gains[level[pair]] * discount
        sums = np.bincount(cell, gained, self.topics * self.runs).astype(np.float64)
        return sums.reshape(self.topics, self.runs)

    @cached_property
    def lists(self) -> Integers:
        """The pair by topic, run and rank, or -1 for none."""
        run, pair, rank = self.results.T
        lists = np.full((self.topics, self.runs, len(self.yardstick.discounts)), -1)
        lists[self.topic[pair], run, rank - 1] = pair
        return lists

    def _gains_by_rank(self, level: Integers) -> Floats:
        gains: Floats = np.append(self.yardstick.gains[level], 0)[self.lists]
        return gains

    def _discounts_if(self, level: Integers) -> Floats:
        if self.yardstick.form is Form.SUM:
            return self._discounts
        run, pair, rank = self.results.T
        slopes = self.yardstick.slopes(self._gains_by_rank(level))
        discounts: Floats = slopes[self.topic[pair], run, rank - 1]
        return discounts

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
