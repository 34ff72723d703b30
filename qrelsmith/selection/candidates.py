"""The pairs that a strategy chooses among, where each run puts them, and what is known of them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from qrelsmith.measures.lists import Integers

PAIR = ["topic", "doc"]
UNKNOWN = -1
DEPTH = 100
"""How far down the runs a strategy looks, unless it is told otherwise."""

Mask = NDArray[np.bool_]
_PAIR_TYPES = dict.fromkeys(PAIR, pl.String)


@dataclass(frozen=True, eq=False)
class Candidates:
    """Topics, pairs and runs are numbered from 0. A pair's number is its place."""

    pairs: pl.DataFrame
    """Topic and doc, sorted. Some may be in no run: their grades still shape the ideal list."""
    runs: int
    results: Integers
    """Rows of run, pair and rank, in order of run, topic and rank."""
    grades: Integers
    """For each pair, `UNKNOWN` until it has been paid for."""
    closed: Mask
    """The pairs that cannot be asked for, such as those that are excluded or already queued."""

    @cached_property
    def topic(self) -> Integers:
        return self.pairs["topic"].rle_id().to_numpy().astype(np.int64)

    @property
    def topics(self) -> int:
        return int(self.topic.max(initial=-1)) + 1

    @cached_property
    def best_rank(self) -> Integers:
        """Each pair's highest place in any run, or 0 if no run lists it."""
        best = np.zeros(self.pairs.height, np.int64)
        deepest_first = self.results[np.argsort(-self.results[:, 2], kind="stable")]
        best[deepest_first[:, 1]] = deepest_first[:, 2]
        return best

    @property
    def is_open(self) -> Mask:
        """The pairs on which a budget can be spent."""
        is_open: Mask = (self.grades == UNKNOWN) & ~self.closed & (self.best_rank > 0)
        return is_open

    def grades_in(self, qrels: pl.DataFrame) -> Integers:
        """What these qrels say of each pair. A negative grade says nothing."""
        graded = qrels.select(pl.col(PAIR).cast(pl.String), pl.col("grade").cast(pl.Int64))
        found = self.pairs.join(graded, on=PAIR, how="left", maintain_order="left")["grade"]
        return found.fill_null(UNKNOWN).clip(UNKNOWN).to_numpy()

    def among(self, pairs: pl.DataFrame) -> Mask:
        return self.grades_in(pairs.select(PAIR).unique().with_columns(grade=0)) > UNKNOWN

    def knowing(self, places: Integers, grades: Integers) -> "Candidates":
        known = self.grades.copy()
        known[places] = grades
        return replace(self, grades=known)

    def closing(self, more: Mask) -> "Candidates":
        return replace(self, closed=self.closed | more)


def candidates_of(
    rankings: Iterable[pl.DataFrame], *, depth: int = DEPTH, known: pl.DataFrame | None = None
) -> Candidates:
    """From frames of topic, doc and rank, and the qrels that are in hand."""
    tops = [
        ranking.filter(pl.col("rank") <= depth).select(
            pl.col(PAIR).cast(pl.String), pl.col("rank").cast(pl.Int64), run=pl.lit(run, pl.Int64)
        )
        for run, ranking in enumerate(rankings)
    ]
    types = _PAIR_TYPES | {"rank": pl.Int64, "run": pl.Int64}
    results = pl.concat([pl.DataFrame(schema=types), *tops])
    pairs = results.select(PAIR)
    if known is not None:
        graded = known.filter(pl.col("grade") >= 0).select(pl.col(PAIR).cast(pl.String))
        pairs = pl.concat([pairs, graded])
    pairs = pairs.unique().sort(PAIR)
    placed = results.join(pairs.with_row_index("pair"), on=PAIR).sort(
        "run", "topic", "rank", "pair"
    )
    rows = placed.select("run", pl.col("pair").cast(pl.Int64), "rank").to_numpy()
    unknown = np.full(pairs.height, UNKNOWN)
    found = Candidates(pairs, len(tops), rows, unknown, np.zeros(pairs.height, np.bool_))
    return found if known is None else replace(found, grades=found.grades_in(known))
