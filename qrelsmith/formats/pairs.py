"""Checks that runs, qrels and labels share, whether they come from a file or from memory.

Each takes a frame whose `line` column says where a row came from.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.hints import Hints
from qrelsmith.formats.ids import faulty_ids, id_fault, plainly_sound
from qrelsmith.formats.limits import MAX_GRADE
from qrelsmith.formats.roles import Role
from qrelsmith.ranking import stretches

RANK = Role("rank", ("rank",))


@dataclass(frozen=True)
class Origin:
    """Where rows came from, and what one is called there: a line, a row or an entry."""

    name: str
    unit: str = "line"

    def error(self, cause: str, position: int) -> InputError:
        if self.unit == "line":
            return InputError(cause, file=self.name, line=position)
        return InputError(cause, file=f"{self.name}, {self.unit} {position}")


def first_row(frame: pl.DataFrame, where: pl.Series) -> dict[str, Any] | None:
    return frame.row(where.arg_true()[0], named=True) if where.any() else None


def with_topic_ids(frame: pl.DataFrame, hints: Hints) -> pl.DataFrame:
    if not hints.topic_ids:
        return frame
    return frame.with_columns(pl.col("topic").replace(dict(hints.topic_ids)))


def check_ids(frame: pl.DataFrame, origin: Origin) -> None:
    columns = (("topic", "topic", stretches(frame["topic"])[0]), ("doc", "document", frame["doc"]))
    for column, kind, ids in columns:
        if plainly_sound(ids, kind):
            continue
        if row := first_row(frame, frame.select(faulty_ids(pl.col(column), kind)).to_series()):
            raise origin.error(str(id_fault(row[column], kind)), row["line"])


def parse_scores(frame: pl.DataFrame, origin: Origin) -> pl.Series:
    scores = frame["score"].cast(pl.Float64, strict=False)
    # NumPy sees NaN for a null as well.
    if row := first_row(frame, pl.Series(np.isnan(scores.to_numpy()))):
        hint = "; write decimals with a point, and no commas" if "," in str(row["score"]) else ""
        raise origin.error(f"the score {quoted(row['score'])} is not a number{hint}", row["line"])
    return scores


def scores_from_ranks(frame: pl.DataFrame, origin: Origin) -> pl.Series:
    """For a run that has only ranks, from 0 or from 1."""
    ranks = frame["rank"].cast(pl.Float64, strict=False)
    if row := first_row(frame, ~(ranks.is_finite() & (ranks >= 0)).fill_null(False)):
        cause = f"there is no score, and the rank {quoted(row['rank'])} is not a number from 0 up"
        raise origin.error(cause, row["line"])
    return (0 - ranks).alias("score")


def parse_grades(frame: pl.DataFrame, origin: Origin) -> pl.Series:
    """Whole numbers. `2.0` is one: a column with gaps is often saved that way."""
    numbers = frame["grade"].cast(pl.Float64, strict=False)
    whole = numbers.is_finite() & (numbers == numbers.floor())
    if row := first_row(frame, ~whole.fill_null(False)):
        raise origin.error(f"the grade {quoted(row['grade'])} is not a whole number", row["line"])
    if row := first_row(frame, numbers.abs() > MAX_GRADE):
        cause = f"the grade {quoted(row['grade'])} is beyond the limit of {MAX_GRADE:,}"
        raise origin.error(cause, row["line"])
    return numbers.cast(pl.Int64)


def refuse_repeated_pairs(frame: pl.DataFrame, origin: Origin) -> None:
    # Sorting hashes clears a clean file in a fraction of the time and memory of grouping it.
    hashes = np.sort(frame["topic", "doc"].hash_rows().to_numpy())
    if (hashes[1:] != hashes[:-1]).all():
        return
    repeated = ~frame.select(pl.struct("topic", "doc").is_first_distinct()).to_series()
    if row := first_row(frame, repeated):
        earlier = frame.filter(topic=row["topic"], doc=row["doc"])["line"][0]
        raise origin.error(
            f"document {quoted(row['doc'])} is given twice for topic {quoted(row['topic'])}, "
            f"first at {origin.unit} {earlier}",
            row["line"],
        )
