import ir_measures
import numpy as np
import polars as pl
import pytest
from scipy.stats import kendalltau

from qrelsmith.measures import parse_measure
from qrelsmith.selection.candidates import PAIR
from qrelsmith.selection.depth import depth_pool
from qrelsmith.selection.replay import Collection
from qrelsmith.selection.strategies import STRATEGIES
from tests.qrelsmith.selection.made_up import collection, listing

NDCG = parse_measure("nDCG@10")
QRELS, RUNS = collection(0)


def peers_scores(qrels, runs, measure="nDCG@10"):
    measure = ir_measures.parse_measure(measure)
    graded = [ir_measures.Qrel(*row) for row in qrels.iter_rows()]
    listed = (run.select(*PAIR, -pl.col("rank").cast(float)).rows() for run in runs)
    scored = ([ir_measures.ScoredDoc(*row) for row in rows] for rows in listed)
    return np.array([measure.calc_aggregate(graded, each) for each in scored])


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_strategy_spends_its_budget_and_sees_only_the_grades_that_it_has_paid_for(strategy):
    first = Collection(QRELS, RUNS, NDCG).replay(strategy, budget=70, seed=3)
    unpaid = QRELS.join(first.judged, on=PAIR, how="anti").with_columns(grade=7 - pl.col("grade"))
    other = pl.concat([unpaid, first.judged], how="vertical_relaxed")

    second = Collection(other, RUNS, NDCG).replay(strategy, budget=70, seed=3)

    assert first.judged.select(PAIR).n_unique() == first.judged.height == 70
    assert second.judged.equals(first.judged)
    assert second.estimates.value.tolist() == first.estimates.value.tolist()
    expected = kendalltau(first.estimates.value, peers_scores(QRELS, RUNS)).statistic
    assert first.kendall_tau == pytest.approx(expected)


def test_a_plain_score_counts_a_topic_without_judgments_as_0():
    replay = Collection(QRELS, RUNS, NDCG).replay("depth", budget=4, seed=1)

    assert replay.estimates.value == pytest.approx(peers_scores(replay.judged, RUNS) * 4 / 12)


@pytest.mark.parametrize("measure", ["nDCG@10", "P(rel=2)@5", "AP", "RR(rel=3)"])
def test_with_nothing_left_to_estimate_the_estimates_are_the_scores(measure):
    qrels, runs = collection(1, topics=3, docs=25, runs=3, depth=10)

    replay = Collection(qrels, runs, parse_measure(measure)).replay("adaptive", budget=999, seed=0)

    pooled = qrels.join(depth_pool(runs, depth=parse_measure(measure).cutoff or 10), on=PAIR)
    assert replay.judged.sort(PAIR).equals(pooled.sort(PAIR))
    for found in (replay.estimates.low, replay.estimates.value, replay.estimates.high):
        assert found == pytest.approx(peers_scores(pooled, runs, measure))


def test_adaptive_spends_nothing_on_what_all_runs_agree_on():
    shared = {f"same{n}": "abcde" for n in range(10)}
    runs = [listing(**shared, odd="abcde"), listing(**shared, odd="fghij")]
    qrels = pl.concat(runs).select(PAIR).unique().with_columns(grade=1)

    replay = Collection(qrels, runs, parse_measure("P@5")).replay("adaptive", budget=10, seed=0)

    assert set(replay.judged["topic"]) == {"odd"}


def test_adaptive_beats_depth_and_its_intervals_mostly_hold_the_pools_scores():
    taus, held = {"adaptive": [], "depth": []}, []
    for seed in range(6):
        qrels, runs = collection(seed)
        qrels = qrels.join(depth_pool(runs, depth=10), on=PAIR)
        replays = {s: Collection(qrels, runs, NDCG).replay(s, budget=100, seed=0) for s in taus}
        for strategy, replay in replays.items():
            taus[strategy].append(replay.kendall_tau)
        found, truth = replays["adaptive"].estimates, peers_scores(qrels, runs)
        held += ((found.low <= truth) & (truth <= found.high)).tolist()

    assert np.mean(taus["adaptive"]) > np.mean(taus["depth"])
    assert np.mean(held) > 0.85


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("grade", [0, 2])
@pytest.mark.parametrize("runs", [[listing(x="a")], [listing(x="ab", y="c")] * 2])
def test_one_run_copies_and_a_single_grade_give_finite_estimates_and_no_tau(strategy, grade, runs):
    qrels = pl.DataFrame({"topic": ["x", "x", "y"], "doc": ["a", "b", "c"], "grade": grade})

    replay = Collection(qrels, runs, NDCG).replay(strategy, budget=1, seed=0)

    assert ((replay.estimates.value >= 0) & (replay.estimates.value <= 1)).all()
    assert np.isnan(replay.kendall_tau)


@pytest.mark.parametrize("strategy", ["sampled", "adaptive"])
@pytest.mark.parametrize("measure", ["nDCG(gains={1:0,2:1})@10", "GMAP", "NumRelRet"])
def test_a_full_budget_gives_the_full_scores_though_no_run_answers_a_topic(strategy, measure):
    qrels = pl.DataFrame({"topic": list("xxyz"), "doc": list("abca"), "grade": [2, 1, 3, 2]})
    runs = [listing(x="ab", y="dc"), listing(x="dba", y="c")]
    whole = Collection(qrels, runs, parse_measure(measure))

    replay = whole.replay(strategy, budget=9, seed=0)

    assert replay.estimates.value == pytest.approx(whole.full)
