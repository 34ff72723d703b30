"""The classic pool: the top of every run."""

from collections.abc import Iterable
from numbers import Integral

import polars as pl

from qrelsmith.errors import InputError, quoted

_DEEPEST = 2**31 - 1  # Ranks are 32-bit.


def depth_pool(rankings: Iterable[pl.DataFrame], *, depth: int) -> pl.DataFrame:
    """The distinct pairs in the top `depth` of any ranking, sorted by topic and then document."""
    if isinstance(depth, bool) or not isinstance(depth, Integral) or depth < 1:
        raise InputError(f"the depth must be a whole number from 1 up, not {quoted(depth)}")
    pool = pl.DataFrame(schema={"topic": pl.String, "doc": pl.String})
    for ranking in rankings:
        top = ranking.filter(pl.col("rank") <= min(depth, _DEEPEST)).select("topic", "doc")
        pool = pl.concat([pool, top]).unique()
    return pool.sort("topic", "doc")
