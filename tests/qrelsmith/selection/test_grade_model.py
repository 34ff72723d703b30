import numpy as np
import pytest
from scipy.stats import norm

from qrelsmith.selection.grade_model import at_step, fit


def test_it_recovers_the_chances_that_made_the_grades():
    generator = np.random.default_rng(1)
    topic = np.arange(6).repeat(500)
    features = np.column_stack([np.ones(3000), generator.normal(size=(3000, 4)) / 2])
    weights = generator.normal([0, 1.5, 0, -1, 0], 0.5, (6, 5))
    # The second step is steeper, and more so in some topics.
    steps = np.column_stack([np.zeros(6), np.linspace(0, -1.5, 6)])
    merit = (features * weights[topic]).sum(axis=1, keepdims=True) + steps[topic]
    level = (merit + generator.normal(size=(3000, 2)) > 0).cumprod(axis=1).sum(axis=1)

    found = fit(features, topic, level, topics=7, levels=3)

    for step in (0, 1):
        mean, variance = found.merit(at_step(features, step, 3), topic)
        chances = norm.cdf(mean / np.sqrt(1 + variance))
        assert np.abs(chances - norm.cdf(merit[:, step])).mean() < 0.04
    # A topic without grades follows the others, and is far less sure.
    assert found.mean[6, 1:5] == pytest.approx(weights.mean(axis=0)[1:], abs=0.3)
    assert np.trace(found.spread[6, 1:5, 1:5]) > 3 * np.trace(found.spread[0, 1:5, 1:5])


def test_draws_have_the_mean_and_the_spread_that_it_states():
    generator = np.random.default_rng(2)
    features = np.column_stack([np.ones(40), generator.normal(size=(40, 3))])
    weights = fit(features, np.arange(2).repeat(20), generator.integers(2, size=40), 2, 2)

    drawn = weights.drawn(generator, 40_000)

    assert drawn.mean(axis=2) == pytest.approx(weights.mean, abs=0.04)
    assert np.cov(drawn[1]) == pytest.approx(weights.spread[1], abs=0.04)
