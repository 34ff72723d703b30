"""How a measure answers to one grade. It is tried on made-up lists, so any measure will do."""

from functools import lru_cache

import numpy as np

from qrelsmith.errors import InputError
from qrelsmith.measures import Measure
from qrelsmith.measures.lists import GradedLists, Integers
from qrelsmith.ranking import count_within
from qrelsmith.selection.candidates import DEPTH
from qrelsmith.stats.pairs import Floats

_DENSITIES = np.linspace(0, 0.5, 24)


def depth_of(measure: Measure) -> int:
    return min(measure.cutoff or DEPTH, DEPTH)


def lowest_rewarded(measure: Measure) -> int:
    """The lowest grade that is worth more than 0. Custom gains may pass over the first few."""
    gains, grade = dict(measure.settings.get("gains", ())), measure.relevance_level
    while grade in gains and gains[grade] <= gains.get(0, 0):
        grade += 1
    return grade


@lru_cache(maxsize=16)
def rank_weights(measure: Measure, top: int) -> Floats:
    """How far the grade `top`, in place of 0, moves a score at each rank. The first is 1."""
    depth = depth_of(measure)
    chance = np.random.default_rng(0).random((len(_DENSITIES), depth))
    lists = np.repeat(top * (chance < _DENSITIES[:, None])[None], depth, axis=0)
    ideal = np.tile([DEPTH, DEPTH // 3], (depth * len(_DENSITIES), 1))
    scores = []
    for grade in (0, top):
        lists[np.arange(depth), :, np.arange(depth)] = grade
        scores.append(_score(measure, lists.reshape(-1, depth), ideal, np.array([0, top])))
    moved = np.abs(scores[1] - scores[0]).reshape(depth, -1).mean(axis=1)
    if not moved.any():
        raise InputError(f"{measure.name} does not depend on grades, so it cannot guide a pool")
    weights: Floats = np.maximum.accumulate(moved[::-1])[::-1] / moved.max()
    return weights


def gains_of(measure: Measure, scale: Integers) -> Floats:
    """What each grade is worth at the first rank. The most is 1."""
    ideal = np.ones((len(scale), len(scale)), np.int64)
    scores = _score(measure, scale[:, None], ideal, scale)
    gains: Floats = np.abs(scores - scores[0])
    return gains / (gains.max() or 1)


def topic_units(measure: Measure, counts: Integers, scale: Integers) -> Floats:
    """What the best grade at the first rank adds, in topics with these counts of each grade."""
    lists = np.full((len(counts), 1), scale[-1])
    with_it, without = (_score(measure, each, counts, scale) for each in (lists, lists * 0))
    return np.abs(with_it - without)


def ideal_lists(counts: Integers, scale: Integers) -> GradedLists:
    """From each topic's count of each grade."""
    sizes = counts.sum(axis=1)
    grade = np.repeat(np.tile(scale[::-1], len(counts)), counts[:, ::-1].ravel())
    return GradedLists(np.repeat(np.arange(len(counts)), sizes), count_within(sizes), grade, sizes)


def _score(measure: Measure, lists: Integers, counts: Integers, scale: Integers) -> Floats:
    sizes = np.full(len(lists), lists.shape[1])
    topic = np.repeat(np.arange(len(lists)), sizes)
    run = GradedLists(topic, count_within(sizes), lists.ravel(), sizes)
    return measure.compute(run, ideal_lists(counts, scale))
