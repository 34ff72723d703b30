"""How two sets of qrels differ, line by line."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import polars as pl

_PAIR = ["topic", "doc"]
_CELL = ["topic", "change", "before", "after", "before_by_model", "after_by_model"]


class Change(StrEnum):
    ADDED = "added"
    CHANGED = "changed"
    REMOVED = "removed"
    RESCALED = "rescaled"
    """Graded in both, on scales that cannot be compared."""
    TOPIC_ADDED = "topic_added"
    TOPIC_REMOVED = "topic_removed"
    UNCHANGED = "unchanged"


DIFFERENCES = [change for change in Change if change != Change.UNCHANGED]
_KIND = pl.Enum([change.value for change in Change])


@dataclass(frozen=True, eq=False)
class QrelsDiff:
    lines: pl.DataFrame
    """Those that differ, by topic and document. A grade is null where there is none."""
    cells: pl.DataFrame
    """How many `lines` are alike in all but their document, the unchanged ones too."""

    def within(self, topics: Collection[str]) -> "QrelsDiff":
        if set(self.cells["topic"].unique()) <= set(topics):
            return self
        chosen = pl.col("topic").is_in(list(topics))
        return QrelsDiff(self.lines.filter(chosen), self.cells.filter(chosen))

    def counts(self, *, by_model: bool = False) -> dict[str, int]:
        """With `by_model`, of the lines in which either grade is a model's."""
        has_model = pl.col("before_by_model") | pl.col("after_by_model")
        cells = self.cells.filter(has_model) if by_model else self.cells
        return cells.select(_COUNTS).row(0, named=True)

    def by_topic(self) -> pl.DataFrame:
        """The topics that differ: most lines first, and those that only one side has last."""
        shared = pl.sum_horizontal(Change.ADDED, Change.CHANGED, Change.REMOVED, Change.RESCALED)
        topics = self.cells.group_by("topic").agg(_COUNTS)
        differing = topics.filter(pl.sum_horizontal(DIFFERENCES) > 0)
        return differing.sort(-shared, "topic")

    def transitions(self) -> list[dict[str, Any]]:
        """How many lines went from each grade to each, in the topics that both sides have."""
        is_one_sided = pl.col("change").is_in([Change.TOPIC_ADDED, Change.TOPIC_REMOVED])
        moves = self.cells.filter(~is_one_sided).group_by("before", "after", "change")
        return moves.agg(pl.sum("lines")).sort("before", "after", nulls_last=True).to_dicts()

    def grades(self, side: str) -> list[int]:
        return self.cells[side].drop_nulls().unique().sort().to_list()


_COUNTS = [
    pl.col("lines").filter(pl.col("change") == change.value).sum().alias(change.value)
    for change in Change
]


def diff_qrels(
    before: pl.DataFrame, after: pl.DataFrame, alike: Collection[tuple[int, int]] | None = None
) -> QrelsDiff:
    """Each has topic, doc, grade and `by_model`, and a pair once. A negative grade is none.

    Between two scales, `alike` has the grades before and after that mean the same, if any do.
    """
    old, new = pl.col("before"), pl.col("after")
    if alike is None:
        kind = pl.when(old == new).then(_is(Change.UNCHANGED)).otherwise(_is(Change.CHANGED))
    elif alike:
        is_alike = pl.any_horizontal((old == a) & (new == b) for a, b in alike)
        kind = pl.when(is_alike).then(_is(Change.UNCHANGED)).otherwise(_is(Change.CHANGED))
    else:
        kind = _is(Change.RESCALED)
    change = (
        pl.when(~pl.col("topic").is_in(before["topic"].unique().to_list()))
        .then(_is(Change.TOPIC_ADDED))
        .when(~pl.col("topic").is_in(after["topic"].unique().to_list()))
        .then(_is(Change.TOPIC_REMOVED))
        .when(old.is_null())
        .then(_is(Change.ADDED))
        .when(new.is_null())
        .then(_is(Change.REMOVED))
        .otherwise(kind)
    )
    both = _side(before, "before").join(_side(after, "after"), on=_PAIR, how="full", coalesce=True)
    both = both.with_columns(pl.col("^.*_by_model$").fill_null(value=False), change=change)
    differing = both.filter(pl.col("change") != Change.UNCHANGED.value)
    return QrelsDiff(
        differing.select(*_PAIR, *_CELL[1:]).sort(_PAIR),
        both.group_by(_CELL).agg(lines=pl.len().cast(pl.Int64)),
    )


def _side(qrels: pl.DataFrame, name: str) -> pl.DataFrame:
    graded = qrels.filter(pl.col("grade") >= 0).select(*_PAIR, "grade", "by_model")
    return graded.rename({"grade": name, "by_model": f"{name}_by_model"})


def _is(change: Change) -> pl.Expr:
    return pl.lit(change.value, _KIND)
