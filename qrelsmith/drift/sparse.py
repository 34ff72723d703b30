"""A p-value for counts that are too small for the chi-squared distribution."""

from typing import Literal

import numpy as np

from qrelsmith.drift.monte_carlo import drawn_p
from qrelsmith.stats.pairs import Floats

LEAST_EXPECTED = 5


def is_sparse(expected: Floats) -> bool:
    """By Cochran's rule."""
    return bool(expected.min() < 1 or (expected < LEAST_EXPECTED).mean() > 0.2)


def permuted_p(counts: Floats, draws: int, rng: np.random.Generator) -> float:
    """Of the more extreme of two chi-squared statistics, with the rare categories apart or as one.

    Apart, they drown a change in a common category. As one, they hide a change among themselves.
    """
    rows, smaller = counts.sum(axis=0), min(counts, key=np.sum)
    size = int(smaller.sum())
    share = size / rows.sum()
    is_rare = share * rows < LEAST_EXPECTED

    def pooled(cells: Floats) -> Floats:
        return np.column_stack([cells[:, ~is_rare], cells[:, is_rare].sum(axis=1)])

    def score(cells: Floats) -> Floats:
        apart = _standardised(cells, rows[None], share)
        if is_rare.all():
            return apart
        return np.maximum(apart, _standardised(pooled(cells), pooled(rows[None]), share))

    quicker: Literal["count", "marginals"] = "count" if size < 10 * len(rows) else "marginals"

    def null(count: int) -> Floats:
        dealt = rng.multivariate_hypergeometric(rows.astype(np.int64), size, count, quicker)
        return score(dealt.astype(float)) + 1e-9  # Rounding must not break a tie.

    return drawn_p(score(smaller[None])[0], null, draws)[0]


def _standardised(cells: Floats, rows: Floats, share: float) -> Floats:
    """Chi-squared as a z, by Wilson and Hilferty's cube root."""
    freedom = rows.size - 1
    squared = ((cells - share * rows) ** 2 / (rows * share * (1 - share))).sum(axis=1)
    variance = 2 / (9 * freedom)
    z: Floats = (np.cbrt(squared / freedom) - 1 + variance) / variance**0.5
    return z
