import numpy as np
import pytest
from scipy.special import expit

from qrelsmith.stats.mixed_logit import fit_logit, log_odds


def test_the_posterior_holds_the_true_odds_as_often_as_it_says():
    rng, topics = np.random.default_rng(0), 150
    topic = np.arange(topics).repeat(20)
    features = np.column_stack([np.ones(len(topic)), rng.normal(size=(len(topic), 3))])
    shared, own = np.array([-1, 1, 0, 0.5]), rng.normal(0, [1.5, 0.5, 0.3], (topics, 3))
    odds = features @ shared + (features[:, :3] * own[topic]).sum(axis=1)
    passed = rng.random(len(odds)) < expit(odds)

    fit = fit_logit(features, passed, topic, topics=topics, spreads=np.full(4, 3.0))

    drawn = log_odds(features, topic, *fit.draw(200, rng))
    low, high = np.quantile(drawn, [0.05, 0.95], axis=1)
    assert np.mean((low < odds) & (odds < high)) == pytest.approx(0.9, abs=0.04)
    assert fit.shared == pytest.approx(shared, abs=0.25)
    assert expit(drawn).mean() == pytest.approx(passed.mean(), abs=0.003)
