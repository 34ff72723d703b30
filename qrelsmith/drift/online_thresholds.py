"""Thresholds that give the online detector the same chance of a false alarm at every step.

As in Cobb, Van Looveren and Klaise (2022), streams are simulated from the reference, and each
threshold is a quantile among the streams that the earlier ones have not stopped.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qrelsmith.drift.kernel import zero_sum

STEPS_IN_REFERENCE = 100
STEPS_IN_WINDOW = 10
STEPS_HELD_OUT = 2 * STEPS_IN_WINDOW
_DEALS = 200
_ALARMS_FOR_A_THRESHOLD = 400
_FEWEST_STREAMS, _MOST_STREAMS = 200_000, 8_000_000


def thresholds_for(
    kernel: NDArray[Any], run_time: float, random: np.random.Generator
) -> list[float]:
    """One for each step until the window holds only new rows. The last serves from then on.

    Overwrites the kernel.
    """
    streams = np.clip(_ALARMS_FOR_A_THRESHOLD * run_time, _FEWEST_STREAMS, _MOST_STREAMS)
    orders = math.ceil(streams / (_DEALS * STEPS_IN_REFERENCE))
    centred = zero_sum(kernel)
    statistics = np.vstack([_simulated(centred, orders, random) for _ in range(_DEALS)])
    # A stream starts at every place of every ring.
    is_running = np.ones(statistics.shape, bool)
    thresholds = []
    for _ in range(STEPS_IN_WINDOW):
        thresholds.append(float(np.quantile(statistics[is_running], 1 - 1 / run_time)))
        is_running = np.roll(is_running & (statistics <= thresholds[-1]), 1, axis=1)
    return thresholds


def _simulated(centred: NDArray[Any], orders: int, random: np.random.Generator) -> NDArray[Any]:
    """Deals the rows into steps, and holds some out as a ring round which the window slides.

    The result has a row for each ring, with the MMD of each of its windows against all the rest.
    As the kernel's rows sum to 0, the sums within the ring are enough for that.
    """
    from scipy.sparse import csr_array

    count = len(centred)
    step_of = random.permutation(count) % STEPS_IN_REFERENCE
    dealt = csr_array((np.ones(count, np.float32), (step_of, np.arange(count))))
    between_steps = dealt @ (dealt @ centred).T
    shuffled = random.permuted(np.tile(np.arange(STEPS_IN_REFERENCE), (orders, 1)), axis=1)
    rings = shuffled.reshape(-1, STEPS_HELD_OUT)
    sums = between_steps.take(rings[:, :, None] * STEPS_IN_REFERENCE + rings[:, None, :])
    return np.tensordot(sums, _weights(count // STEPS_IN_REFERENCE))


def _weights(step: int) -> NDArray[np.float32]:
    """What the sum between two steps of a ring adds to the MMD of each window."""
    window, rest = step * STEPS_IN_WINDOW, step * (STEPS_IN_REFERENCE - STEPS_HELD_OUT)
    places = np.arange(STEPS_HELD_OUT)
    inside = (places[:, None] - places) % STEPS_HELD_OUT < STEPS_IN_WINDOW
    weights = (inside & inside[:, None]) / (window * (window - 1)) + 1 / (rest * (rest - 1))
    return np.asarray(weights + 2 * inside / (window * rest), np.float32)
