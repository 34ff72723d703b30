"""What moved: the categories, ranges and rows that an alert shows."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from qrelsmith.drift.columns import MISSING, are_numbers, categories_of, numbers_of
from qrelsmith.drift.kernel import Vectors, gaussian_kernel, median_bandwidth
from qrelsmith.drift.mmd import sample_both
from qrelsmith.measures.lists import Integers
from qrelsmith.selection.candidates import Mask
from qrelsmith.stats.pairs import Floats

_ROWS_SHOWN = 5
_ROWS_COMPARED = 1500


@dataclass(frozen=True)
class Moved:
    value: str
    """A category, or a range such as "above 7"."""
    reference_share: float
    current_share: float
    rows: tuple[int, ...]
    """Some rows of the current sample that have it."""

    @property
    def change(self) -> float:
        return self.current_share - self.reference_share


def moved_values(
    reference: pl.Series, current: pl.Series, *, most: int = 3, categorical: bool = False
) -> list[Moved]:
    """The largest change of share first, and none under a quarter of that."""
    if reference.is_empty() or current.is_empty():
        return []
    if are_numbers(reference, current) and not categorical:
        moves = _moved_ranges(numbers_of(reference), numbers_of(current))
    else:
        found = categories_of(reference, current, fewest=0)
        old, new = found.counts()
        largest = np.argsort(-np.abs(new / new.sum() - old / old.sum()), kind="stable")[:most]
        moves = [_moved(found.names[c], found.reference == c, found.current == c) for c in largest]
    moves.sort(key=lambda move: -abs(move.change))
    return [move for move in moves[:most] if abs(move.change) > abs(moves[0].change) / 4]


def moved_rows(
    reference: Vectors, current: Vectors, *, most: int = 5, seed: int = 0
) -> tuple[list[int], list[int]]:
    """Rows of the current sample where it has gained most, and of the reference where it has lost.

    MMD's witness function ranks them: a row's mean likeness to one sample, less that to the other.
    """
    if min(len(reference), len(current)) < 2:
        return [], []
    old, new, pooled = sample_both(reference, current, _ROWS_COMPARED, np.random.default_rng(seed))
    kernel, size = gaussian_kernel(pooled, pooled, median_bandwidth(pooled)), len(old)
    witness = kernel[:, size:].mean(axis=1) - kernel[:, :size].mean(axis=1)
    gained = _highest(witness[size:], pooled[size:], most)
    lost = _highest(-witness[:size], pooled[:size], most)
    return new[gained].tolist(), old[lost].tolist()


def _highest(scores: Floats, vectors: Floats, most: int) -> Integers:
    """A repeated query is shown once."""
    firsts: dict[bytes, int] = {}
    for row in np.argsort(-scores, kind="stable"):
        firsts.setdefault(vectors[row].tobytes(), row)
    return np.array([*firsts.values()][:most], np.int64)


def _moved_ranges(reference: Floats, current: Floats) -> list[Moved]:
    """The tails that grew, cut where the two distributions are furthest apart."""
    moves = [_moved(MISSING, np.isnan(reference), np.isnan(current))]
    old, new = (np.sort(each[~np.isnan(each)]) for each in (reference, current))
    if len(old) and len(new):
        cuts = np.union1d(old, new)
        gain = new.searchsorted(cuts, "right") / len(new) - old.searchsorted(cuts, "right") / len(
            old
        )
        low, high, least = cuts[gain.argmax()], cuts[gain.argmin()], np.abs(gain).max() / 2
        if gain.max() > least:
            moves.append(_moved(f"{low:.10g} or less", reference <= low, current <= low))
        if -gain.min() > least:
            moves.append(_moved(f"above {high:.10g}", reference > high, current > high))
    return moves


def _moved(value: str, in_reference: Mask, in_current: Mask) -> Moved:
    rows = tuple(np.flatnonzero(in_current)[:_ROWS_SHOWN].tolist())
    return Moved(value, float(in_reference.mean()), float(in_current.mean()), rows)
