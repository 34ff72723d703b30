"""The Gaussian kernel between vectors, and its bandwidth."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qrelsmith.stats.pairs import Floats

Vectors = NDArray[Any]
"""Numbers, with a row for each vector."""

_ROWS_FOR_MEDIAN, _ROWS_FOR_CENTRE = 1000, 25
_NOISE, _LEAST_DIVISOR = 1e-6, 1e-300


def median_bandwidth(vectors: Vectors) -> float:
    """The median distance between vectors that differ. A log's repeats would make it 0.

    It is taken from at most 1,000 distinct vectors. Which ones does not depend on the order of the
    rows, so a permutation test stays exact.
    """
    distinct = sorted({row.tobytes() for row in np.asarray(vectors, float)})
    chosen = distinct[:: -(-len(distinct) // _ROWS_FOR_MEDIAN)]
    rows = np.frombuffer(b"".join(chosen)).reshape(len(chosen), -1)
    squared = squared_distances(rows, rows)[np.triu_indices(len(rows), 1)]
    # One query, embedded in two batches, differs in its last digits.
    scale = min(squared.max(initial=0), np.median((rows**2).sum(axis=1)))
    apart = squared[squared > max(_NOISE * scale, _LEAST_DIVISOR)]
    return float(np.median(np.sqrt(apart))) if len(apart) else 1.0


def squared_distances(left: Vectors, right: Vectors) -> Floats:
    # Without centring, vectors far from the origin would lose their differences to rounding.
    # So would all of them round a mean, which one huge vector can drag away.
    centre = np.median(left[:: len(left) // _ROWS_FOR_CENTRE + 1].astype(float), axis=0)
    first = left - centre
    second = first if right is left else right - centre
    squared: Floats = first @ second.T
    squared *= -2
    squared += (first**2).sum(axis=1)[:, None]
    squared += (second**2).sum(axis=1)
    return np.maximum(squared, 0, out=squared)


def gaussian_kernel(left: Vectors, right: Vectors, bandwidth: float) -> Floats:
    """exp(-distance² / (2 bandwidth²)) for each row of `left` and each of `right`."""
    kernel = squared_distances(left, right)
    kernel *= -0.5 / bandwidth**2
    return np.exp(kernel, out=kernel)


def zero_sum(kernel: Floats) -> NDArray[np.float32]:
    """Overwrites the kernel, so that its diagonal is 0 and each row sums to 0.

    The unbiased MMD² of any split is unchanged, and is now the sum within one side times
    `within_weight`. The terms are small enough for float32.
    """
    total = len(kernel)
    np.fill_diagonal(kernel, 0)
    sums = kernel.sum(axis=1)
    offsets = (sums - sums.sum() / (2 * (total - 1))) / (total - 2)
    kernel -= offsets
    kernel -= offsets[:, None]
    np.fill_diagonal(kernel, 0)
    return kernel.astype(np.float32)


def within_weight(size: int, rest: int) -> float:
    return 1 / (size * (size - 1)) + 1 / (rest * (rest - 1)) + 2 / (size * rest)
