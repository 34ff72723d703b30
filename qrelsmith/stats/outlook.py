"""How far the open grades could still change runs' scores and order."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qrelsmith.measures.lists import Integers
from qrelsmith.stats.open_grades import OpenGrades
from qrelsmith.stats.pairs import DECIMALS, Floats

LEAN = 2.0
"""The standard deviation of an adjudicator's lean, in log odds of the top grade to the lowest."""
_MIDDLE = (0.025, 0.975)


@dataclass(frozen=True, eq=False)
class Bounds:
    """No rulings lead outside these. They are safe and not tight: an end may be out of reach."""

    scores: Floats
    """By run: the lowest and the highest."""
    least_lead: Floats
    """By run and other run."""

    @property
    def places(self) -> Integers:
        """By run: the best and the worst. Runs that tie share the better place."""
        surely_above, maybe_above = (self.least_lead > 0).sum(0), (self.least_lead < 0).sum(1)
        places: Integers = 1 + np.column_stack([surely_above, maybe_above])
        return places


@dataclass(frozen=True, eq=False)
class Estimates:
    """What happened in draws of plausible rulings. Ranges hold the middle 95%, by run."""

    scores: Floats
    places: Integers
    changes: Floats
    """By run and other run: the share of draws in which they stand otherwise than now."""
    order_holds: float
    first_holds: float


def estimates_of(grades: OpenGrades, *, draws: int, seed: int, lean: float = LEAN) -> Estimates:
    drawn = _drawn_scores(grades, _drawn_levels(grades, draws, seed, lean))
    leads, places_now = leads_of(grades.scores), places_of(grades.scores)
    changes = np.zeros(leads.shape)
    for scores in drawn:
        changes += leads_of(scores) != leads
    places = np.array([places_of(scores) for scores in drawn])
    return Estimates(
        scores=np.quantile(drawn, _MIDDLE, axis=0).T,
        places=np.quantile(places, _MIDDLE, axis=0, method="inverted_cdf").T,
        changes=changes / draws,
        order_holds=float((places == places_now).all(axis=1).mean()),
        first_holds=float(((places == 1) == (places_now == 1)).all(axis=1).mean()),
    )


def bounds_of(grades: OpenGrades) -> Bounds:
    """Each open pair may take any level that has a chance.

    A topic's sum and its ideal list are each pushed to their own extreme.
    """
    yardstick, gains, possible = grades.yardstick, grades.yardstick.gains, grades.chances > 0
    lowest = np.where(possible, gains, np.inf).argmin(axis=1)
    highest = np.where(possible, gains, -np.inf).argmax(axis=1)
    low, high = grades.with_open_at(lowest), grades.with_open_at(highest)
    least_unit, most_unit = (yardstick.unit(grades.counts(each))[:, None] for each in (high, low))
    # Where nothing need be relevant, the smallest ideal list that can score is one least gain.
    most_unit[most_unit == 0] = 1 / gains[gains > 0].min(initial=1)
    sums = grades.sums(low)
    ends = (sums * least_unit, np.minimum(grades.sums(high) * most_unit, 1))
    places, discounts = grades.retrieved
    room, topic = (gains[highest] - gains[lowest])[places], grades.topic[grades.open[places]]
    least_lead = np.empty((grades.runs, grades.runs))
    for rival in range(grades.runs):
        # The worst for a run: all that the rival ranks higher gets its highest gain.
        rows, lead = np.flatnonzero(discounts[:, rival]), sums - sums[:, [rival]]
        behind = np.minimum(discounts[rows] - discounts[rows, rival, None], 0)
        np.add.at(lead, topic[rows], behind * room[rows, None])
        scaled = lead * np.where(lead > 0, least_unit, most_unit)
        least_lead[:, rival] = np.maximum(scaled, ends[0] - ends[1][:, [rival]]).mean(axis=0)
    scores = np.column_stack([end.mean(axis=0) for end in ends])
    return Bounds(scores, least_lead.round(DECIMALS))


def _drawn_levels(grades: OpenGrades, draws: int, seed: int, lean: float) -> Iterator[Integers]:
    """In each draw the adjudicator leans up or down: once for listed pairs, once for the others.

    Pairs drawn each on its own would average out, and promise a precision that is not there.
    """
    generator, width = np.random.default_rng(seed), grades.chances.shape[1]
    is_listed = np.isin(np.arange(len(grades.open)), grades.retrieved[0])
    kinds, kind = np.unique(
        np.column_stack([is_listed, grades.chances]), axis=0, return_inverse=True
    )
    group, height = kinds[:, 0].astype(np.int64), np.arange(width) / max(width - 2, 1)
    for _ in range(draws):
        tilts = np.exp(np.outer(generator.normal(0, lean, 2), height))
        edges = (kinds[:, 1:] * tilts[group]).cumsum(axis=1).T
        drawn, level = generator.random(len(kind)), np.zeros(len(kind), np.int16)
        # Edge by edge is several times quicker than all at once. The last is 1, and never passed.
        for edge in edges[:-1] / edges[-1]:
            level += drawn >= edge.take(kind.ravel())
        yield level.astype(np.int64)


def _drawn_scores(grades: OpenGrades, drawn: Iterator[Integers]) -> Floats:
    """By draw and run."""
    yardstick, width = grades.yardstick, len(grades.yardstick.gains)
    # The settled pairs are summed once, with the open ones at "no grade", whose gain is 0.
    settled = grades.with_open_at(np.full(len(grades.open), width - 1))
    sums, counts, topic = grades.sums(settled), grades.counts(settled), grades.topic[grades.open]
    places, discounts = grades.retrieved
    scores = []
    for level in drawn:
        added = np.bincount(topic * width + level, minlength=counts.size).reshape(counts.shape)
        unit = yardstick.unit(counts + added)
        gained = yardstick.gains[level[places]] * unit[topic[places]]
        scores.append(unit @ sums + gained @ discounts)
    return np.array(scores) / grades.topics


def leads_of(scores: Floats) -> Floats:
    """1, 0 or -1 by run and other run: ahead, level or behind."""
    signs: Floats = np.sign(np.subtract.outer(scores, scores).round(DECIMALS))
    return signs


def places_of(scores: Floats) -> Integers:
    places: Integers = 1 + (leads_of(scores) < 0).sum(axis=1)
    return places
