"""What hangs on each open grade, and the batches in which to settle them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from statistics import median_low

import numpy as np

from qrelsmith.chunks import roll_up
from qrelsmith.measures.lists import Integers
from qrelsmith.stats.open_grades import OpenGrades
from qrelsmith.stats.pairs import Floats

BATCH = 20
_BATCH_GROWTH = 0.1
_BATCH_SPAN = 4
_NOTHING = 1e-7
_ROLL_UP_DRAWS = 200
# How a guess is shared among the votes, the grades that they span, and the whole scale.
_GUESS = (0.5, 0.3, 0.2)
_GUESS_IN_RULINGS = 5


def ruling_chances(
    votes: Sequence[Sequence[int]], ruled: Iterable[tuple[Sequence[int], int]], *, levels: int
) -> Floats:
    """For each dispute's votes, the chance of each level, with a last column of 0 for "no grade".

    A guess from the votes gives way to the rulings made on like votes: those with the same lowest,
    middle and highest level.
    """
    precedents: dict[tuple[int, ...], Counter[int]] = defaultdict(Counter)
    for cast, level in ruled:
        precedents[_outline(cast)][level] += 1

    @cache
    def chances(cast: tuple[int, ...]) -> Floats:
        likely = cast or range(levels)
        parts = (likely, range(min(likely), max(likely) + 1), range(levels))
        shares = [np.bincount(part, minlength=levels + 1) / len(part) for part in parts]
        weights: Floats = _GUESS_IN_RULINGS * np.dot(_GUESS, shares)
        for level, count in precedents[_outline(cast)].items():
            weights[level] += count
        return weights / float(weights.sum())

    return np.array([chances(tuple(sorted(cast))) for cast in votes]).reshape(-1, levels + 1)


def rolled_up_chances(settled: list[int], disputed: Sequence[Floats], rule: str) -> Floats:
    """A document's chances, from its settled chunks' levels and its disputed chunks' chances.

    With several in dispute they are drawn. Every level within reach keeps some chance.
    """
    if not settled and len(disputed) == 1:
        return disputed[0]
    width = len(disputed[0])
    # A roll-up never falls when a grade rises, so these hold its lowest and its highest.
    outcomes = [[level] * len(disputed) for level in range(width - 1)]
    weights = disputed[0][:-1]
    if len(disputed) > 1:
        generator = np.random.default_rng(0)
        drawn = [generator.choice(width, _ROLL_UP_DRAWS, p=each) for each in disputed]
        outcomes += np.transpose(drawn).tolist()
        weights = np.full(len(outcomes), 1 / len(outcomes))
    levels = [roll_up([*settled, *outcome], rule) for outcome in outcomes]
    return np.bincount(levels, weights, width).astype(np.float64)


def stakes(grades: OpenGrades) -> Floats:
    """How far each open pair's ruling is expected to move the gap between two runs.

    It is the root mean square over plausible levels and pairs of runs.
    A new level changes the gain of the runs that list the pair, and through the ideal list the
    score of all: `by_discount` times a run's discount, plus `by_sum` times its sum for the topic.
    """
    yardstick, runs = grades.yardstick, grades.runs
    # With this matrix, x @ gaps @ x is the mean of (x[a] - x[b]) squared.
    gaps = (runs * np.eye(runs) - 1) * 2 / max(runs * (runs - 1), 1)
    topic, level = grades.topic[grades.open], grades.level[grades.open]
    sums, counts = grades.sums(grades.level), grades.counts(grades.level)[topic]
    places, discounts = grades.retrieved
    own, mixed, spread = np.zeros(len(topic)), np.zeros(len(topic)), discounts @ gaps
    own[places] = (spread * discounts).sum(axis=1)
    mixed[places] = (spread * sums[topic[places]]).sum(axis=1)
    shared = (sums @ gaps * sums).sum(axis=1)[topic]
    one, present = np.eye(len(yardstick.gains), dtype=np.int64), yardstick.unit(counts)
    expected = np.zeros(len(topic))
    for ruled, chance in enumerate(grades.chances.T):
        unit = yardstick.unit(counts - one[level] + one[ruled])
        by_discount = (yardstick.gains[ruled] - yardstick.gains[level]) * unit
        by_sum = unit - present
        moved = by_discount**2 * own + 2 * by_discount * by_sum * mixed + by_sum**2 * shared
        expected += chance * moved
    # What is left where terms cancel is rounding.
    found: Floats = np.sqrt(np.where(expected > _NOTHING**2, expected, 0)) / grades.topics
    return found


def batch_size(before: int) -> int:
    return max(BATCH, int(before * _BATCH_GROWTH))


def in_batches(stake: Floats) -> Integers:
    """Each one's batch, from 1 for the highest stakes. Where nothing is at stake it is 0.

    A batch has 20, or a tenth of all before it. It ends early where stakes have fallen to a quarter
    of its first, and never between equal stakes.
    """
    order = np.argsort(-stake, kind="stable")[: np.count_nonzero(stake)]
    falling = -stake[order]
    batch, start, number = np.zeros(len(stake), np.int64), 0, 1
    while start < len(order):
        last = min(start + batch_size(start), len(order)) - 1
        least = min(falling[last] * (1 - 1e-9), falling[start] / _BATCH_SPAN)
        end = int(np.searchsorted(falling, least, side="right"))
        batch[order[start:end]] = number
        start, number = end, number + 1
    return batch


def _outline(votes: Sequence[int]) -> tuple[int, ...]:
    return (min(votes), median_low(votes), max(votes)) if votes else ()
