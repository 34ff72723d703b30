"""Scores that keep an engine's order. A run is ranked by score, and a tie would go by id."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

_LARGEST = 1e38


def can_keep(scores: Sequence[float | None]) -> bool:
    known = [score for score in scores if score is not None and abs(score) < _LARGEST]
    return len(known) == len(scores) and all(a >= b for a, b in pairwise(known))


def in_engine_order(scores: Sequence[float | None]) -> list[float]:
    """Strictly falling, even in the single precision in which some scorers read a run.

    A tie is lowered by the least step. Scores that are missing, or that rise, give way to ranks.
    """
    if not can_keep(scores):
        return [float(place) for place in range(len(scores), 0, -1)]
    falling: list[float] = []
    for score in scores:
        assert score is not None
        if falling and np.float32(score) >= np.float32(falling[-1]):
            score = float(np.nextafter(np.float32(falling[-1]), np.float32("-inf")))
        falling.append(score)
    return falling
