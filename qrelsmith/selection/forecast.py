"""The grades and scores that judging the whole pool would give, as far as a model can tell."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from qrelsmith.measures import Measure
from qrelsmith.measures.lists import GradedLists, Integers
from qrelsmith.selection.candidates import UNKNOWN, Candidates
from qrelsmith.selection.goal import LEVEL, Estimates
from qrelsmith.selection.grade_model import (
    TINY,
    Weights,
    at_step,
    by_topic,
    density,
    features_of,
    fit,
)
from qrelsmith.selection.sensitivity import depth_of, ideal_lists, lowest_rewarded
from qrelsmith.stats.pairs import Floats

_DRAWS = 400
_FEWEST_DRAWS = 40
_MOST_WORK = 2 * 10**7
_GRADES_AT_ONCE = 2 * 10**6


@dataclass(frozen=True, eq=False)
class Forecast:
    """Its rows are the pairs within the measure's cut-off, and those that have a grade."""

    candidates: Candidates
    measure: Measure

    @cached_property
    def places(self) -> Integers:
        rank = self.candidates.best_rank
        counts = (rank > 0) & (rank <= depth_of(self.measure))
        return np.flatnonzero(counts | (self.candidates.grades != UNKNOWN))

    @cached_property
    def topic(self) -> Integers:
        return self.candidates.topic[self.places]

    @cached_property
    def scale(self) -> Integers:
        """The grades that have been given, so that nothing is taken from those not paid for."""
        given = np.union1d(self.candidates.grades.clip(0), [0])
        return np.union1d(given, [max(given[-1], lowest_rewarded(self.measure))])

    @cached_property
    def level(self) -> Integers:
        grades = self.candidates.grades[self.places]
        return np.where(grades == UNKNOWN, UNKNOWN, np.searchsorted(self.scale, grades))

    @cached_property
    def results(self) -> Integers:
        """Rows of run, row and rank."""
        results = self.candidates.results
        run, pair, rank = results[results[:, 2] <= depth_of(self.measure)].T
        return np.column_stack([run, np.searchsorted(self.places, pair), rank])

    @cached_property
    def features(self) -> Floats:
        return features_of(self.candidates, self.places)

    @cached_property
    def weights(self) -> Weights:
        # A pair that no run lists was judged for reasons that the model cannot see.
        seen = (self.level != UNKNOWN) & (self.candidates.best_rank[self.places] > 0)
        taught = self.features[seen], self.topic[seen], self.level[seen]
        return fit(*taught, self.candidates.topics, len(self.scale))

    @cached_property
    def at_least(self) -> Floats:
        """Each row's chance of each level from 1 up, or of a higher one."""
        known = self.level[:, None] >= np.arange(1, len(self.scale))
        return np.where(self.level[:, None] == UNKNOWN, self._steps[0].cumprod(axis=1), known)

    def loading(self, gains: Floats) -> Floats:
        """How each row's expected gain follows the weights of its topic."""
        chance, slope = self._steps
        from_here_up = (self.at_least * np.diff(gains))[:, ::-1].cumsum(axis=1)[:, ::-1]
        by_step = from_here_up * slope / chance * (self.level == UNKNOWN)[:, None]
        return np.column_stack([self.features * by_step.sum(axis=1, keepdims=True), by_step])

    @cached_property
    def _steps(self) -> tuple[Floats, Floats]:
        """By row and step: the chance of climbing it, and how that grows with the merit."""
        levels = len(self.scale)
        steps = (at_step(self.features, step, levels) for step in range(levels - 1))
        mean, variance = np.stack([self.weights.merit(each, self.topic) for each in steps], axis=2)
        width = np.sqrt(variance + 1)
        return ndtr(mean / width).clip(TINY), density(mean / width) / width

    def estimates(self, seed: int) -> Estimates:
        generator = np.random.default_rng(seed)
        draws = int(np.clip(_MOST_WORK // len(self.results), _FEWEST_DRAWS, _DRAWS))
        at_once = max(_GRADES_AT_ONCE // (len(self.places) * 4), 1)
        parts = [min(at_once, draws - done) for done in range(0, draws, at_once)]
        scores = np.hstack([self._scores(self._drawn_levels(generator, each)) for each in parts])
        low, high = np.quantile(scores, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=1)
        return Estimates(scores.mean(axis=1).clip(low, high), low, high)

    def _drawn_levels(self, generator: np.random.Generator, draws: int) -> Integers:
        """By draw and row."""
        own, of_steps = np.split(self.weights.drawn(generator, draws), [self.features.shape[1]], 1)
        merit = by_topic(self.features, self.topic, own)
        drawn = np.zeros(merit.shape, np.int64)
        for step in range(len(self.scale) - 1):
            noise = generator.standard_normal(merit.shape)
            drawn += (drawn == step) & (merit + of_steps[self.topic, step] + noise > 0)
        return np.where(self.level == UNKNOWN, drawn.T, self.level)

    def _scores(self, levels: Integers) -> Floats:
        """By run and draw. Each draw's topics are scored as if they were further topics."""
        draws, topics, width = len(levels), self.candidates.topics, len(self.scale)
        lists = np.arange(draws)[:, None] * topics + self.topic
        counts = np.bincount((lists * width + levels).ravel(), minlength=draws * topics * width)
        ideal = ideal_lists(counts.reshape(-1, width), self.scale)
        scores = np.empty((self.candidates.runs, draws))
        for run in range(self.candidates.runs):
            _, row, rank = self.results[self.results[:, 0] == run].T
            sizes = np.tile(np.bincount(self.topic[row], minlength=topics), draws)
            grades = self.scale[levels[:, row].ravel()]
            listed = GradedLists(lists[:, row].ravel(), np.tile(rank, draws), grades, sizes)
            values = self.measure.compute(listed, ideal).reshape(draws, topics)
            scores[run] = [self.measure.summarise(each) for each in values]
        return scores
