"""Ranked lists as measures see them: flat arrays of just the judged results, for all topics.

An unjudged result adds nothing to any sum, so work and memory follow the judgments, however
long the lists are.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qrelsmith.ranking import count_within

Scores = NDArray[np.float64]
Integers = NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class GradedLists:
    """One list for each topic. Entries are in order of topic and then rank."""

    topic: Integers
    """Each entry's topic, as a position in `lengths`."""
    rank: Integers
    grade: NDArray[Any]
    """Whole numbers, unless a measure has put gains in their place."""
    lengths: Integers
    """The length of each topic's whole list, unjudged results included."""
    stratum: Integers | None = None
    """Under sampled qrels, each entry's."""

    @cached_property
    def judged(self) -> "GradedLists":
        """Without the entries of negative grade."""
        return self.at_least(0)

    def top(self, cutoff: int | None) -> "GradedLists":
        if cutoff is None:
            return self
        return self._keep(self.rank <= cutoff, np.minimum(self.lengths, cutoff))

    def at_least(self, grade: float) -> "GradedLists":
        return self._keep(self.grade >= grade, self.lengths)

    def closed_up(self) -> "GradedLists":
        """The lists with their unjudged results taken out."""
        counts = self.count()
        return GradedLists(self.topic, count_within(counts), self.grade, counts)

    def strata_at(self, rows: Integers) -> Integers | None:
        return None if self.stratum is None else self.stratum[rows]

    def count(self) -> Integers:
        return np.bincount(self.topic, minlength=len(self.lengths))

    def total(self, values: NDArray[np.floating] | NDArray[np.bool_]) -> Scores:
        """Each topic's sum, given one value for each entry."""
        return np.bincount(self.topic, values, len(self.lengths)).astype(np.float64)

    def greatest(self, values: NDArray[np.number]) -> Scores:
        """Each topic's highest value, or 0 if it has none above that."""
        greatest = np.zeros(len(self.lengths))
        np.maximum.at(greatest, self.topic, values.astype(np.float64))
        return greatest

    def so_far(self) -> Integers:
        """For each entry, how many its list has had, itself included."""
        return count_within(self.count())

    def accumulate(self, operation: np.ufunc, values: Scores) -> Scores:
        """For each entry, the sum or product of its list's values so far, its own included."""
        # Each pass doubles the reach. One running total for all lists would be quicker, but then
        # a topic's last digits would depend on the topics before it.
        result, place, reach = values.astype(np.float64), self.so_far(), 1
        while len(later := np.flatnonzero(place > reach)):
            result[later] = operation(result[later], result[later - reach])
            reach *= 2
        return result

    def _keep(self, mask: NDArray[np.bool_], lengths: Integers) -> "GradedLists":
        # Finding the rows once is quicker than applying the mask three times.
        rows = np.flatnonzero(mask)
        strata = self.strata_at(rows)
        return GradedLists(self.topic[rows], self.rank[rows], self.grade[rows], lengths, strata)


def ratio(numerator: Scores | Integers, denominator: Scores | Integers) -> Scores:
    """Division in which a zero denominator gives 0."""
    zeros = np.zeros(len(numerator))
    np.divide(numerator, denominator, out=zeros, where=denominator != 0)
    return zeros
