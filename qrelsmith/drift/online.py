"""An MMD test on a sliding window, set by the expected number of steps between false alarms.

A step is a hundredth of the reference in rows, and the window is ten steps. A larger window would
make the run time depend much on the luck of the reference.
"""

import io
import json
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from qrelsmith.drift.encoding import Encoding, encoded, encoding_of
from qrelsmith.drift.kernel import Vectors, gaussian_kernel, median_bandwidth
from qrelsmith.drift.online_thresholds import (
    STEPS_HELD_OUT,
    STEPS_IN_REFERENCE,
    STEPS_IN_WINDOW,
    thresholds_for,
)
from qrelsmith.errors import InputError

FEWEST_ROWS, MOST_ROWS = 200, 3000
SHORTEST_RUN_TIME, LONGEST_RUN_TIME = 20, 110_000
# Repeated rows make a statistic equal its threshold, and rounding must not raise an alarm.
_ROUNDING = 1e-7

Rows = Vectors | pl.DataFrame
"""Embeddings, or a frame of features."""


class _Storable:
    def to_bytes(self) -> bytes:
        """NumPy's .npz, with all but the arrays as JSON."""
        arrays: dict[str, Any] = {
            name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)
        }
        plain = {name: each for name, each in vars(self).items() if name not in arrays}
        np.savez(file := io.BytesIO(), plain=np.bytes_(json.dumps(plain)), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        with np.load(io.BytesIO(stored), allow_pickle=False) as file:
            arrays = dict(file)
        return cls(**json.loads(arrays.pop("plain").item()), **arrays)


@dataclass(frozen=True, eq=False)
class Progress(_Storable):
    """How far a detector has come in a stream."""

    window: Vectors
    likeness: Vectors
    """Of each row in the window to the reference: its mean kernel value."""
    waiting: Vectors
    """Rows that do not yet fill a step."""
    alarms: list[int]
    """The steps, counted from 1, at which drift began."""
    steps: int = 0
    statistic: float | None = None
    threshold: float | None = None
    quiet_steps_needed: int = 0

    @property
    def drifting(self) -> bool:
        """From an alarm until a whole window of steps is quiet, so that it does not flicker."""
        return self.quiet_steps_needed > 0


@dataclass(frozen=True, eq=False)
class Detector(_Storable):
    """What calibration gives. It never changes."""

    reference: Vectors
    opening: Vectors
    """Held out of the reference to fill the first window, so that the first step is tested."""
    encoding: Encoding | None
    bandwidth: float
    within_reference: float
    thresholds: list[float]
    run_time: float
    seed: int

    @property
    def step(self) -> int:
        """The number of rows in a step."""
        return len(self.opening) // STEPS_IN_WINDOW

    def start(self) -> Progress:
        return Progress(self.opening, self._likeness(self.opening), self.opening[:0], alarms=[])

    def advance(self, progress: Progress, rows: Rows) -> Progress:
        """Takes any number of new rows. How a stream is cut into batches changes nothing."""
        if not len(rows):
            return progress
        vectors, width = _vectors(rows, self.encoding), self.reference.shape[1]
        if vectors.shape[1] != width:
            cause = f"the reference has vectors of {width:,} numbers, not {vectors.shape[1]:,}"
            raise InputError(f"{cause}; embed both with the same model")
        waiting = np.vstack([progress.waiting, vectors])
        while len(waiting) >= self.step:
            progress, waiting = self._stepped(progress, waiting[: self.step]), waiting[self.step :]
        return replace(progress, waiting=waiting)

    def _stepped(self, before: Progress, rows: Vectors) -> Progress:
        window = np.vstack([before.window[self.step :], rows])
        likeness = np.concatenate([before.likeness[self.step :], self._likeness(rows)])
        within = _mean_within(gaussian_kernel(window, window, self.bandwidth))
        statistic = self.within_reference + within - 2 * float(likeness.mean())
        threshold = self.thresholds[min(before.steps, STEPS_IN_WINDOW - 1)]
        is_over, steps = statistic > threshold + _ROUNDING, before.steps + 1
        return replace(
            before,
            window=window,
            likeness=likeness,
            alarms=[*before.alarms, steps] if is_over and not before.drifting else before.alarms,
            steps=steps,
            statistic=statistic,
            threshold=threshold,
            quiet_steps_needed=(
                STEPS_IN_WINDOW if is_over else max(before.quiet_steps_needed - 1, 0)
            ),
        )

    def _likeness(self, rows: Vectors) -> Vectors:
        return np.asarray(gaussian_kernel(rows, self.reference, self.bandwidth).mean(axis=1))


def calibrate(reference: Rows, *, run_time: float, seed: int = 0) -> Detector:
    """With no drift, each step then raises an alarm with a chance of 1 in `run_time`."""
    if not SHORTEST_RUN_TIME <= run_time <= LONGEST_RUN_TIME:
        limits = f"from {SHORTEST_RUN_TIME} to {LONGEST_RUN_TIME:,} steps"
        raise InputError(f"the expected run time must be {limits}, not {run_time:,g}")
    if len(reference) < FEWEST_ROWS:
        raise InputError(f"the reference needs at least {FEWEST_ROWS} rows, not {len(reference)}")
    random = np.random.default_rng(seed)
    step = min(len(reference), MOST_ROWS) // STEPS_IN_REFERENCE
    drawn = reference[random.choice(len(reference), step * STEPS_IN_REFERENCE, replace=False)]
    encoding = encoding_of(drawn) if isinstance(drawn, pl.DataFrame) else None
    vectors, held_out = _vectors(drawn, encoding), step * STEPS_HELD_OUT
    bandwidth = median_bandwidth(vectors)
    kernel = gaussian_kernel(vectors, vectors, bandwidth)
    within_reference = _mean_within(kernel[held_out:, held_out:])
    return Detector(
        reference=vectors[held_out:],
        opening=vectors[: step * STEPS_IN_WINDOW],
        encoding=encoding,
        bandwidth=bandwidth,
        within_reference=within_reference,
        thresholds=thresholds_for(kernel, run_time, random),
        run_time=run_time,
        seed=seed,
    )


def _vectors(rows: Rows, encoding: Encoding | None) -> Vectors:
    if isinstance(rows, pl.DataFrame) and encoding:
        return encoded(rows, encoding)
    if isinstance(rows, pl.DataFrame) or encoding or rows.ndim != 2:
        raise InputError("give a detector only embeddings, one to a row, or only features")
    if not (np.abs(rows) <= np.finfo(np.float32).max).all():
        raise InputError("an embedding holds NaN, infinity or a number too large for 32 bits")
    return rows.astype(np.float32)


def _mean_within(kernel: Vectors) -> float:
    return float(kernel.sum() - kernel.trace()) / (len(kernel) * (len(kernel) - 1))
