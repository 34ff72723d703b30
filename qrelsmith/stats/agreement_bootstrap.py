"""A bootstrap over items that draws from their counts, so that a million cost what ten do."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from itertools import combinations_with_replacement

import numpy as np

from qrelsmith.stats.kappa import Confusion
from qrelsmith.stats.pairs import Floats

Patterns = Mapping[tuple[int, ...], int]
Interval = list[float] | None

SEED, DRAWS = 0, 1000
FEWEST_ITEMS = 5
# A draw's work grows with the fourth power of this.
MOST_GRADES = 16
# Without them, ten items that all agree would give the interval from 1 to 1.
_IMAGINED_ITEMS = 2
_MOST_PATTERNS = 3000


class Resamples:
    """Tables of grade by grade. The first is what was observed, and the others are drawn.

    `confusion` says which way round the pairs of labels are, which only Cohen's kappa asks.
    """

    def __init__(
        self,
        patterns: Patterns,
        grades: Sequence[int],
        confusion: Confusion | None = None,
        *,
        draws: int = DRAWS,
    ) -> None:
        self.grades = np.array(grades, dtype=np.float64)
        ordered = sorted(patterns)
        counts = by_grade(ordered, grades)
        items = np.array([patterns[each] for each in ordered], dtype=np.float64)
        self.items, self._narrowing = int(items.sum()), 1.0
        both_ways = _pairs(counts, items)
        self._unturned = (both_ways / 2 if confusion is None else table_of(confusion, grades))[None]
        self.coincidences = _pairs(counts, items / (counts.sum(axis=1) - 1))[None]
        self._generator = np.random.default_rng(SEED)
        if draws and self.items >= FEWEST_ITEMS and len(grades) <= MOST_GRADES:
            self._draw(counts, items, draws)

    @cached_property
    def pairs(self) -> Floats:
        """Each drawn pair is turned round as often as the observed ones are, for kappa."""
        pairs, (low, high) = self._unturned.copy(), np.triu_indices(len(self.grades), 1)
        seen, split = pairs[0] + 0.01, (2 * pairs[1:, low, high]).round().astype(np.int64)
        pairs[1:, low, high] = self._generator.binomial(split, (seen / (seen + seen.T))[low, high])
        pairs[1:, high, low] = split - pairs[1:, low, high]
        return pairs

    def estimate(self, values: Floats) -> float | None:
        return float(values[0]) if np.isfinite(values[0]) else None

    def interval(self, values: Floats) -> Interval:
        """The middle 95% of the draws, stretched if need be to hold the estimate."""
        drawn = np.sort(values[1:][np.isfinite(values[1:])])
        if not np.isfinite(values[0]) or len(drawn) <= len(values) / 2:
            return None
        ends = drawn[[len(drawn) // 40, -1 - len(drawn) // 40]]
        if self._narrowing < 1:
            ends = values[0] + (ends - drawn.mean()) * self._narrowing
        return [float(min(ends[0], values[0])), float(min(max(ends[1], values[0]), 1))]

    def statistic(self, name: str) -> Floats:
        """For each table, a statistic by its key in the report. NaN where it is undefined."""
        gaps = np.abs(self.grades[:, None] - self.grades)
        statistics: dict[str, Callable[[], Floats]] = {
            "percent": lambda: share_equal(self._unturned),
            "cohen_kappa": lambda: kappa(self.pairs),
            "weighted_kappa": lambda: kappa(self.pairs, gaps**2),
            "linear_kappa": lambda: kappa(self.pairs, gaps),
            "fleiss_kappa": lambda: kappa(self.coincidences),
            "nominal": lambda: self._alpha(np.sign(gaps)),
            "interval": lambda: self._alpha(gaps**2),
            "ordinal": lambda: self._alpha(self._rank_gaps() ** 2),
        }
        return statistics[name]()

    def _alpha(self, distances: Floats) -> Floats:
        labels = np.maximum(np.einsum("tij->t", self.coincidences), 1)
        alpha: Floats = 1 - (1 - kappa(self.coincidences, distances)) * (labels - 1) / labels
        return alpha

    def _rank_gaps(self) -> Floats:
        used = np.einsum("tij->ti", self.coincidences)
        ranks = used.cumsum(axis=1) - used / 2
        gaps: Floats = ranks[:, :, None] - ranks[:, None, :]
        return gaps

    def _draw(self, counts: Floats, items: Floats, draws: int) -> None:
        generator, size, total = self._generator, len(self.grades), self.items
        if len(items) > _MOST_PATTERNS:
            # A sample of the items varies more than all of them, by a known factor.
            items = generator.multinomial(_MOST_PATTERNS, items / total).astype(np.float64)
            counts, items = counts[items > 0], items[items > 0]
            self._narrowing, total = math.sqrt(_MOST_PATTERNS / total), _MOST_PATTERNS
        imagined, shares = _imagined(size)
        counts, items = np.vstack([counts, imagined]), np.concatenate([items, shares])
        weights = generator.multinomial(total, items / items.sum(), size=draws).astype(np.float64)
        each = counts[:, :, None] * (counts[:, None, :] - np.eye(size))
        both_ways = np.tensordot(weights, each, 1)
        coincidences = np.tensordot(weights / (counts.sum(axis=1) - 1), each, 1)
        self.coincidences = np.concatenate([self.coincidences, coincidences])
        self._unturned = np.concatenate([self._unturned, both_ways / 2])


def share_equal(tables: Floats) -> Floats:
    return _ratio(np.einsum("tii->t", tables), np.einsum("tij->t", tables))


def kappa(tables: Floats, distances: Floats | None = None) -> Floats:
    """Cohen's for each table, which is Scott's pi or Fleiss' kappa for a symmetric one."""
    distances = 1 - np.eye(tables.shape[1]) if distances is None else distances
    # Along such short axes, einsum is several times quicker than sum.
    rows, columns = np.einsum("tij->ti", tables), np.einsum("tij->tj", tables)
    observed = np.einsum("...ij,...ij", tables, distances) * np.einsum("ti->t", rows)
    return 1 - _ratio(observed, np.einsum("...i,...j,...ij", rows, columns, distances))


def by_grade(patterns: Sequence[tuple[int, ...]], grades: Sequence[int]) -> Floats:
    """How often each pattern has each grade."""
    counts = np.zeros((len(patterns), len(grades)))
    rows = np.repeat(np.arange(len(patterns)), [len(each) for each in patterns])
    given = [grade for each in patterns for grade in each]
    np.add.at(counts, (rows, np.searchsorted(grades, given)), 1)
    return counts


def table_of(confusion: Confusion, grades: Sequence[int]) -> Floats:
    places, table = {g: n for n, g in enumerate(grades)}, np.zeros((len(grades), len(grades)))
    for (first, second), items in confusion.items():
        table[places[first], places[second]] = items
    return table


def patterns_of(confusion: Confusion) -> Patterns:
    patterns: Counter[tuple[int, ...]] = Counter()
    for grades, items in confusion.items():
        patterns[tuple(sorted(grades))] += items
    return patterns


@cache
def _imagined(grades: int) -> tuple[Floats, Floats]:
    """Every pattern of two labels, and how many imagined items have it."""
    counts = by_grade(list(combinations_with_replacement(range(grades), 2)), range(grades))
    agrees = counts.max(axis=1) == 2
    # Half of them agree, so that they pull towards neither end.
    return counts, np.where(agrees, 1 / grades, 1 / max((~agrees).sum(), 1)) * _IMAGINED_ITEMS / 2


def _pairs(counts: Floats, weights: Floats) -> Floats:
    """Every two labels of an item, both ways round."""
    pairs: Floats = (counts.T * weights) @ counts
    np.fill_diagonal(pairs, weights @ (counts * (counts - 1)))
    return pairs


def _ratio(above: Floats, below: Floats) -> Floats:
    ratio: Floats = np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0)
    return ratio
