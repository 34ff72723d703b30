"""MMD on 2,000 against 2,000 vectors of 384, with 1,000 permutations. The target is 2 seconds.

The baseline also computes the kernel once, and then sums its blocks for each permutation.

python -m benchmarks.drift_speed
"""

import time
import tracemalloc
from collections.abc import Callable
from statistics import median

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

from qrelsmith.drift.mmd import compare_embeddings

ROWS, WIDTH, PERMUTATIONS = 2000, 384, 1000
_TARGET_SECONDS = 2
_BASELINE_PERMUTATIONS = 20


def _timed(work: Callable[[], object], repeats: int) -> np.ndarray:
    """The median wall and CPU seconds."""
    times = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return np.array([median(each) for each in zip(*times, strict=True)])


def _by_blocks(kernel: np.ndarray, order: np.ndarray) -> float:
    old, new = order[:ROWS], order[ROWS:]
    within = sum(kernel[np.ix_(side, side)].sum() - ROWS for side in (old, new))
    return float(within / (ROWS * (ROWS - 1)) - 2 * kernel[np.ix_(old, new)].mean())


def main() -> None:
    rng = np.random.default_rng(0)
    old, new = rng.standard_normal((2, ROWS, WIDTH), np.float32)
    # With drift, no permutation is saved by stopping early.
    new += 0.05

    def ours() -> tuple[float, float, float]:
        (test,) = compare_embeddings(old, new, permutations=PERMUTATIONS).tests
        return test.statistic, test.p, test.bandwidth or 0

    tracemalloc.start()
    statistic, p, bandwidth = ours()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    wall, cpu = _timed(ours, 5)

    kernel = rbf_kernel(np.vstack([old, new], dtype=float), gamma=0.5 / bandwidth**2)
    if abs(_by_blocks(kernel, np.arange(2 * ROWS)) - statistic) > 1e-12 or p * 1001 > 1.5:
        raise SystemExit("The statistic differs from the baseline's, or the shift was missed.")
    each = _timed(lambda: _by_blocks(kernel, rng.permutation(2 * ROWS)), _BASELINE_PERMUTATIONS)
    verdict = "met" if wall < _TARGET_SECONDS else "missed"
    print(f"qrelsmith  {wall:.2f} s, {cpu:.2f} CPU s, {peak / 2**20:.0f} MiB; target {verdict}")
    wall, cpu = each * PERMUTATIONS
    print(f"baseline   {wall:.0f} s, {cpu:.0f} CPU s, from the median of {_BASELINE_PERMUTATIONS}")


if __name__ == "__main__":
    main()
