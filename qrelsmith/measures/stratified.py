"""xinfAP and infNDCG (Yilmaz, Kanoulas and Aslam, 2008), as NIST's sample_eval defines them.

The qrels list the whole pool, with a negative grade for what was not drawn. A cell is one
stratum of one topic.
"""

import numpy as np
from numpy.typing import NDArray

from qrelsmith.measures.lists import GradedLists, Integers, Scores, ratio
from qrelsmith.measures.measure import Definition
from qrelsmith.measures.ndcg import discounted_gains
from qrelsmith.measures.parameters import RELEVANCE_LEVEL
from qrelsmith.ranking import count_within

_DEPTH = 1000
_LEAST_DEPTH_OF_NIST = 100
_SMOOTHING = 1e-5


def extended_inferred_ap(run: GradedLists, ideal: GradedLists, *, cutoff: int, rel: int) -> Scores:
    """Pooled results above a hit are relevant as often as the judged ones of their stratum."""
    run = run.top(cutoff)
    cell, pooled = _cells(run, ideal)
    weights = _weights(ideal, pooled)
    is_hit = run.grade >= rel
    marks = np.stack([np.ones(len(cell), np.bool_), run.grade >= 0, is_hit])
    counts = _running_counts(marks, cell)
    # Each result changes the expected number of hits in its own stratum only.
    steps = _expected_hits(counts) - _expected_hits(counts - marks)
    precisions = (1 + run.accumulate(np.add, steps) - steps) / run.rank
    relevant = ideal.total(weights[pooled] * (ideal.grade >= rel))
    return ratio(run.total(weights[cell] * is_hit * precisions), relevant)


def inferred_ndcg(run: GradedLists, ideal: GradedLists, *, cutoff: int) -> Scores:
    """A run's judged results stand for its others of the same stratum, so it can exceed 1."""
    run = run.top(cutoff)
    cell, pooled = _cells(run, ideal)
    gained = run.total(_weights(run, cell)[cell] * discounted_gains(run).clip(0))
    return ratio(gained, _inferred_ideal(ideal, _weights(ideal, pooled)[pooled], cutoff))


def _cells(run: GradedLists, ideal: GradedLists) -> tuple[Integers, Integers]:
    """The cell of each entry of the run, and of the pool."""
    if run.stratum is None or ideal.stratum is None:
        return run.topic, ideal.topic
    width = int(ideal.stratum.max(initial=0)) + 1
    keys = ideal.topic.astype(np.int64) * width + ideal.stratum
    cells, pooled = np.unique(keys, return_inverse=True)
    return np.searchsorted(cells, run.topic.astype(np.int64) * width + run.stratum), pooled


def _weights(lists: GradedLists, cell: Integers) -> Scores:
    """For each cell, its entries over its judged ones."""
    return ratio(np.bincount(cell), np.bincount(cell, lists.grade >= 0))


def _running_counts(marks: NDArray[np.bool_], cell: Integers) -> Integers:
    """For each row and entry, how many of its cell are marked so far, itself included."""
    order = np.argsort(cell, kind="stable")
    totals, starts = marks[:, order].cumsum(axis=1), np.searchsorted(cell[order], cell[order])
    counts = np.empty_like(totals)
    counts[:, order] = totals - (totals - marks[:, order])[:, starts]
    return counts


def _expected_hits(counts: Integers) -> Scores:
    pooled, judged, hits = counts
    expected: Scores = pooled * (hits + _SMOOTHING) / (judged + 3 * _SMOOTHING)
    return expected


def _inferred_ideal(ideal: GradedLists, weights: Scores, depth: int) -> Scores:
    """The gain of a list that has each grade as often as its weights add up to."""
    is_first = (np.diff(ideal.topic, prepend=-1) != 0) | (np.diff(ideal.grade, prepend=0) != 0)
    sums = np.bincount(is_first.cumsum() - 1, weights * (ideal.grade > 0))
    # Half goes up, also where the sum falls short of it by a rounding error.
    times = np.floor(sums + 0.5 + 1e-9).astype(np.int64)
    topic = ideal.topic[is_first].repeat(times)
    lengths = np.bincount(topic, minlength=len(ideal.lengths))
    best = GradedLists(topic, count_within(lengths), ideal.grade[is_first].repeat(times), lengths)
    # The script counts each grade's first document even below the depth, and so do NIST's figures.
    overruns = (count_within(times) == 1) & (depth >= _LEAST_DEPTH_OF_NIST)
    return best.total(discounted_gains(best) * ((best.rank <= depth) | overruns))


EXTENDED_INFERRED_AP = Definition(
    "xinfAP",
    extended_inferred_ap,
    "An estimate of the average precision of {results}, from a stratified sample of the pool",
    parameters=(RELEVANCE_LEVEL,),
    sees_unsampled=True,
    is_estimate=True,
    depth=_DEPTH,
)
INFERRED_NDCG = Definition(
    "infNDCG",
    inferred_ndcg,
    "An estimate of the nDCG of {results}, from a stratified sample of the pool; it can exceed 1",
    gain=lambda settings: "linear",
    is_share=False,
    sees_unsampled=True,
    is_estimate=True,
    depth=_DEPTH,
)
