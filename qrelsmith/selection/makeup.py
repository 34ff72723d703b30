"""How a pool grows with depth, who brings it, and what else its budget could buy."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from qrelsmith.measures.lists import Integers
from qrelsmith.selection.candidates import Candidates, Mask
from qrelsmith.selection.likeness import TOP


class Reach(NamedTuple):
    depth: int
    """The deepest rank down to which every pair is paid for."""
    pairs: int
    top_judged: float
    """The share of the runs' top results that is then judged."""


def draw_topics(topics: Iterable[str], count: int, seed: int) -> list[str]:
    """Sorted. With the same seed, a larger draw holds the smaller."""
    listed = sorted(set(topics))
    drawn = np.random.default_rng(seed).permutation(len(listed))[:count]
    return [listed[place] for place in sorted(drawn)]


def pairs_by_depth(candidates: Candidates, counted: Mask) -> Integers:
    """At place k, how many of the counted pairs some run has in its top k."""
    ranks = candidates.best_rank
    at_rank = np.bincount(ranks[counted & (ranks > 0)], minlength=ranks.max(initial=0) + 1)
    return at_rank.cumsum()


def reach_of(candidates: Candidates, budget: int, counted: Mask, unpaid: Mask) -> Reach:
    """How deep so many pairs go among the counted ones, if only the unpaid ones cost anything."""
    costs = pairs_by_depth(candidates, counted & unpaid)
    depth = int(np.searchsorted(costs, budget, side="right")) - 1
    _, pair, rank = candidates.results.T
    top = pair[(rank <= TOP) & counted[pair]]
    judged = ~unpaid[top] | (candidates.best_rank[top] <= depth)
    return Reach(depth, int(costs[depth]), float(judged.mean()) if len(top) else 0.0)


def brought_by(
    candidates: Candidates, pooled: Mask, team_of_run: Integers, depth: int
) -> tuple[Integers, Integers]:
    """For each team, how many pooled pairs it has in its top `depth`, and how many it alone has.

    A pair from further down goes to the teams that rank it highest.
    """
    run, pair, rank = candidates.results.T
    counts = pooled[pair] & (rank <= np.maximum(candidates.best_rank[pair], depth))
    teams = int(team_of_run.max(initial=0)) + 1
    pair, team = np.divmod(np.unique(pair[counts] * teams + team_of_run[run[counts]]), teams)
    is_alone = np.bincount(pair)[pair] == 1
    return np.bincount(team, minlength=teams), np.bincount(team[is_alone], minlength=teams)
