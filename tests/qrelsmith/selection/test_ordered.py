from collections import Counter

import polars as pl
import pytest

from qrelsmith.measures import parse_measure
from qrelsmith.selection.candidates import candidates_of
from qrelsmith.selection.goal import Goal
from qrelsmith.selection.strategies import STRATEGIES, choose
from tests.qrelsmith.selection.made_up import listing

RUNS = [listing(x="abcd", y="efgh"), listing(x="cbia", y="jfke")]


def chosen(strategy, budget, candidates=None, seed=0):
    candidates = candidates or candidates_of(RUNS)
    places = choose(strategy, candidates, budget, Goal(parse_measure("P@4"), (0, 1), seed)).places
    return candidates.pairs[places]["doc"].to_list()


def test_depth_takes_whole_ranks_first():
    assert set(chosen("depth", 4)) == set("acej")
    assert set(chosen("depth", 6)) == set("acejbf")


def test_depth_shares_a_part_of_a_rank_evenly_among_topics_and_by_chance_among_runs():
    picks = [sorted(chosen("depth", 2, seed=seed)) for seed in range(30)]

    assert set(map("".join, picks)) == {"ae", "aj", "ce", "cj"}


def test_fused_rank_puts_what_both_runs_list_before_what_one_puts_first():
    # x: c 1/11 + 1/13, b 2/12, a 1/11 + 1/14. y: f 2/12, e 1/11 + 1/14, j 1/11.
    assert set(chosen("fused", 2)) == set("cf")
    assert set(chosen("fused", 4)) == set("cfbe")


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_no_strategy_asks_for_what_is_graded_closed_or_in_no_run(strategy):
    known = pl.DataFrame({"topic": ["x", "x", "y"], "doc": ["a", "z", "e"], "grade": [1, 1, -1]})
    candidates = candidates_of(RUNS, known=known)
    candidates = candidates.closing(candidates.among(pl.DataFrame({"topic": "y", "doc": "j"})))

    assert Counter(chosen(strategy, 99, candidates)) == Counter("bcdiefghk")
    assert chosen(strategy, 0, candidates) == []
