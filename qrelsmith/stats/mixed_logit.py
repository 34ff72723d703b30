"""Logistic regression in which each topic has some coefficients of its own.

The posterior is the nearest normal one (Ormerod and Wand, 2012). One centred on the mode would
overrate rare events, and so the number of relevant documents that are still to be found.
"""

from dataclasses import dataclass

import numpy as np

from qrelsmith.measures.lists import Integers
from qrelsmith.selection.candidates import Mask
from qrelsmith.stats.pairs import Floats

OWN = 3
"""The first so many features have a coefficient for each topic, besides the shared one."""

# Before any grade is seen, topics differ by about 1 in log odds. It weighs as 3 topics.
_TOPIC_SPREAD = np.eye(OWN)
_PRIOR_TOPICS = 3
_MOST_STEPS = 60
_SETTLED = 0.02
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(7)
_WEIGHTS /= _WEIGHTS.sum()


@dataclass(frozen=True, eq=False)
class MixedLogit:
    shared: Floats
    shared_covariance: Floats
    own: Floats
    """By topic."""
    own_covariance: Floats
    """By topic, were the shared coefficients known."""
    offset: Floats
    """By topic, how far its coefficients fall as the shared ones rise."""

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Shared and own coefficients from the posterior. The last axis is the draw."""
        shared, own = (
            np.linalg.cholesky(covariance) @ _mirrored(rng, covariance.shape[:-1], count)
            for covariance in (self.shared_covariance, self.own_covariance)
        )
        return self.shared[:, None] + shared, self.own[..., None] + own - self.offset @ shared


def log_odds(features: Floats, topic: Integers, shared: Floats, own: Floats) -> Floats:
    """By row and draw."""
    odds: Floats = features @ shared + (features[:, None, :OWN] @ own[topic])[:, 0]
    return odds


def logistic(odds: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-odds.clip(-30, 30)))
    return chances


def fit_logit(
    features: Floats, passed: Mask, topic: Integers, *, topics: int, spreads: Floats
) -> MixedLogit:
    """`spreads` are the prior standard deviations of the shared coefficients."""
    from scipy.sparse import csr_array

    rows, width = features.shape
    z, prior = features[:, :OWN], np.diag(spreads**-2.0)
    # Multiplying by this sums each topic's rows, once for each of its own features.
    cells = (topic[:, None] * OWN + np.arange(OWN)).ravel()
    by_topic = csr_array((z.ravel(), (cells, np.arange(rows).repeat(OWN))), (topics * OWN, rows))
    seen = np.unique(topic)
    shared, own, between = np.zeros(width), np.zeros((topics, OWN)), _TOPIC_SPREAD
    mean, variance = np.zeros(rows), np.zeros(rows)
    for _ in range(_MOST_STEPS):
        chances = logistic(mean[:, None] + np.sqrt(variance)[:, None] * _NODES)
        weight = (chances * (1 - chances)) @ _WEIGHTS
        # A Newton step, as weighted least squares with the topics' coefficients solved out.
        target = weight * mean + passed - chances @ _WEIGHTS
        weighted = features * weight[:, None]
        cross = np.asarray(by_topic @ weighted).reshape(topics, OWN, width)
        own_covariance = np.linalg.inv(cross[..., :OWN] + np.linalg.inv(between))
        offset = own_covariance @ cross
        flat = offset.reshape(-1, width)
        covariance = np.linalg.inv(
            features.T @ weighted + prior - cross.reshape(-1, width).T @ flat
        )
        sums = np.asarray(by_topic @ target)
        shared = covariance @ (features.T @ target - flat.T @ sums)
        own = (own_covariance @ sums.reshape(topics, OWN, 1))[..., 0] - offset @ shared
        before, mean = mean, features @ shared + (z * own[topic]).sum(axis=1)
        apart = features - by_topic.T @ flat
        variance = ((apart @ covariance) * apart).sum(axis=1)
        variance += ((by_topic.T @ own_covariance.reshape(-1, OWN)) * z).sum(axis=1)
        doubt = own_covariance + offset @ covariance @ offset.swapaxes(1, 2)
        scatter = own.T @ own + doubt[seen].sum(axis=0) + _PRIOR_TOPICS * _TOPIC_SPREAD
        between = scatter / (len(seen) + _PRIOR_TOPICS)
        if np.abs(mean - before).max(initial=0) < _SETTLED:
            break
    return MixedLogit(shared, covariance, own, own_covariance, offset)


def _mirrored(rng: np.random.Generator, shape: tuple[int, ...], count: int) -> Floats:
    """Normal draws and their opposites, whose mean has less noise than that of free ones."""
    half = rng.standard_normal((*shape, (count + 1) // 2))
    return np.concatenate([half, -half], axis=-1)[..., :count]
