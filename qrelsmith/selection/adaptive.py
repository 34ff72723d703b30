"""The adaptive strategy: judge what best separates the runs, and estimate the rest."""

from dataclasses import dataclass

import numpy as np

from qrelsmith.measures.lists import Integers
from qrelsmith.selection.candidates import UNKNOWN, Candidates
from qrelsmith.selection.forecast import Forecast
from qrelsmith.selection.goal import Chosen, Estimates, Goal
from qrelsmith.selection.grade_model import TINY, by_topic, crossed, density
from qrelsmith.selection.sensitivity import gains_of, rank_weights, topic_units
from qrelsmith.stats.pairs import Floats

_SMALLEST_BATCH = 25
_GROWTH = 0.2
_LARGEST_BATCH = 1000
_SHORTLIST = 3000


def next_batch(candidates: Candidates, budget: int, goal: Goal) -> Chosen:
    """A fifth of what is judged so far, within what is left of the budget.

    Each pair in turn is the one that should most narrow the gaps between runs whose order is in
    doubt, once those before it are judged. Only pairs within the measure's cut-off are taken.
    """
    forecast = Forecast(candidates, goal.measure)
    rows = np.flatnonzero(candidates.is_open[forecast.places])
    share = int(np.count_nonzero(forecast.level != UNKNOWN) * _GROWTH)
    size = min(budget, len(rows), max(_SMALLEST_BATCH, min(share, _LARGEST_BATCH)))
    if size <= 0:
        return Chosen(rows[:0])
    rows = np.random.default_rng(goal.seed).permutation(rows)  # For ties.
    return Chosen(forecast.places[_greedy(_linearised(forecast), rows, size)])


def estimate_scores(candidates: Candidates, goal: Goal) -> Estimates:
    """The scores if all within the cut-off were judged. The intervals trust the model."""
    return Forecast(candidates, goal.measure).estimates(goal.seed)


@dataclass(frozen=True, eq=False)
class _Linear:
    """Scores as weighted sums of gains, which are taken to be jointly Gaussian."""

    topic: Integers
    loading: Floats
    """How a row's gain follows its topic's weights. `own` and `shared` give the covariances."""
    own: Floats
    shared: Floats
    shared_spread: Floats
    variance: Floats
    with_scores: Floats
    """Each row's covariance with each run's score."""
    scores: Floats
    between_scores: Floats

    def covariances(self, rows: Integers) -> Floats:
        same_topic = self.topic[rows, None] == self.topic[rows]
        found: Floats = self.shared[rows] @ self.shared_spread @ self.shared[rows].T
        found += same_topic * (self.own[rows] @ self.loading[rows].T)
        np.fill_diagonal(found, self.variance[rows])
        return found


def _linearised(forecast: Forecast) -> _Linear:
    topic, topics, weights = forecast.topic, forecast.candidates.topics, forecast.weights
    gains = gains_of(forecast.measure, forecast.scale)
    mean = forecast.at_least @ np.diff(gains)
    variance = (forecast.at_least @ np.diff(gains**2) - mean**2).clip(0)
    loading, share = forecast.loading(gains), _shares(forecast)
    own, shared = by_topic(loading, topic, weights.own), by_topic(loading, topic, weights.pull)
    explained = (own * loading + shared @ weights.shared_spread * shared).sum(axis=1)
    variance = np.maximum(variance, explained)
    noise = variance - explained
    with_scores = by_topic(own, topic, crossed(loading, share, topic, topics))
    with_scores += shared @ (weights.shared_spread @ (shared.T @ share)) + share * noise[:, None]
    return _Linear(
        topic, loading, own, shared, weights.shared_spread, variance, with_scores,
        scores=mean @ share, between_scores=share.T @ with_scores,
    )  # fmt: skip


def _shares(forecast: Forecast) -> Floats:
    """What a gain of 1 in each row adds to each run's score."""
    topic, topics, scale = forecast.topic, forecast.candidates.topics, forecast.scale
    at_least = crossed(np.ones((len(topic), 1)), forecast.at_least, topic, topics)[:, 0].round()
    # A topic that may have nothing relevant is weighed as if it had one.
    least = np.argmax(gains_of(forecast.measure, scale) > 0)
    at_least[:, :least] = at_least[:, :least].clip(1)
    all_rows = np.maximum(np.bincount(topic, minlength=topics), 1)
    counts = -np.diff(np.column_stack([all_rows, at_least, np.zeros(topics)])).astype(np.int64)
    run, row, rank = forecast.results.T
    share = np.zeros((len(topic), forecast.candidates.runs))
    np.add.at(share, (row, run), rank_weights(forecast.measure, int(scale[-1]))[rank - 1])
    return share * topic_units(forecast.measure, counts, scale)[topic, None]


def _doubt(linear: _Linear) -> Floats:
    """With this matrix, x @ doubt @ x sums the squared gaps in x, the more as they are in doubt."""
    if len(linear.scores) == 1:
        return np.ones((1, 1))
    own = np.diag(linear.between_scores)
    variance = (own[:, None] + own - 2 * linear.between_scores).clip(0)
    variance += variance.max() * 1e-6 + TINY
    gap = linear.scores[:, None] - linear.scores
    # Where every order is beyond doubt, the least certain still come first.
    weight = (density(gap / np.sqrt(variance)) + 1e-6) / variance
    np.fill_diagonal(weight, 0)
    doubt: Floats = np.diag(weight.sum(axis=1)) - weight
    return doubt


def _greedy(linear: _Linear, rows: Integers, size: int) -> Integers:
    sizes, directions = np.linalg.eigh(_doubt(linear))
    telling = linear.with_scores[rows] @ (directions * np.sqrt(sizes.clip(0) / sizes.max()))
    worth = (telling**2).sum(axis=1) / (linear.variance[rows] + TINY)
    best = np.argsort(-worth.astype(np.float32), kind="stable")[: min(20 * size, _SHORTLIST)]
    rows, telling = rows[best], telling[best]
    covariances, variance = linear.covariances(rows), linear.variance[rows] + TINY
    explained, picked = np.zeros((size, len(rows))), np.zeros(size, np.int64)
    for turn in range(size):
        worth = (telling**2).sum(axis=1) / variance.clip(TINY)
        worth[picked[:turn]] = -1
        # Single precision makes a tie of what differs only by rounding.
        pick = picked[turn] = np.argmax(worth.astype(np.float32))
        deviation = np.sqrt(max(variance[pick], TINY))
        explained[turn] = (
            covariances[pick] - explained[:turn, pick] @ explained[:turn]
        ) / deviation
        telling = telling - np.outer(explained[turn], telling[pick] / deviation)
        variance = variance - explained[turn] ** 2
    return rows[picked]
