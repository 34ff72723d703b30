"""Features as vectors in which each feature has about the same weight, for the online detector."""

import hashlib
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Encoding = dict[str, list[list[float]] | None]
"""For a number, some values and their ranks in the reference, from 0 to 1. None for a category."""

_CODE_BYTES = 4
# These put two ranks drawn at random, and two different codes, at a mean squared distance of 1.
_RANK_WEIGHT, _BIT_WEIGHT = 6**0.5, (4 * _CODE_BYTES) ** -0.5


def encoding_of(reference: pl.DataFrame) -> Encoding:
    return {each.name: _ranks(each) if each.dtype.is_numeric() else None for each in reference}


def encoded(features: pl.DataFrame, encoding: Encoding) -> NDArray[np.float32]:
    """A feature that the reference lacks is left out, and one that the frame lacks is missing."""
    absent = pl.Series([None] * len(features), dtype=pl.String)
    parts = []
    for name, ranks in encoding.items():
        column = features.get_column(name, default=absent)
        parts.append(_codes(column) if ranks is None else _ranked(column, ranks))
    return np.hstack(parts, dtype=np.float32)


def _numbers(column: pl.Series) -> NDArray[np.float64]:
    return column.cast(pl.Float64, strict=False).to_numpy()


def _ranks(column: pl.Series) -> list[list[float]]:
    numbers = _numbers(column)
    known = np.sort(numbers[np.isfinite(numbers)])
    if not len(known):
        return [[0.0], [0.5]]
    values = np.unique(np.quantile(known, np.linspace(0, 1, 51), method="nearest"))
    twice = known.searchsorted(values, "left") + known.searchsorted(values, "right")
    return [values.tolist(), (twice / (2 * len(known))).tolist()]


def _ranked(column: pl.Series, ranks: list[list[float]]) -> NDArray[Any]:
    numbers = _numbers(column)
    is_missing = np.isnan(numbers)
    rank = np.where(is_missing, 0.5, np.interp(numbers, ranks[0], ranks[1], left=0, right=1))
    return np.column_stack([rank * _RANK_WEIGHT, is_missing])


def _codes(column: pl.Series) -> NDArray[Any]:
    # A hash, since a list of the commonest categories would fit the reference better than what
    # follows it, and so raise false alarms.
    digests = b"".join(
        hashlib.blake2b(repr(each).encode(), digest_size=_CODE_BYTES).digest()
        for each in column.cast(pl.String)
    )
    bits = np.unpackbits(np.frombuffer(digests, np.uint8))
    return np.asarray(bits.reshape(len(column), 8 * _CODE_BYTES) * _BIT_WEIGHT)
