"""How far pairs that have no grade yet can move one run's lead over another.

`outlook.bounds_of` bounds all pairs of runs at once, and loosely. For a single pair there is time
to find the ends themselves. Only for AP and ERR may an end be out of reach.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from qrelsmith.measures.lists import Integers
from qrelsmith.ranking import count_within
from qrelsmith.stats.open_grades import OpenGrades
from qrelsmith.stats.pairs import DECIMALS, Floats
from qrelsmith.stats.yardstick import Form

_HALVINGS = 48
_SHARED_TRIED = 6


@dataclass(frozen=True, eq=False)
class OpenLead:
    """By topic: a run's score less its rival's, as it stands and at either end."""

    now: Floats
    least: Floats
    most: Floats

    @property
    def difference(self) -> float:
        return _mean(self.now)

    @property
    def ends(self) -> tuple[float, float]:
        """Of the mean. Topics share no grade, so all can be at their ends together."""
        return _mean(self.least), _mean(self.most)

    @property
    def room(self) -> Floats:
        return (self.most - self.least).round(DECIMALS)

    @property
    def sign(self) -> int | None:
        """1, 0 or -1: ahead, level or behind, whatever the grades. None while they decide it."""
        low, high = np.sign(self.ends)
        return int(low) if low == high else None


def open_lead(grades: OpenGrades, run: int, rival: int) -> OpenLead:
    """Each open pair has no grade now, and may stay so or take any level that has a chance."""
    sums = grades.sums(grades.level)
    now = (sums[:, run] - sums[:, rival]) * grades.yardstick.unit(grades.counts(grades.level))
    least, most = _least(grades, run, rival), -_least(grades, rival, run)
    return OpenLead(now, np.minimum(least, now), np.maximum(most, now))


def _mean(values: Floats) -> float:
    return round(float(values.mean()), DECIMALS) + 0.0  # Never -0.0.


def _least(grades: OpenGrades, run: int, rival: int) -> Floats:
    yardstick, sums = grades.yardstick, grades.sums(grades.level)
    start: Floats = sums[:, run] - sums[:, rival]
    within_reach = np.where(grades.chances.any(axis=0), yardstick.gains, 0)
    top = float(within_reach.max())
    if not top:
        return start * yardstick.unit(grades.counts(grades.level))
    if yardstick.form is Form.CASCADE and top < 1:
        return _least_by_trial(grades, run, rival, top)

    places, discounts = grades.retrieved
    steps, against = np.zeros(len(grades.open)), discounts
    if yardstick.form is Form.PRECISIONS:
        # A hit is worth the most among other hits.
        _, against = grades.retrieved_if(
            grades.with_open_at(np.full(len(steps), within_reach.argmax()))
        )
    steps[places] = discounts[:, run] - against[:, rival]
    moves = _worst_moves(grades, steps)
    if yardstick.form is Form.CASCADE:
        # The rival's first hit does all the harm, and a further one can only help the run.
        moves = moves[:, :2]
    elif yardstick.form is Form.PRECISIONS:
        moves = np.maximum(moves, (_least_by_trial(grades, run, rival, top) - start)[:, None])
    if not yardstick.has_ideal:
        least: Floats = start + top * moves.min(axis=1)
        return least
    return _least_ratio(grades, start, moves, within_reach)


def _worst_moves(grades: OpenGrades, steps: Floats) -> Floats:
    """By topic and number: the lowest sum of that many of its open pairs' steps."""
    topic = grades.topic[grades.open]
    order, sizes = np.lexsort((steps, topic)), np.bincount(topic, minlength=grades.topics)
    moves = np.full((grades.topics, sizes.max() + 1), np.inf)
    moves[:, 0] = 0
    moves[topic[order], count_within(sizes)] = steps[order]
    return moves.cumsum(axis=1)


def _least_ratio(grades: OpenGrades, start: Floats, moves: Floats, within_reach: Floats) -> Floats:
    """The least of lead / ideal is the greatest r for which lead - r * ideal is never negative.

    Gains are cut into layers. In each, both terms depend only on how many open pairs reach it, and
    that number can only grow from one layer down to the next.
    """
    gains, ideal = grades.yardstick.gains, grades.yardstick.ideal
    counts = grades.counts(grades.level)
    heights, numbers = np.unique(gains)[::-1], np.arange(moves.shape[1])
    reaches = [ideal(counts[:, gains >= each].sum(axis=1)[:, None] + numbers) for each in heights]
    low, high = np.full(grades.topics, -1.0), np.ones(grades.topics)
    for _ in range(_HALVINGS):
        ratio = (low + high) / 2
        worst = np.where(numbers, np.inf, start[:, None])
        for height, thickness, reach in zip(heights, -np.diff(heights), reaches, strict=False):
            if height in within_reach:
                worst = np.minimum.accumulate(worst, axis=1)
            worst += thickness * (moves - ratio[:, None] * reach)
        holds = worst.min(axis=1) >= 0
        low, high = np.where(holds, ratio, low), np.where(holds, high, ratio)
    # A topic may be left with nothing relevant, and then both runs score 0.
    return np.where(grades.yardstick.unit(counts) > 0, low, np.minimum(low, 0))


def _least_by_trial(grades: OpenGrades, run: int, rival: int, top: float) -> Floats:
    """Of the sums. An open pair gains nothing in the run's list, and the most in the rival's.

    The first few that both list are instead tried at either end, in both lists alike.
    """
    lists: Integers = grades.lists[:, [run, rival]]
    own, other = lists[:, 0], lists[:, 1]
    gains = np.append(grades.yardstick.gains[grades.level], 0)[lists]
    is_open = np.isin(other, grades.open)
    gains[:, 1][is_open] = top
    is_shared = is_open & np.isin(other, own)
    turns = np.zeros(len(grades.level) + 1, np.int64)
    turns[other[is_shared]] = is_shared.cumsum(axis=1)[is_shared]
    tried, turn = min(turns.max(), _SHARED_TRIED), turns[lists]
    is_tried = (turn > 0) & (turn <= tried)
    least = np.full(grades.topics, np.inf)
    for ends in product((0, top), repeat=tried):
        gains[is_tried] = np.take(ends, turn[is_tried] - 1)
        totals = grades.yardstick.total(gains)
        least = np.minimum(least, totals[:, 0] - totals[:, 1])
    return np.where((own == other).all(axis=1), 0, least)
