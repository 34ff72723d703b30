"""A simple random sample that can be enlarged without wasting a judgment."""

from hashlib import blake2b

import polars as pl

from qrelsmith.selection.candidates import PAIR


def simple_random_sample(pairs: pl.DataFrame, size: int, seed: int) -> pl.DataFrame:
    """The whole frame in the order of the draw: topic, doc, stratum, probability and drawn.

    A pair's place depends only on the seed and its ids, so a larger draw holds a smaller one.
    """
    lots = [
        blake2b(f"{seed}\t{topic}\t{doc}".encode(), digest_size=8).digest()
        for topic, doc in pairs.select(PAIR).iter_rows()
    ]
    shuffled = pairs.select(PAIR)[pl.Series(lots, dtype=pl.Binary).arg_sort()]
    return shuffled.with_columns(
        stratum=pl.lit(1, pl.Int64),
        probability=pl.lit(min(size / max(pairs.height, 1), 1.0)),
        drawn=pl.int_range(pl.len()) < size,
    )
