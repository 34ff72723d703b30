import numpy as np
import polars as pl
import pytest

from qrelsmith.measures import parse_measure
from qrelsmith.selection.candidates import candidates_of
from qrelsmith.selection.goal import Goal
from qrelsmith.selection.sampled import draw_sample
from tests.qrelsmith.selection.made_up import collection, listing

QRELS, RUNS = collection(0, topics=6, docs=40, runs=4, depth=12)
CANDIDATES = candidates_of(RUNS)
SIZE = CANDIDATES.pairs.height


def draw(budget, candidates=CANDIDATES, *, seed=0, measure="nDCG@5"):
    return draw_sample(candidates, budget, Goal(parse_measure(measure), (0, 1, 2, 3), seed))


@pytest.mark.parametrize("measure", ["nDCG@5", "P@1", "AP"])
@pytest.mark.parametrize("budget", [1, 5, 12, 13, 47, SIZE - 1, SIZE, 10 * SIZE])
def test_the_budget_is_spent_exactly_and_every_pair_has_a_chance(budget, measure):
    chosen = draw(budget, measure=measure)

    assert len(set(chosen.places)) == len(chosen.places) == min(budget, SIZE)
    assert sorted(chosen.places) == chosen.sample["drawn"].arg_true().to_list()
    assert chosen.sample["topic", "doc"].equals(CANDIDATES.pairs)
    assert chosen.sample["probability"].is_between(0, 1, closed="right").all()
    assert chosen.sample["probability"].sum() == pytest.approx(len(chosen.places))


@pytest.mark.parametrize("budget", [12, 30, 90])
def test_a_chance_is_the_drawn_share_of_the_stratum_as_five_column_qrels_assume(budget):
    share = pl.col("drawn").mean().over("topic", "stratum")

    frame = draw(budget).sample.with_columns(share=share)

    assert frame["probability"].to_list() == pytest.approx(frame["share"].to_list())


@pytest.mark.parametrize("budget", [5, 50])
def test_pairs_are_drawn_as_often_as_their_probabilities_say(budget):
    frames = [draw(budget, seed=seed).sample for seed in range(300)]
    drawn, chance = (np.array([each[name] for each in frames]) for name in ("drawn", "probability"))

    errors = (drawn - chance).sum(axis=0) / np.sqrt((chance * (1 - chance)).sum(axis=0) + 1e-9)

    assert np.abs(errors).max() < 4.5
    assert errors.std() < 1.2


def test_what_the_runs_put_first_is_likelier_than_what_lies_below_the_cutoff():
    chance = draw(60).sample["probability"].to_numpy()

    first, below = chance[CANDIDATES.best_rank == 1], chance[CANDIDATES.best_rank > 5]

    assert first.mean() > 3 * below.mean()


def test_graded_pairs_are_a_certain_stratum_and_closed_ones_are_left_out():
    known = pl.DataFrame({"topic": "t", "doc": ["a", "z"], "grade": [0, 2]})
    candidates = candidates_of([listing(t="abcd")], known=known)
    closed = candidates.pairs["doc"].is_in(["a", "b"]).to_numpy()

    chosen = draw(5, candidates.closing(closed))

    assert sorted(candidates.pairs["doc"][chosen.places]) == ["c", "d"]
    assert chosen.sample["doc"].to_list() == ["a", "c", "d", "z"]
    certain = chosen.sample.filter(stratum=1)["doc", "probability", "drawn"]
    assert certain.rows() == [("a", 1, True), ("z", 1, True)]


def test_nothing_is_drawn_without_a_budget_or_open_pairs():
    assert len(draw(0).places) == 0
    assert len(draw(9, candidates_of([])).places) == 0
    assert len(draw(9, candidates_of(RUNS, known=QRELS)).places) == 0


def test_the_seed_decides_the_draw():
    assert draw(30, seed=1).places.tolist() == draw(30, seed=1).places.tolist()
    assert set(draw(30, seed=1).places) != set(draw(30, seed=2).places)
