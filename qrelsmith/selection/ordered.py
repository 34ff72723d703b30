"""The strategies that put the candidates in one order, whatever their grades turn out to be."""

import numpy as np

from qrelsmith.measures.lists import Integers
from qrelsmith.selection.candidates import Candidates
from qrelsmith.selection.goal import Chosen, Goal
from qrelsmith.stats.pairs import DECIMALS, Floats

# Reciprocal rank fusion's usual 60 is made for lists of a thousand. Scores hang on the top ten.
_FUSION_OFFSET = 10


def by_depth(candidates: Candidates, budget: int, goal: Goal) -> Chosen:
    """Every run's first result, then every second. The last rank is shared evenly among topics."""
    places = _shuffled(candidates, goal.seed)
    rank = candidates.best_rank[places]
    turn = _turns(rank * candidates.topics + candidates.topic[places])
    return Chosen(places[np.lexsort((turn, rank))][:budget])


def by_fused_rank(candidates: Candidates, budget: int, goal: Goal) -> Chosen:
    """Each topic's best by reciprocal rank fusion, then each topic's second best."""
    places = _shuffled(candidates, goal.seed)
    places = places[np.argsort(-fused_scores(candidates)[places], kind="stable")]
    return Chosen(places[np.argsort(_turns(candidates.topic[places]), kind="stable")][:budget])


def fused_scores(candidates: Candidates) -> Floats:
    _, pair, rank = candidates.results.T
    scores = np.bincount(pair, 1 / (_FUSION_OFFSET + rank), candidates.pairs.height)
    return scores.astype(np.float64).round(DECIMALS)


def _shuffled(candidates: Candidates, seed: int) -> Integers:
    return np.random.default_rng(seed).permutation(np.flatnonzero(candidates.is_open))


def _turns(groups: Integers) -> Integers:
    """For each entry, how many of its group come before it."""
    order = np.argsort(groups, kind="stable")
    turns = np.empty(len(groups), np.int64)
    turns[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return turns
