"""Old votes against new ones on the same items, beside how people differ at one time.

Everything is vote against vote, since a consensus is steadier than any voter. An item counts once,
however many votes it has. People work topic by topic, so intervals treat topics as the sample.
"""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import polars as pl

from qrelsmith.stats.intervals import critical_t

ALPHA = 0.025
"""Half of 5%, since either of two tests can find drift."""
TOLERANCE = 1 / 12
"""Of the scale's range: a wider margin is too vague to tell. On 0 to 3, a quarter grade."""
_ITEM = ["topic", "item"]


class Outcome(StrEnum):
    DRIFT = "drift"
    STEADY = "steady"
    NO_SHIFT = "no_shift"
    """The grades are no higher or lower, but too little is known of normal disagreement."""
    TOO_SMALL = "too_small"


class Mean(NamedTuple):
    value: float
    low: float | None
    """None with a single topic."""
    high: float | None
    items: int

    @property
    def margin(self) -> float:
        return math.inf if self.low is None or self.high is None else (self.high - self.low) / 2

    @property
    def sign(self) -> int:
        """0 unless the whole interval is on one side of 0."""
        return int(math.copysign(1, self.value)) * (abs(self.value) > self.margin)


class Disagreement(NamedTuple):
    gap: Mean
    """Between two votes, in steps of the scale."""
    differing: Mean
    """The share of pairs of votes that are not the same grade."""


@dataclass(frozen=True)
class Drift:
    """A figure is None where no item has the votes for it."""

    items: int
    topics: int
    tolerance: float
    shift: Mean
    """New less old, in steps of the scale."""
    own_shift: Mean | None
    """The same, of those who judged an item both times."""
    across: Disagreement | None
    """An old vote against another person's new one, on the items of `at_once` if there are any."""
    at_once: Disagreement | None
    """Two people in the same round."""
    excess: Disagreement | None
    """`across` less `at_once`, item by item."""
    own: Disagreement | None
    """A person's old vote against their new one. It is lower, and would hide an excess."""
    table: list[list[int]]
    """Pairs of an old vote (rows) and a new one (columns)."""

    @property
    def has_excess(self) -> bool:
        return self.excess is not None and self.excess.gap.sign > 0

    @property
    def outcome(self) -> Outcome:
        if self.shift.sign or self.has_excess:
            return Outcome.DRIFT
        if self.shift.margin > self.tolerance:
            return Outcome.TOO_SMALL
        is_known = self.excess is not None and self.excess.gap.margin <= self.tolerance
        return Outcome.STEADY if is_known else Outcome.NO_SHIFT


def measure_drift(votes: pl.DataFrame, levels: int) -> Drift | None:
    """`votes` has topic, item, `is_new`, assessor and `level`, the grade's place on the scale.

    None if no item has both an old vote and a new one.
    """
    step = pl.col("level_right") - pl.col("level")
    pairs = votes.join(votes, on=_ITEM).with_columns(
        step=step, gap=step.abs(), differing=(step != 0).cast(pl.Int64)
    )
    is_own = pl.col("assessor") == pl.col("assessor_right")
    old_and_new = pairs.filter(~pl.col("is_new") & pl.col("is_new_right"))
    if old_and_new.is_empty():
        return None
    own, across = _by_item(old_and_new.filter(is_own)), _by_item(old_and_new.filter(~is_own))
    same_round = pairs.filter(pl.col("is_new") == pl.col("is_new_right"), ~is_own)
    # The two rounds weigh the same, whichever has more votes.
    at_once = _by_item(_by_item(same_round, "is_new")).join(across, on=_ITEM, how="semi")
    excess = across.join(at_once, on=_ITEM).with_columns(
        pl.col(name) - pl.col(f"{name}_right") for name in Disagreement._fields
    )
    if at_once.height:
        across = across.join(at_once, on=_ITEM, how="semi")
    table = np.zeros((levels, levels), int)
    np.add.at(table, (old_and_new["level"].to_numpy(), old_and_new["level_right"].to_numpy()), 1)
    every = _by_item(old_and_new)
    return Drift(
        items=every.height,
        topics=every["topic"].n_unique(),
        tolerance=TOLERANCE * (levels - 1),
        shift=_mean(every, "step"),
        own_shift=_mean(own, "step") if own.height else None,
        across=_disagreement(across),
        at_once=_disagreement(at_once),
        excess=_disagreement(excess, is_difference=True),
        own=_disagreement(own),
        table=table.tolist(),
    )


def _by_item(pairs: pl.DataFrame, *also_by: str) -> pl.DataFrame:
    return pairs.group_by(*_ITEM, *also_by).agg(pl.mean("step", *Disagreement._fields))


def _disagreement(items: pl.DataFrame, *, is_difference: bool = False) -> Disagreement | None:
    if items.is_empty():
        return None
    if is_difference:
        return Disagreement(_mean(items, "gap"), _mean(items, "differing"))
    return Disagreement(_mean(items, "gap", least=0), _mean(items, "differing", least=0, most=1))


def _mean(
    items: pl.DataFrame, column: str, *, least: float = -math.inf, most: float = math.inf
) -> Mean:
    """With Student's interval, from a jackknife that leaves out one topic at a time."""
    topics = items.sort(_ITEM).group_by("topic", maintain_order=True).agg(pl.sum(column), pl.len())
    sums, sizes, count = topics[column].to_numpy(), topics["len"].to_numpy(), items.height
    value = float(sums.sum() / count)
    if topics.height < 2:
        return Mean(value, None, None, count)
    without = (sums.sum() - sums) / (count - sizes)
    # As if one more item had gone a step up and one down: ten alike are no proof that all are.
    variance = (topics.height - 1) * without.var() + 2 / count**2
    margin = critical_t(topics.height, ALPHA) * math.sqrt(variance)
    return Mean(value, max(value - margin, least), min(value + margin, most), count)
