"""A feature's two columns, as numbers or as counted categories."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from qrelsmith.measures.lists import Integers
from qrelsmith.stats.pairs import Floats

MISSING, RARE = "missing", "rare values"


@dataclass(frozen=True, eq=False)
class Categories:
    names: list[str]
    reference: Integers
    current: Integers
    """For each row, the place of its category among the names."""

    def counts(self) -> Floats:
        """By sample and category."""
        both = (self.reference, self.current)
        return np.array([np.bincount(each, minlength=len(self.names)) for each in both], float)


def are_numbers(*columns: pl.Series) -> bool:
    """A column with no value at all goes along with the other."""
    filled = [column for column in columns if column.count()]
    return bool(filled) and all(column.dtype.is_numeric() for column in filled)


def numbers_of(column: pl.Series) -> Floats:
    """NaN where a value is missing."""
    return column.cast(pl.Float64).to_numpy()


def categories_of(reference: pl.Series, current: pl.Series, *, fewest: float) -> Categories:
    """The commonest first. Those with under `fewest` rows in both samples together become one."""
    as_floats = are_numbers(reference, current) and any(
        column.dtype.is_float() for column in (reference, current)
    )
    both = pl.concat(
        (column.cast(pl.Float64).fill_nan(None) if as_floats else column).cast(pl.String)
        for column in (reference.alias("value"), current.alias("value"))
    )
    counted = both.value_counts().sort("count", "value", descending=[True, False])
    kept = counted.filter(pl.col("count") >= fewest)
    # Rare values that are too few even together take in the next rarest.
    if 0 < len(both) - kept["count"].sum() < fewest:
        kept = kept[:-1]
    codes = both.to_frame().join(
        kept.with_row_index("code"), "value", "left", nulls_equal=True, maintain_order="left"
    )["code"]
    names = [MISSING if name is None else name for name in kept["value"]]
    places = codes.fill_null(len(names)).to_numpy().astype(np.int64)
    return Categories(
        names + [RARE] * codes.has_nulls(), places[: len(reference)], places[len(reference) :]
    )
