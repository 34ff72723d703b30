"""What the batch detectors return, and the one rule that turns tests into a verdict."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from qrelsmith.stats.corrections import corrected


@dataclass(frozen=True)
class DriftTest:
    feature: str
    method: str
    """One of ks, chi2, fisher, mmd and classifier."""
    statistic: float
    p: float
    p_adjusted: float = 1.0
    effect: float = 0.0
    """How far the samples are apart, from 0 to 1. Unlike p, it does not grow with their size."""
    reference_size: int = 0
    current_size: int = 0
    """The rows that were used, after any subsampling."""
    threshold: float | None = None
    """If calibrated, the statistic that this test alone exceeds by chance at the rate alpha."""
    drift: bool = False
    bandwidth: float | None = None
    """Of MMD's kernel."""


@dataclass(frozen=True)
class Drift:
    drift: bool
    tests: tuple[DriftTest, ...]
    notes: tuple[str, ...] = ()
    """What was left out or subsampled, and why."""


def decide(
    tests: Iterable[DriftTest], *, alpha: float, min_effect: float = 0.0, notes: Iterable[str] = ()
) -> Drift:
    """Correct the tests as one family. Holm's method holds however they depend on each other."""
    family = list(tests)
    adjusted = corrected(np.array([test.p for test in family], float), "holm").tolist()
    decided = tuple(
        replace(test, p_adjusted=p, drift=p <= alpha and test.effect >= min_effect)
        for test, p in zip(family, adjusted, strict=True)
    )
    return Drift(any(test.drift for test in decided), decided, tuple(notes))
