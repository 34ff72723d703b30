from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from benchmarks.replays import generated_track
from qrelsmith.measures import parse_measure
from qrelsmith.selection.candidates import UNKNOWN, candidates_of
from qrelsmith.selection.goal import Estimates, Goal
from qrelsmith.selection.sampled import draw_sample
from qrelsmith.stats.labels_saved import labels_saved
from qrelsmith.stats.sample_design import Design
from qrelsmith.stats.sample_estimates import estimate_from_sample, why_no_interval
from tests.qrelsmith.selection.made_up import listing

NDCG = parse_measure("nDCG@10")
TRACK = generated_track(topics=16, runs=6, docs=150, depth=20, cuts=(1.0, 1.8))
GRADES = TRACK.candidates.grades_in(TRACK.qrels)


def replay(budget, measure=NDCG):
    return next(TRACK.replays(measure, budget, range(1)))


def width(estimates):
    return np.mean(estimates.high - estimates.low)


def holds(estimates, truth):
    return (estimates.low <= truth) & (truth <= estimates.high)


@pytest.mark.parametrize(("spelling", "model"), [("nDCG@10", None), ("P@10", "good")])
def test_intervals_cover_at_their_rate_without_being_much_too_wide(spelling, model):
    measure = parse_measure(spelling)
    truth, replays = TRACK.truth(measure), TRACK.replays(measure, 160, range(60))

    found = [estimate_from_sample(*each, TRACK.labels.get(model)) for each in replays]

    errors = np.array([each.value for each in found]) - truth
    assert np.mean([holds(each, truth) for each in found]) >= 0.93
    assert abs(errors.mean()) < 0.02
    assert np.mean([width(each) for each in found]) < 1.5 * 3.92 * errors.std()


@pytest.mark.parametrize(
    "spelling",
    [
        "nDCG@10",
        'nDCG(dcg="exp-log2")@3',
        "nDCG(gains={0:1,1:5})@50",
        "P(rel=2)@5",
        "P(rel=3)@5",
        "RBP@10",
    ],
)
def test_a_sample_of_everything_gives_the_scores_themselves(spelling):
    measure = parse_measure(spelling)

    found = estimate_from_sample(*replay(10**6, measure), TRACK.labels["guessing"])

    for each in (found.low, found.value, found.high):
        assert each == pytest.approx(TRACK.truth(measure))


def test_a_good_model_saves_labels_and_one_that_guesses_does_little_harm():
    drawn = replay(200)
    plain = estimate_from_sample(*drawn)

    good, guessing = (estimate_from_sample(*drawn, each) for each in TRACK.labels.values())

    assert width(good) < 0.85 * width(plain)
    assert width(guessing) == pytest.approx(width(plain), rel=0.12)
    larger = estimate_from_sample(*replay(200 + labels_saved(*drawn, plain, good)))
    assert width(larger) == pytest.approx(width(good), rel=0.2)
    assert labels_saved(*drawn, good, plain) == 0


def test_labels_saved_follow_the_textbook_for_a_simple_random_sample():
    candidates = candidates_of([listing(t=[f"{n:03}" for n in range(100)])])
    sample = candidates.pairs.with_columns(stratum=1, probability=0.2, drawn=pl.col("doc") < "020")
    judged = candidates.knowing(np.arange(20), np.zeros(20, int))
    plain, powered = (Estimates(*np.array([[0.5], [0.5 - x], [0.5 + x]])) for x in (0.2, 0.1))

    # The variance goes as 1/n - 1/100, which is a quarter as much at 50 as at 20.
    assert labels_saved(judged, sample, Goal(NDCG, (0, 1), 0), plain, powered) == 30


def test_a_model_that_labelled_only_the_sample_does_not_narrow_the_intervals():
    candidates, sample, goal = replay(200)

    powered = estimate_from_sample(candidates, sample, goal, candidates.grades)

    assert width(powered) > 0.9 * width(estimate_from_sample(candidates, sample, goal))


def test_a_model_that_labelled_only_the_holes_does_not_widen_the_intervals():
    candidates, sample, goal = replay(200)
    labels = np.where(candidates.grades == UNKNOWN, TRACK.labels["good"], UNKNOWN)

    powered = estimate_from_sample(candidates, sample, goal, labels)

    plain = estimate_from_sample(candidates, sample, goal)
    assert width(powered) == pytest.approx(width(plain), rel=0.1)


def test_the_draws_of_a_run_that_is_gone_take_no_weight_from_the_others():
    runs = [listing(t="abcd"), listing(t="wxyz")]
    drawn = pl.col("doc").is_in(["a", "w"])
    sample = candidates_of(runs).pairs.with_columns(stratum=2, probability=0.25, drawn=drawn)
    left = candidates_of(runs[:1], known=sample.filter("drawn").with_columns(grade=1))

    assert Design.of(left, sample).stands_for[0] == 3, "a stands for b, c and d."


def test_a_model_that_flatters_one_run_does_not_raise_its_estimate():
    run, pair, rank = TRACK.candidates.results.T
    labels = GRADES.copy()
    labels[pair[(run == 5) & (rank <= 10)]] = 2

    found = [estimate_from_sample(*each, labels) for each in TRACK.replays(NDCG, 200, range(12))]

    mean = np.mean([each.value[5] for each in found])
    assert mean == pytest.approx(TRACK.truth(NDCG)[5], abs=0.035)


def test_intervals_narrow_as_the_drawn_pairs_get_their_grades():
    goal = Goal(NDCG, (0, 1, 2), 0)
    chosen = draw_sample(TRACK.candidates, 300, goal)
    parts = [chosen.places[:count] for count in (0, 1, 100, 300)]

    found = [
        estimate_from_sample(TRACK.candidates.knowing(part, GRADES[part]), chosen.sample, goal)
        for part in parts
    ]

    assert width(found[0]) == 1 >= width(found[1]) > width(found[2]) > width(found[3])
    assert np.mean([holds(each, TRACK.truth(NDCG)) for each in found]) > 0.9


def test_a_later_runs_holes_may_have_any_grade():
    runs, goal = [listing(t="abcd"), listing(t="abxy")], Goal(parse_measure("P@4"), (0, 1), 0)
    sample = draw_sample(candidates_of(runs[:1]), 4, goal).sample
    known = pl.DataFrame({"topic": "t", "doc": list("abcd"), "grade": [1, 0, 1, 1]})

    found = estimate_from_sample(candidates_of(runs, known=known), sample, goal)

    assert (found.low[0], found.high[0]) == pytest.approx((0.75, 0.75))
    assert found.low[1] <= 0.25 < found.value[1] < 0.75 <= found.high[1]


def test_earlier_qrels_of_only_relevant_pairs_do_not_mislead():
    earlier = np.flatnonzero(GRADES > 0)[::2]
    track = replace(TRACK, candidates=TRACK.candidates.knowing(earlier, GRADES[earlier]))

    found = [estimate_from_sample(*each) for each in track.replays(NDCG, 160, range(10))]

    assert np.mean([each.value - TRACK.truth(NDCG) for each in found]) == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("spelling", ["AP", "R@10", "nDCG", "P(judged_only=True)@5", "xinfAP"])
def test_other_measures_get_a_value_without_an_interval(spelling):
    measure = parse_measure(spelling)

    found = estimate_from_sample(*replay(400, measure))

    assert f"no interval for {spelling}: choose nDCG, P or RBP" in why_no_interval(measure)
    assert np.isnan([found.low, found.high]).all()
    assert np.corrcoef(found.value, TRACK.truth(measure))[0, 1] > 0.9


def test_a_model_with_no_label_changes_only_the_random_numbers():
    drawn = replay(200)

    found = estimate_from_sample(*drawn, np.full(len(GRADES), UNKNOWN))

    assert found.value == pytest.approx(estimate_from_sample(*drawn).value, abs=0.015)
