"""Runs that are near copies of one another, judging by their top results."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qrelsmith.selection.candidates import Candidates
from qrelsmith.stats.pairs import Floats

TOP = 10
NEAR = 0.9


class Copy(NamedTuple):
    run: int
    of: int
    likeness: float


def likeness(candidates: Candidates) -> Floats:
    """For each two runs, the share of the top results that both have, in whatever order.

    It is a share of the longer one's, so a run of a few topics is no copy of a whole one.
    """
    from scipy.sparse import csr_array

    run, pair, _ = candidates.results[candidates.results[:, 2] <= TOP].T
    lists = csr_array((np.ones(len(run)), (run, pair)), (candidates.runs, candidates.pairs.height))
    shared = (lists @ lists.T).toarray()
    sizes = shared.diagonal()
    shares: Floats = shared / np.maximum.outer(sizes, sizes).clip(1)
    return shares


def near_copies(candidates: Candidates, preferred: Sequence[int]) -> list[Copy]:
    """Going through the runs in this order, those that are near one that was kept.

    So a chain of small steps does not make copies of runs that are far apart.
    """
    alike = likeness(candidates)
    kept: list[int] = []
    copies = []
    for run in preferred:
        nearest = kept[int(np.argmax(alike[run, kept]))] if kept else None
        if nearest is not None and alike[run, nearest] >= NEAR:
            copies.append(Copy(run, nearest, float(alike[run, nearest])))
        else:
            kept.append(run)
    return copies
