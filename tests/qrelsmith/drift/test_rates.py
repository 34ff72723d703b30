"""The quick form of benchmarks/drift_rates.py. Each bound fails a true rate of 5% once in 200."""

from functools import partial

import pytest
from scipy.stats import binom

from benchmarks.drift_rates import alarms, concept, days, embeddings, features


@pytest.mark.parametrize(
    ("trial", "trials"),
    [
        (partial(features, kinds=("number",), rows=100), 200),
        (partial(features, kinds=("category",), rows=100), 200),
        (partial(embeddings, rows=25), 150),
        (partial(embeddings, rows=25, repeats=True), 150),
        (partial(days, kind="category", wobble=0.5, rows=100), 60),
        (partial(days, kind="count", wobble=0.3, rows=100), 60),
        (partial(days, kind="embedding", wobble=1, rows=10), 40),
        (partial(concept, mix=1, topics=40, each=10), 80),
    ],
)
def test_false_alarms_come_at_the_stated_rate(trial, trials):
    assert (
        binom.ppf(0.0025, trials, 0.05) <= alarms(trial, trials) <= binom.isf(0.0025, trials, 0.05)
    )


@pytest.mark.parametrize(
    "trial",
    [
        partial(features, kinds=("number", "count", "category"), shift=0.4),
        partial(embeddings, shift=2.5, rows=60),
        partial(days, kind="number", wobble=0.1, shift=0.6),
        partial(days, kind="category", wobble=0.2, shift=1.2),
        partial(days, kind="embedding", wobble=0.2, shift=4, rows=15),
        partial(concept, level=-1.2, mix=1),
    ],
)
def test_a_clear_shift_is_found(trial):
    assert alarms(trial, 5) >= 4


def test_without_calibration_days_that_differ_alarm_far_too_often():
    trial = partial(days, kind="count", wobble=0.3, rows=100, calibrate=False)

    assert alarms(trial, 60) > binom.isf(0.0025, 60, 0.05)
