"""How far two samples fall apart by chance, from a bootstrap of the reference.

Rows are counted in cells: ranges of a number, categories, or single vectors. One draw is a
difference between two samples' shares of each cell. It has a part that comes of drawing rows, and
a part that comes of the current sample being another day.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qrelsmith.drift.monte_carlo import Null, drawn_p
from qrelsmith.drift.result import DriftTest
from qrelsmith.measures.lists import Integers
from qrelsmith.stats.pairs import Floats

Differences = Callable[[int], Floats]
"""Makes so many draws: a row for each, and a column for each cell."""

FEWEST_DAYS = 3


@dataclass(frozen=True, eq=False)
class Bootstrap:
    days: NDArray[Any] | None = None
    """The day of each reference row, or any other period about as long as the current one."""

    def day_codes(self, rows: int) -> Integers:
        if self.days is None:
            return np.zeros(rows, np.int64)
        if len(self.days) != rows:
            raise ValueError(f"there are {len(self.days)} days for {rows} reference rows")
        return np.unique(self.days, return_inverse=True)[1]

    def notes(self) -> list[str]:
        if self.days is None or len(np.unique(self.days)) >= FEWEST_DAYS:
            return []
        return [f"the reference has under {FEWEST_DAYS} days, too few to learn how days differ"]


def counts_by_day(days: Integers, cells: Integers, width: int) -> Floats:
    days = np.unique(days, return_inverse=True)[1]
    counts = np.bincount(days * width + cells, minlength=(days.max() + 1) * width)
    return counts.reshape(-1, width).astype(float)


def chance_differences(
    counts: Floats,
    gram: Floats,
    current_size: int,
    rng: np.random.Generator,
    *,
    rows: Floats | None = None,
) -> Differences:
    """`counts` are the reference's, by day and cell. `gram` has the cells' inner products.

    `rows` are the counts to resample, where they are not the reference's.
    """
    in_cells = (counts.sum(axis=0) if rows is None else rows).astype(np.int64)
    total = in_cells.sum()
    scale = np.sqrt((1 / counts.sum() + 1 / current_size) / total)
    has_days = FEWEST_DAYS <= len(counts) < counts.sum()
    of_days = _day_differences(counts, gram, rng) if has_days else None

    def draw(count: int) -> Floats:
        # Each row gets a random sign: the wild bootstrap.
        signed = 2.0 * rng.binomial(in_cells, 0.5, (count, len(in_cells))) - in_cells
        of_rows: Floats = scale * (signed - signed.sum(axis=1, keepdims=True) * in_cells / total)
        return of_rows + of_days(count) if of_days else of_rows

    return draw


def calibrated(test: DriftTest, null: Null, *, alpha: float, draws: int) -> DriftTest:
    p, drawn = drawn_p(test.statistic, null, draws)
    return replace(test, p=p, threshold=float(np.quantile(drawn, 1 - alpha)))


def _day_differences(counts: Floats, gram: Floats, rng: np.random.Generator) -> Differences | None:
    """New days that vary as the reference's do, beyond what their few rows explain."""
    sizes, total, freedom = counts.sum(axis=1), counts.sum(), len(counts) - 1
    shares = counts.sum(axis=0) / total
    deviations = (counts / sizes[:, None] - shares) * np.sqrt(sizes)[:, None]
    spreads, mixes = np.linalg.eigh(deviations @ gram @ deviations.T)
    if spreads[-1] < 1e-9:
        return None
    real = spreads > spreads[-1] * 1e-9
    spreads, mixes = spreads[real], mixes[:, real]
    directions = (mixes / np.sqrt(spreads)).T @ deviations
    # A one-way analysis of variance: `noise` is the spread that equal days would show.
    variance = shares @ gram.diagonal() - shares @ gram @ shares
    noise = max(total * variance - spreads.sum(), 0) * freedom / (total - len(counts))
    weights = np.maximum(spreads - noise / len(spreads), 0)
    weights[-1] = max(weights[-1], spreads[-1] * 1e-9)
    directions *= np.sqrt(weights / weights.sum())[:, None]
    # The current day varies, and so does the mean of the reference's days.
    unevenness = ((sizes / total) ** 2).sum()
    per_spread = (1 + unevenness) / (total * (1 - unevenness))

    def draw(count: int) -> Floats:
        # A few days give only a rough spread, so each draw has its own, as in Student's t.
        luck = rng.chisquare(freedom, (count, len(spreads))) @ spreads / (freedom * spreads.sum())
        size = np.sqrt(np.maximum(spreads.sum() / luck - noise, 0) * per_spread)
        drawn: Floats = size[:, None] * rng.standard_normal((count, len(spreads))) @ directions
        return drawn

    return draw
