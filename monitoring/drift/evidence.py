"""Two periods' rows, ready to be compared overall and by segment."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import polars as pl

from monitoring.drift.periods import Plan
from qrelsmith.drift.concept import FEWEST_GROUPS
from qrelsmith.wording import count_of

FEWEST = 100
MOST_SEGMENTS = 12


class Subject(StrEnum):
    FEATURES = "queries"
    EMBEDDINGS = "embeddings"
    JUDGMENTS = "judgments"
    THUMBS = "thumbs"


_UNITS = {
    Subject.FEATURES: "queries from different users",
    Subject.EMBEDDINGS: "queries with embeddings, from different users",
    Subject.JUDGMENTS: f"dated judgments on {FEWEST_GROUPS} or more topics",
    Subject.THUMBS: "rated queries from different users",
}


@dataclass(frozen=True)
class Side:
    rows: pl.DataFrame
    """In random order, with `text` and `segments`. Queries have `id`, and their `part`."""
    values: Any
    """For each row, what is tested: a frame of features, or an array of vectors."""

    def __len__(self) -> int:
        return len(self.rows)

    def places_of(self, segment: str) -> list[int]:
        if not segment:
            return list(range(len(self)))
        return self.rows["segments"].list.contains(segment).arg_true().to_list()

    def within(self, segment: str, most: int) -> "Side":
        places = self.places_of(segment)[:most]
        return Side(self.rows[places], self.values[places])

    def segment_sizes(self) -> Counter[str]:
        return Counter(name for names in self.rows["segments"].to_list() for name in names)


@dataclass(frozen=True)
class Evidence:
    subject: Subject
    plan: Plan
    reference: Side
    current: Side
    notes: list[str] = field(default_factory=list)

    @property
    def is_enough(self) -> bool:
        return min(len(self.reference), len(self.current)) >= FEWEST

    @property
    def lack(self) -> str:
        return (
            f"Each period needs {FEWEST} {_UNITS[self.subject]}. The recent one has "
            f"{len(self.current):,}, and the reference {len(self.reference):,}."
        )

    def segments(self) -> tuple[list[str], list[str]]:
        """The largest that can be tested, and all the others."""
        before, now = self.reference.segment_sizes(), self.current.segment_sizes()
        names = sorted(before | now, key=lambda name: (-min(before[name], now[name]), name))
        count = sum(min(before[name], now[name]) >= FEWEST for name in names[:MOST_SEGMENTS])
        return names[:count], names[count:]


def why_left_out(count: int) -> str:
    return (
        f"Left out: {count_of(count, 'segment')} with under {FEWEST} rows in either period, "
        f"or beyond the {MOST_SEGMENTS} largest"
    )
