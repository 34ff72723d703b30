"""What the grades so far say of the others, from where the runs put each pair.

A hierarchical ordered probit. A pair's hidden merit is linear in its features, with weights that
all topics share and weights of its own topic, plus noise. Cuts turn merit into a level. Expectation
propagation fits it, and the spreads of the weights and the cuts are learnt from the same grades.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from qrelsmith.measures.lists import Integers
from qrelsmith.selection.candidates import DEPTH, Candidates
from qrelsmith.stats.pairs import Floats

_MOST_DIRECTIONS = 40
_SWEEPS = 25
_DAMPING = 0.7
# The columns of a pair's features: 1, two of the runs' consensus, and how the runs depart from it.
_GROUPS = (slice(0, 1), slice(1, 3), slice(3, None))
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


@dataclass(frozen=True, eq=False)
class GradeModel:
    weights: Weights
    cuts: Floats
    """Merit and noise above the first cut give at least level 1, and so on."""


def fit(features: Floats, topic: Integers, level: Integers, topics: int, levels: int) -> GradeModel:
    """From the graded pairs, which are in order of topic."""
    width = features.shape[1]
    sizes = np.array([len(range(width)[group]) for group in _GROUPS])
    group = np.repeat(np.arange(len(_GROUPS)), sizes)
    shared = own = np.full(len(_GROUPS), _FIRST_SPREAD)
    # Each grade stands in as a Gaussian observation of its pair's merit.
    precision, shift = np.zeros(len(level)), np.zeros(len(level))
    at_most = (np.bincount(level, minlength=levels) + 0.5).cumsum()
    share_at_most = at_most[:-1] / at_most[-1]
    cuts = ndtri(share_at_most) * np.sqrt(1 + shared.sum() + own.sum())
    weights = _weights(features, topic, topics, precision, shift, shared[group], own[group])
    for _ in range(_SWEEPS if len(level) else 0):
        mean, variance = weights.merit(features, topic)
        # What the other grades alone say of each pair.
        apart = 1 / (1 / variance - precision).clip(TINY)
        centre, width_of = apart * (mean / variance - shift), np.sqrt(apart + 1)
        cuts = _better_cuts(cuts, centre, width_of, share_at_most)
        moved, narrowed = _truncated(cuts, level, centre, width_of)
        wanted = narrowed / (1 - apart * narrowed)
        precision += _DAMPING * (wanted - precision)
        shift += _DAMPING * (wanted * (centre + apart * moved) + moved - shift)
        weights = _weights(features, topic, topics, precision, shift, shared[group], own[group])
        shared, own = _better_spreads(weights, shared, own, group)
    return GradeModel(weights, cuts)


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


def _truncated(
    cuts: Floats, level: Integers, centre: Floats, width: Floats
) -> tuple[Floats, Floats]:
    """The slope and the bend of the log chance of each level, as its merit's mean moves."""
    edges = np.concatenate([[-np.inf], cuts, [np.inf]])
    low, high = (((edges[level + side] - centre) / width).clip(-7, 7) for side in (0, 1))
    low, high = np.minimum(low, 6), np.maximum(high, -6)
    chance = (ndtr(high) - ndtr(low)).clip(TINY)
    slope = (density(low) - density(high)) / chance
    bend = slope**2 + (high * density(high) - low * density(low)) / chance
    return slope / width, bend.clip(0, 1) / width**2


def _better_cuts(cuts: Floats, centre: Floats, width: Floats, share_at_most: Floats) -> Floats:
    """A step towards the cuts at which the model expects each level as often as it was given."""
    z = (cuts[:, None] - centre) / width
    step = (share_at_most - ndtr(z).mean(axis=1)) / ((density(z) / width).mean(axis=1) + TINY)
    return np.sort(cuts + _DAMPING * step.clip(-1, 1))


def _better_spreads(
    weights: Weights, shared: Floats, own: Floats, group: Integers
) -> tuple[Floats, Floats]:
    """MacKay's update: the squared weights, over how many of them the grades have pinned down."""

    def updated(before: Floats, squares: Floats, variances: Floats) -> Floats:
        pinned = (1 - variances / before[group]).sum(axis=0)
        total, count = (np.bincount(group, each, len(_GROUPS)) for each in (squares, pinned))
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
