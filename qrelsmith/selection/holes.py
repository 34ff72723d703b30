"""The holes of some runs: which to judge first, and how far they can move the scores."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qrelsmith.errors import InputError
from qrelsmith.measures.lists import Integers
from qrelsmith.selection.candidates import UNKNOWN, Candidates, Mask
from qrelsmith.selection.goal import Goal
from qrelsmith.stats.open_grades import OpenGrades
from qrelsmith.stats.open_lead import OpenLead, open_lead
from qrelsmith.stats.pairs import Floats
from qrelsmith.stats.stakes import in_batches, stakes
from qrelsmith.stats.yardstick import Form, Yardstick

_TRACE = 1e-12
_JITTER = 1e-3


@dataclass(frozen=True, eq=False)
class Holes:
    """The results within the measure's cut-off that have no grade. Means are over all topics."""

    candidates: Candidates
    grades: OpenGrades
    """It has one run more, which lists nothing: a score is the lead over that."""
    seed: int

    @property
    def places(self) -> Integers:
        """Among the candidates. Closed ones are here too, since they may yet get a grade."""
        return self.grades.open

    def of_run(self, run: int) -> Integers:
        listed = self.grades.results
        return np.intersect1d(self.places, listed[listed[:, 0] == run, 1])

    def lead(self, run: int, baseline: int | None = None) -> OpenLead:
        """The run's lead over the baseline or, with none, its own score."""
        return open_lead(self.grades, run, self.candidates.runs if baseline is None else baseline)

    @cached_property
    def stakes(self) -> Floats:
        """How far each hole's grade moves the gaps between the runs, or a sole run's score."""
        runs, topic = self.candidates.runs, self.grades.topic[self.places]
        room = np.zeros(self.grades.topics)
        for run in range(1, max(runs, 2)):
            room += self.lead(run, 0).room
        found = stakes(replace(self.grades, runs=max(runs, 2)))
        # Holes that move nothing one at a time may still do so together.
        is_flat = np.bincount(topic, found, len(room)) == 0
        return np.where(room[topic] > 0, np.where(is_flat[topic], _TRACE, found), 0)

    def batches(self, *, every: bool = False) -> list[Integers]:
        """Those that can be asked for, the most decisive batch first, and each batch shuffled.

        Only with `every` do those that move nothing follow. Ask again after each batch: its grades
        change what is at stake in the rest.
        """
        generator = np.random.default_rng(self.seed)
        rows = generator.permutation(np.flatnonzero(self.candidates.is_open[self.places]))
        stake = np.maximum(self.stakes[rows], _TRACE / 2 * every)
        # Equal stakes are parted, or all the holes of P@10 would be one batch.
        number = in_batches(stake * (1 + _JITTER * generator.random(len(rows))))
        return [self.places[rows[number == n]] for n in range(1, number.max(initial=0) + 1)]

    def first(self, count: int, *, every: bool = False) -> Integers:
        """The most decisive of those that can be asked for. Chance parts equal stakes."""
        rows = np.flatnonzero(self.candidates.is_open[self.places] & ((self.stakes > 0) | every))
        rows = np.random.default_rng(self.seed).permutation(rows)
        return self.places[rows[np.argsort(-self.stakes[rows], kind="stable")][:count]]


def holes_of(candidates: Candidates, goal: Goal, *, excluded: Mask | None = None) -> Holes:
    """The candidates must go as deep as the cut-off. What is `excluded` will never have a grade."""
    is_known = candidates.grades != UNKNOWN
    scale = np.union1d(goal.scale, candidates.grades[is_known])
    yardstick = Yardstick.for_holes(goal.measure, scale.tolist())
    if not candidates.topics:
        raise InputError("there is no topic to find holes in")
    results = candidates.results[candidates.results[:, 2] <= len(yardstick.discounts)]
    weights = _weights(candidates, results)
    if yardstick.form is not Form.SUM and (weights < 1).any():
        raise InputError(
            f"holes cannot be weighed by {goal.measure.name} where a run answers several wordings "
            "of a topic: choose nDCG, P, R or RBP"
        )
    may_change = ~is_known if excluded is None else ~is_known & ~excluded
    places = np.intersect1d(np.flatnonzero(may_change), results[:, 1])
    chances = np.append(np.isin(scale, goal.scale), False) / len(goal.scale)
    grades = OpenGrades(
        yardstick,
        candidates.topic,
        level=np.where(is_known, np.searchsorted(scale, candidates.grades), len(scale)),
        open=places,
        chances=np.tile(chances, (len(places), 1)),
        runs=candidates.runs + 1,
        results=results,
        weights=weights,
    )
    return Holes(candidates, grades, goal.seed)


def _weights(candidates: Candidates, results: Integers) -> Floats:
    """A run's lists for the wordings of one topic share a weight of 1. Each has one first rank."""
    run, pair, rank = results.T
    cell = run * candidates.topics + candidates.topic[pair]
    weights: Floats = 1 / np.maximum(np.bincount(cell, rank == 1)[cell], 1)
    return weights
