"""What the grades so far say of the others, from where the runs put each pair.

A pair climbs the scale a step at a time, and a probit gives its chance at each. That is linear in
the pair's features and the step, with weights that all topics share and weights of its own topic.
Expectation propagation fits it, and the spreads of the weights are learnt from the same grades.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import log_ndtr

from qrelsmith.measures.lists import Integers
from qrelsmith.selection.candidates import DEPTH, Candidates
from qrelsmith.stats.pairs import Floats

_MOST_DIRECTIONS = 40
_SWEEPS = 25
_DAMPING = 0.7
# The features: 1, two of the runs' consensus, how the runs depart from it, and which step it is.
_GROUPS = 4
_CONSENSUS_ENDS = 3
_FIRST_SPREAD = 0.5
"""Before any grade, each group of weights adds this variance to the noise's 1."""
_FIRST_SPREAD_WORTH = 2
TINY = 1e-12


def features_of(candidates: Candidates, places: Integers) -> Floats:
    """A row for each of the places. Runs that are near copies make one direction, not several."""
    row = np.full(candidates.pairs.height, -1)
    row[places] = np.arange(len(places))
    run, pair, rank = candidates.results[row[candidates.results[:, 1]] >= 0].T
    height = np.zeros((len(places), candidates.runs))
    np.maximum.at(height, (row[pair], run), (1 - np.log(rank) / np.log(2 * DEPTH)).clip(0))
    consensus = np.column_stack([np.sqrt(height.mean(axis=1)), height.max(axis=1)])
    departure = height - height.mean(axis=1, keepdims=True)
    departure -= departure.mean(axis=0)
    sizes, directions = np.linalg.eigh(departure.T @ departure)
    kept = directions[:, sizes > sizes[-1] * 1e-9][:, -_MOST_DIRECTIONS:]
    groups = (consensus - consensus.mean(axis=0), departure @ kept)
    scaled = (each / np.sqrt((each**2).sum() / len(each) + TINY) for each in groups)
    return np.column_stack([np.ones(len(places)), *scaled])


@dataclass(frozen=True, eq=False)
class Weights:
    """A Gaussian over the weights. A topic's are `pull @ shared + offset`, give or take `own`."""

    shared: Floats
    shared_spread: Floats
    pull: Floats
    offset: Floats
    own: Floats

    @cached_property
    def mean(self) -> Floats:
        mean: Floats = self.pull @ self.shared + self.offset
        return mean

    @cached_property
    def spread(self) -> Floats:
        spread: Floats = self.own + self.pull @ self.shared_spread @ self.pull.mT
        return spread

    def merit(self, features: Floats, topic: Integers) -> tuple[Floats, Floats]:
        """Its mean and its variance, without the noise."""
        variance = (by_topic(features, topic, self.spread) * features).sum(axis=1)
        return (features * self.mean[topic]).sum(axis=1), variance.clip(TINY)

    def drawn(self, generator: np.random.Generator, draws: int) -> Floats:
        """By topic, feature and draw."""
        topics, width = self.offset.shape
        away = np.linalg.cholesky(self.shared_spread) @ generator.standard_normal((width, draws))
        own = np.linalg.cholesky(self.own) @ generator.standard_normal((topics, width, draws))
        drawn: Floats = self.mean[..., None] + self.pull @ away + own
        return drawn


def fit(features: Floats, topic: Integers, level: Integers, topics: int, levels: int) -> Weights:
    """From the graded pairs, in order of topic. The last weights are those of the steps."""
    row, step = np.nonzero(np.arange(levels - 1) <= level[:, None])
    climbed, topic = np.where(level[row] > step, 1, -1), topic[row]
    group = np.searchsorted(
        [1, _CONSENSUS_ENDS, features.shape[1]], np.arange(features.shape[1] + levels - 1), "right"
    )
    features = at_step(features[row], step, levels)
    shared = own = np.full(_GROUPS, _FIRST_SPREAD)
    # Each step stands in as a Gaussian observation of its merit.
    precision, shift = np.zeros(len(row)), np.zeros(len(row))
    weights = _weights(features, topic, topics, precision, shift, shared[group], own[group])
    for _ in range(_SWEEPS if len(row) else 0):
        mean, variance = weights.merit(features, topic)
        # What the other steps alone say of each.
        apart = 1 / (1 / variance - precision).clip(TINY)
        centre = apart * (mean / variance - shift)
        moved, narrowed = _slope_and_bend(climbed, centre, np.sqrt(apart + 1))
        wanted = narrowed / (1 - apart * narrowed)
        precision += _DAMPING * (wanted - precision)
        shift += _DAMPING * (wanted * (centre + apart * moved) + moved - shift)
        weights = _weights(features, topic, topics, precision, shift, shared[group], own[group])
        shared, own = _better_spreads(weights, shared, own, group)
    return weights


def at_step(features: Floats, step: Integers | int, levels: int) -> Floats:
    """The features, with those that say which step is to be climbed."""
    which = np.broadcast_to(np.eye(levels - 1)[step], (len(features), levels - 1))
    return np.column_stack([features, which])


def by_topic(rows: Floats, topic: Integers, matrices: Floats) -> Floats:
    """Each row times its topic's matrix. The rows are in order of topic."""
    product = np.empty((len(rows), matrices.shape[2]))
    for number, part in parts_of(topic):
        product[part] = rows[part] @ matrices[number]
    return product


def crossed(left: Floats, right: Floats, topic: Integers, topics: int) -> Floats:
    """For each topic, its rows of `left`, transposed, times its rows of `right`."""
    product = np.zeros((topics, left.shape[1], right.shape[1]))
    for number, part in parts_of(topic):
        product[number] = left[part].T @ right[part]
    return product


def parts_of(topic: Integers) -> list[tuple[int, slice]]:
    numbers, starts, sizes = np.unique(topic, return_index=True, return_counts=True)
    return [(n, slice(a, a + size)) for n, a, size in zip(numbers, starts, sizes, strict=True)]


def density(z: Floats) -> Floats:
    height: Floats = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return height


def _weights(
    features: Floats,
    topic: Integers,
    topics: int,
    precision: Floats,
    shift: Floats,
    shared: Floats,
    own: Floats,
) -> Weights:
    sums = crossed(features, np.column_stack([features * precision[:, None], shift]), topic, topics)
    seen, push = sums[..., :-1], sums[..., -1]
    spread = np.linalg.inv(seen + np.diag(1 / own)).astype(np.float64)
    pull, offset = spread / own, (spread @ push[..., None])[..., 0]
    shared_spread = np.linalg.inv(np.diag(1 / shared) + (seen @ pull).sum(axis=0))
    return Weights(shared_spread @ (offset.sum(axis=0) / own), shared_spread, pull, offset, spread)


def _slope_and_bend(climbed: Integers, centre: Floats, width: Floats) -> tuple[Floats, Floats]:
    """Of the log chance of each outcome, as its merit's mean moves."""
    z = climbed * centre / width
    ratio = np.exp(-(z**2) / 2 - log_ndtr(z)) / np.sqrt(2 * np.pi)
    return climbed * ratio / width, (ratio * (z + ratio)).clip(0, 1) / width**2


def _better_spreads(
    weights: Weights, shared: Floats, own: Floats, group: Integers
) -> tuple[Floats, Floats]:
    """MacKay's update: the squared weights, over how many of them the grades have pinned down."""

    def updated(before: Floats, squares: Floats, variances: Floats) -> Floats:
        pinned = (1 - variances / before[group]).sum(axis=0)
        total, count = (np.bincount(group, each, _GROUPS) for each in (squares, pinned))
        after: Floats = (total + _FIRST_SPREAD_WORTH * _FIRST_SPREAD) / (
            count + _FIRST_SPREAD_WORTH
        )
        return after

    away = weights.pull - np.eye(len(group))
    variances = np.diagonal(weights.own, axis1=1, axis2=2) + (
        away @ weights.shared_spread * away
    ).sum(axis=2)
    return (
        updated(shared, weights.shared**2, np.diag(weights.shared_spread)[None]),
        updated(own, ((weights.mean - weights.shared) ** 2).sum(axis=0), variances),
    )
