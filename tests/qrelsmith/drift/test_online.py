from itertools import combinations, product
from math import dist, exp

import numpy as np
import polars as pl
import pytest

from benchmarks.drift_online import false_alarms, features, topics, until_alarm
from qrelsmith.drift.injection import into_features
from qrelsmith.drift.kernel import gaussian_kernel
from qrelsmith.drift.online import Detector, Progress, calibrate
from qrelsmith.drift.online_thresholds import thresholds_for
from qrelsmith.errors import InputError


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture(scope="module")
def detector():
    return calibrate(topics(np.random.default_rng(0), 300), run_time=1000)


def test_the_statistic_is_the_unbiased_mmd_of_the_last_ten_steps(detector, random):
    stream = topics(random, 47)
    window, reference = stream[15:45].tolist(), detector.reference.tolist()

    def mean(pairs):
        return np.mean([exp(-(dist(*pair) ** 2) / (2 * detector.bandwidth**2)) for pair in pairs])

    progress = detector.advance(detector.start(), stream)

    within = mean(combinations(window, 2)) + mean(combinations(reference, 2))
    assert progress.statistic == pytest.approx(within - 2 * mean(product(window, reference)), 1e-4)
    assert (progress.steps, len(progress.waiting)) == (15, 2)


@pytest.mark.parametrize("source", [topics, features])
def test_storing_between_batches_of_any_size_changes_nothing(source, random):
    detector, stream = calibrate(source(random, 300), run_time=20), source(random, 400)
    whole = detector.advance(detector.start(), stream)

    resumed, stored = Detector.from_bytes(detector.to_bytes()), detector.start().to_bytes()
    for start, stop in [(0, 1), (1, 1), (1, 8), (8, 200), (200, 400)]:
        stored = resumed.advance(Progress.from_bytes(stored), stream[start:stop]).to_bytes()

    assert whole.alarms
    np.testing.assert_equal(vars(Progress.from_bytes(stored)), vars(whole))


@pytest.mark.parametrize("source", [topics, features])
def test_with_no_drift_the_run_time_is_the_setting(source):
    alarms = sum(false_alarms(source, 30, rows=300, steps=600, seed=seed) for seed in range(8))

    assert 8 * 600 / alarms == pytest.approx(30, rel=0.25)


def test_a_false_alarm_is_as_likely_in_the_first_steps_as_later(random):
    points = topics(random, 200)
    kernel = gaussian_kernel(points, points, 10)
    thresholds = np.array(thresholds_for(kernel.copy(), 20, random))
    np.fill_diagonal(kernel, 0)
    # Plain streams: 20 shuffled rows are the window, which moves on by 2, and 160 the reference.
    places = random.permuted(np.tile(np.arange(200), (4000, 1)), axis=1)
    running, chances = np.ones(4000, bool), []
    for step, threshold in enumerate(thresholds):
        inside = (places >= 2 * step) & (places < 2 * step + 20)
        weights = inside / 20 - (places >= 40) / 160
        within = [((side @ kernel) * side).sum(axis=1) for side in (inside, places >= 40)]
        biased = ((weights @ kernel) * weights).sum(axis=1)
        over = biased + within[0] / (20**2 * 19) + within[1] / (160**2 * 159) > threshold
        chances.append(over[running].mean())
        running &= ~over

    assert chances == pytest.approx([1 / 20] * 10, abs=0.013)


def test_drift_raises_one_alarm_that_ends_after_it(detector, random):
    calm = detector.advance(detector.start(), topics(random, 60))
    moved = detector.advance(calm, topics(random, 90) + 2)
    lately = detector.advance(moved, topics(random, 30))
    later = detector.advance(lately, topics(random, 30))

    assert [each.drifting for each in (calm, moved, lately, later)] == [False, True, True, False]
    assert lately.statistic < lately.threshold
    [alarm] = later.alarms
    assert 20 < alarm <= 25


def test_a_new_category_or_a_lost_feature_is_drift(random):
    detector, stream = calibrate(features(random, 500), run_time=1000), features(random, 100)

    assert not until_alarm(detector, stream.with_columns(unseen=1)[::-1]).alarms
    assert until_alarm(detector, into_features(stream, "language", share=0.6, seed=0)).alarms
    assert until_alarm(detector, stream.drop("query_length")).alarms


def test_a_reference_that_never_varies_alarms_only_on_a_change():
    same = pl.DataFrame({"language": ["en"] * 200, "age": [float("nan")] * 200, "words": [2] * 200})
    detector = calibrate(same, run_time=20)

    assert not until_alarm(detector, same).alarms
    assert until_alarm(detector, same.with_columns(words=3)).alarms


def test_the_seed_decides_the_calibration(random):
    rows = topics(random, 200)

    first, again, other = (calibrate(rows, run_time=20, seed=n).thresholds for n in (1, 1, 2))

    assert first == again != other


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (np.zeros((3, 5)), "vectors of 32 numbers, not 5"),
        (np.full((3, 32), np.nan), "NaN"),
        (np.full((3, 32), 1e60), "too large"),
        (np.zeros(32), "one to a row"),
        (pl.DataFrame({"a": [1]}), "only embeddings"),
    ],
)
def test_rows_that_do_not_fit_are_refused(detector, rows, cause):
    with pytest.raises(InputError, match=cause):
        detector.advance(detector.start(), rows)


@pytest.mark.parametrize(
    ("rows", "run_time", "cause"),
    [(199, 100, "at least 200 rows"), (200, 19, "from 20 to 110,000"), (200, np.nan, "not nan")],
)
def test_settings_that_cannot_be_simulated_are_refused(rows, run_time, cause):
    with pytest.raises(InputError, match=cause):
        calibrate(np.zeros((rows, 2)), run_time=run_time)
