import numpy as np
import pytest
from scipy.stats import norm

from qrelsmith.selection.grade_model import fit


def test_it_recovers_the_chances_that_made_the_grades():
    generator = np.random.default_rng(1)
    topic = np.arange(6).repeat(500)
    features = np.column_stack([np.ones(3000), generator.normal(size=(3000, 4)) / 2])
    weights = generator.normal([0, 1.5, 0, -1, 0], 0.5, (6, 5))
    merit, cuts = (features * weights[topic]).sum(axis=1), np.array([0, 1])
    level = np.searchsorted(cuts, merit + generator.normal(size=3000))

    model = fit(features, topic, level, topics=7, levels=3)

    mean, variance = model.weights.merit(features, topic)
    found = norm.cdf((mean[:, None] - model.cuts) / np.sqrt(1 + variance)[:, None])
    assert np.abs(found - norm.cdf(merit[:, None] - cuts)).mean() < 0.035
    assert np.diff(model.cuts) == pytest.approx(1, abs=0.1)
    # A topic without grades follows the others, and is far less sure.
    assert model.weights.mean[6, 1:] == pytest.approx(weights.mean(axis=0)[1:], abs=0.3)
    assert np.trace(model.weights.spread[6]) > 3 * np.trace(model.weights.spread[0])


def test_draws_have_the_mean_and_the_spread_that_it_states():
    generator = np.random.default_rng(2)
    features = np.column_stack([np.ones(40), generator.normal(size=(40, 3))])
    weights = fit(features, np.arange(2).repeat(20), generator.integers(2, size=40), 2, 2).weights

    drawn = weights.drawn(generator, 40_000)

    assert drawn.mean(axis=2) == pytest.approx(weights.mean, abs=0.02)
    assert np.cov(drawn[1]) == pytest.approx(weights.spread[1], abs=0.02)
