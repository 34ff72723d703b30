"""Old votes against new ones."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

from benchmarks.label_drift import Scene, replayed
from qrelsmith.stats.drift_verdict import verdict_on
from qrelsmith.stats.label_drift import measure_drift


def drift_of(items, levels=4):
    """Each item is a topic, its old votes and its new ones, as {assessor: level}."""
    rows = [
        (topic, number, is_new, by, level)
        for number, (topic, *rounds) in enumerate(items)
        for is_new, votes in zip((False, True), rounds, strict=True)
        for by, level in votes.items()
    ]
    columns = ["topic", "item", "is_new", "assessor", "level"]
    return measure_drift(pl.DataFrame(rows, columns, orient="row"), levels)


def test_a_persons_own_repeat_is_kept_out_of_the_comparison_with_others():
    drift = drift_of([("t", {"a": 0, "b": 1}, {"a": 0, "c": 3}), ("u", {"a": 2}, {"b": 2})])

    # Across: a-c 3, b-a 1, b-c 2. At once: 1 then, and 3 now. Topic u has no two at once.
    assert (drift.across.gap.value, drift.across.gap.items) == (2, 1)
    assert (drift.at_once.gap.value, drift.excess.gap.value) == (2, 0)
    assert (drift.own.gap.value, drift.own_shift.value) == (0, 0)
    assert (drift.shift.value, drift.items) == ((1.5 - 0.5 + 0) / 2, 2)
    assert drift.table == [[1, 0, 0, 1], [1, 0, 0, 1], [0, 0, 1, 0], [0, 0, 0, 0]]


def test_with_one_item_a_topic_the_interval_is_students():
    steps = np.random.default_rng(0).integers(-1, 3, 400)

    shift = drift_of([(n, {"a": 1}, {"b": 1 + int(step)}) for n, step in enumerate(steps)]).shift

    expected = stats.ttest_1samp(steps, 0).confidence_interval(0.975)
    assert (shift.low, shift.high) == pytest.approx(tuple(expected), abs=5e-4)


@pytest.mark.parametrize(
    ("items", "outcome", "words"),
    [
        ([(n, {"a": 1}, {"b": 1, "c": 1}) for n in range(10)], "too_small", "roughly 30 items"),
        ([(0, {"a": 0}, {"b": 3, "c": 3})] * 99, "too_small", "of one topic"),
        ([(n, {"a": 1}, {"b": 1, "c": 1}) for n in range(50)], "steady", "not clearly higher"),
        ([(n, {"a": 1}, {"a": 1}) for n in range(50)], "no_shift", "would go unnoticed"),
        ([(n, {"a": 2}, {"a": 1}) for n in range(20)], "drift", "lower, or stricter"),
        ([(n, {"a": 1}, {"b": 2, "c": 3}) for n in range(20)], "drift", "higher, or more lenient"),
        (
            [(n, {"a": 1}, dict.fromkeys("bc", n % 2 * 2)) for n in range(20)],
            "drift",
            "vote are further apart",
        ),
    ],
)
def test_the_verdict_says_what_was_found_or_why_it_cannot_tell(items, outcome, words):
    verdict = verdict_on(drift_of(items))

    assert verdict.outcome == outcome
    assert words in " ".join(verdict.reasons)


def test_without_a_new_vote_there_is_nothing_to_measure():
    assert drift_of([("t", {"a": 1, "b": 2}, {})]) is None


def test_no_drift_is_rarely_called_drift_though_people_differ_and_work_by_topic():
    drifts = replayed(Scene(topics=20), 80)

    assert sum(each.outcome == "drift" for each in drifts) <= 7


@pytest.mark.parametrize("scene", [Scene(leniency=0.5), Scene(redefined=0.6)])
def test_planted_drift_is_found(scene):
    assert sum(each.outcome == "drift" for each in replayed(scene, 15)) >= 12
