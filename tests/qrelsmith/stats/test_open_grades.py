"""Stakes, bounds and estimates, against ir_measures on every way the disputes could end."""

from functools import cache
from itertools import combinations, product

import ir_measures
import numpy as np
import pytest

from qrelsmith.errors import InputError
from qrelsmith.measures import parse_measure
from qrelsmith.stats.open_grades import OpenGrades
from qrelsmith.stats.outlook import bounds_of, estimates_of
from qrelsmith.stats.stakes import in_batches, rolled_up_chances, ruling_chances, stakes
from qrelsmith.stats.yardstick import Yardstick

PAIRS, RUNS, SCALE = 10, 3, [0, 1, 3]
CASES = list(product(["nDCG@3", "P(rel=2)@3", "nDCG(gains={0:0,1:5,3:2})@3"], range(6)))


@cache
def case(name, seed):
    """Two topics with three disputes, and the runs' scores for each outcome, from the oracle."""
    generator = np.random.default_rng(seed)
    topic = np.arange(PAIRS) // 5
    # With odd seeds, all that is relevant is in dispute.
    level = generator.integers(3, size=PAIRS) * (seed % 2 == 0)
    disputed = generator.permutation(PAIRS)[:3]
    chances = np.column_stack([generator.dirichlet([2] * 3, size=3), np.zeros(3)])
    results = [
        (run, 5 * t + int(doc), rank)
        for run, t in product(range(RUNS), range(2))
        for rank, doc in enumerate(generator.permutation(5)[:3], 1)
    ]
    yardstick = Yardstick.of(parse_measure(name), SCALE)
    grades = OpenGrades(yardstick, topic, level, disputed, chances, RUNS, np.array(results))
    runs = [
        [ir_measures.ScoredDoc(str(topic[p]), str(p), -rank) for r, p, rank in results if r == run]
        for run in range(RUNS)
    ]
    measure, scores = ir_measures.parse_measure(name), {}
    for outcome in product(range(3), repeat=3):
        ruled = dict(enumerate(level)) | dict(zip(disputed, outcome, strict=True))
        qrels = [ir_measures.Qrel(str(topic[p]), str(p), SCALE[at]) for p, at in ruled.items()]
        oracle = ir_measures.evaluator([measure], qrels)
        scores[outcome] = np.array([oracle.calc_aggregate(run)[measure] for run in runs])
    return grades, scores, tuple(level[disputed])


@pytest.mark.parametrize(("name", "seed"), CASES)
def test_a_stake_is_the_expected_movement_of_the_gaps_between_runs(name, seed):
    grades, scores, now = case(name, seed)
    squares = np.zeros(3)
    for dispute, level in product(range(3), range(3)):
        moved = scores[(*now[:dispute], level, *now[dispute + 1 :])] - scores[now]
        gaps = [(a - b) ** 2 for a, b in combinations(moved, 2)]
        squares[dispute] += grades.chances[dispute, level] * np.mean(gaps)

    assert grades.scores == pytest.approx(scores[now])
    assert stakes(grades) == pytest.approx(np.sqrt(squares), abs=1e-7)


@pytest.mark.parametrize(("name", "seed"), CASES)
def test_no_outcome_leaves_the_bounds_and_those_of_precision_are_reached(name, seed):
    grades, scores, _ = case(name, seed)
    every = np.array(list(scores.values()))
    leads = (every[:, :, None] - every[:, None, :]).round(9)
    places = 1 + (leads < 0).sum(axis=2)

    bounds = bounds_of(grades)

    assert every.clip(*bounds.scores.T) == pytest.approx(every)
    assert (places.clip(*bounds.places.T) == places).all()
    assert (bounds.least_lead <= leads + 1e-8).all()
    if name.startswith("P"):
        assert bounds.least_lead == pytest.approx(leads.min(axis=0), abs=1e-8)
        assert pytest.approx(np.array([every.min(axis=0), every.max(axis=0)])) == bounds.scores.T


@pytest.mark.parametrize("seed", [0, 2, 4])
def test_the_drawn_chance_that_the_order_holds_is_near_the_exact_one(seed):
    grades, scores, now = case("nDCG@3", seed)
    order = {key: np.sign(np.subtract.outer(s, s).round(9)).tolist() for key, s in scores.items()}
    exact = sum(grades.chances[range(3), key].prod() for key in scores if order[key] == order[now])

    found = estimates_of(grades, draws=1500, seed=0, lean=0)

    assert found.order_holds == pytest.approx(exact, abs=0.04)


def test_many_disputes_do_not_average_out_since_the_adjudicator_may_lean():
    pairs = np.arange(100)
    results = np.column_stack([0 * pairs, pairs, pairs + 1])
    yardstick, even = Yardstick.of(parse_measure("P@100"), [0, 1]), np.tile([0.5, 0.5, 0], (100, 1))
    grades = OpenGrades(yardstick, 0 * pairs, 0 * pairs, pairs, even, 1, results)

    alone, leaning = (estimates_of(grades, draws=1000, seed=0, lean=x).scores[0] for x in (0, 1))

    # The binomial's 0.5 +/- 1.96 * 0.05, and the logistic function at +/- 1.96.
    assert alone == pytest.approx([0.4, 0.6], abs=0.02)
    assert leaning == pytest.approx([0.12, 0.88], abs=0.04)


@pytest.mark.parametrize("name", ["AP", "nDCG", "nDCG@101", "P(judged_only=True)@10"])
def test_other_measures_are_refused(name):
    with pytest.raises(InputError, match="choose nDCG or P"):
        Yardstick.of(parse_measure(name), SCALE)


def test_a_guess_from_the_votes_gives_way_to_rulings_on_like_votes():
    rulings = [([2, 0], 3)] * 5

    like, unlike, unvoted = ruling_chances([[0, 2], [0, 1], []], rulings, levels=4)

    assert unlike == pytest.approx([0.45, 0.45, 0.05, 0.05, 0])
    assert like == pytest.approx([0.2, 0.075, 0.2, 0.525, 0])
    assert unvoted == pytest.approx([0.25, 0.25, 0.25, 0.25, 0])


def test_a_documents_chances_follow_its_roll_up():
    even = np.array([0.25, 0.25, 0.25, 0.25, 0])

    assert rolled_up_chances([2], [even], "highest") == pytest.approx([0, 0, 0.75, 0.25, 0])
    assert rolled_up_chances([], [even, even], "highest") == pytest.approx(
        np.array([1, 3, 5, 7, 0]) / 16, abs=0.08
    )


def test_a_batch_ends_at_twenty_or_where_stakes_fall_but_not_between_equals():
    assert in_batches(np.linspace(2, 1, 45)).tolist() == [1] * 20 + [2] * 20 + [3] * 5
    assert in_batches(np.array([0.1, 0, 1, 0.5])).tolist() == [2, 0, 1, 1]
    assert in_batches(np.ones(30)).tolist() == [1] * 30
