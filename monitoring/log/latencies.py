"""Histograms of latency, whose edges are the numbers with two significant digits.

One is stored as pairs of a bin and its count, so histograms are added by joining their bytes.
"""

import math
import struct
from bisect import bisect_left
from collections.abc import Mapping
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

EDGES = (
    *(tenths / 10 for tenths in range(100)),
    *(float(digits * 10**power) for power in range(7) for digits in range(10, 100)),
)
"""In milliseconds. A bin reaches from above the edge before it, up to its own."""
_PAIR = np.dtype([("bin", "<u2"), ("count", "<i4")])
_PACKED = struct.Struct("<Hi")  # The same, and quicker for a few.


def bin_of(milliseconds: float) -> int:
    return bisect_left(EDGES, milliseconds)


def is_edge(milliseconds: float) -> bool:
    return milliseconds <= EDGES[-1] and EDGES[bin_of(milliseconds)] == milliseconds


def added(histogram: bytes, changes: Mapping[int, int]) -> bytes:
    counts = dict(_PACKED.iter_unpack(histogram))
    for place, change in changes.items():
        counts[place] = counts.get(place, 0) + change
    return b"".join([_PACKED.pack(*pair) for pair in counts.items() if pair[1]])


def slower_than(histogram: bytes, milliseconds: float) -> int:
    if not is_edge(milliseconds):
        raise ValueError(f"{milliseconds} ms has more than two significant digits")
    pairs = np.frombuffer(histogram, _PAIR)
    return int(pairs["count"][pairs["bin"] > bin_of(milliseconds)].sum())


def running_totals(histogram: bytes) -> NDArray[np.float64]:
    pairs = np.frombuffer(histogram, _PAIR)
    return np.bincount(pairs["bin"], pairs["count"]).cumsum(dtype=np.float64)


def percentile(totals: NDArray[np.float64], percent: float) -> float:
    """The latency of that rank, rounded up to an edge."""
    rank = math.ceil(Fraction(round(percent * 1000) * int(totals[-1]), 100_000))
    return EDGES[int(totals.searchsorted(rank))]
