"""Representation drift: the maximum mean discrepancy between two sets of embeddings."""

from dataclasses import replace

import numpy as np

from qrelsmith.drift.calibration import Bootstrap, calibrated, chance_differences, counts_by_day
from qrelsmith.drift.kernel import (
    Vectors,
    gaussian_kernel,
    median_bandwidth,
    within_weight,
    zero_sum,
)
from qrelsmith.drift.monte_carlo import Null, drawn_p, draws_for, too_few_draws
from qrelsmith.drift.result import Drift, DriftTest, decide
from qrelsmith.errors import InputError
from qrelsmith.measures.lists import Integers
from qrelsmith.stats.pairs import Floats

MOST_ROWS = 2500
_LARGEST_VALUE = 1e100


def compare_embeddings(
    reference: Vectors,
    current: Vectors,
    *,
    alpha: float = 0.05,
    permutations: int | None = None,
    seed: int = 0,
    most: int = MOST_ROWS,
    min_effect: float = 0.0,
    bootstrap: Bootstrap | None = None,
) -> Drift:
    """The statistic is the unbiased MMD². Of a larger sample, `most` rows are drawn."""
    if min(len(reference), len(current)) < 2:
        return decide([], alpha=alpha, notes=["each sample needs at least 2 embeddings"])
    rng, draws = np.random.default_rng(seed), permutations or draws_for(alpha)
    old, new, pooled = sample_both(reference, current, most, rng)
    notes = too_few_draws(draws, alpha) + [
        f"{len(rows):,} of the {len(whole):,} {name} vectors were drawn, with the seed {seed}"
        for name, rows, whole in (("reference", old, reference), ("current", new, current))
        if len(rows) < len(whole)
    ]
    bandwidth = median_bandwidth(pooled)
    kernel = gaussian_kernel(pooled, pooled, bandwidth)
    statistic = _unbiased(kernel, len(old))
    effect = min(max(statistic, 0) / 2, 1) ** 0.5
    test = DriftTest(
        "embedding", "mmd", statistic, 1, 1, effect, len(old), len(new), bandwidth=bandwidth
    )
    if bootstrap:
        notes += bootstrap.notes()
        days = bootstrap.day_codes(len(reference))[old]
        null = _bootstrapped(kernel[: len(old), : len(old)], days, len(new), rng)
        test = calibrated(test, null, alpha=alpha, draws=draws)
    else:
        p, _ = drawn_p(statistic, _permuted(kernel, min(len(old), len(new)), rng), draws)
        test = replace(test, p=p)
    return decide([test], alpha=alpha, min_effect=min_effect, notes=notes)


def sample_both(
    reference: Vectors, current: Vectors, most: int, rng: np.random.Generator
) -> tuple[Integers, Integers, Floats]:
    """The rows drawn from each, and their vectors one below the other."""
    if reference.shape[1] != current.shape[1]:
        raise InputError(
            f"the reference has vectors of {reference.shape[1]:,} numbers, and the current sample "
            f"of {current.shape[1]:,}; embed both with the same model"
        )
    old, new = (
        np.sort(rng.choice(len(each), min(most, len(each)), replace=False))
        for each in (reference, current)
    )
    pooled = np.concatenate([reference[old], current[new]], dtype=float)
    if not usable(pooled).all():
        raise InputError("an embedding holds NaN, infinity or a number too large to square")
    return old, new, pooled


def usable(vectors: Vectors) -> Vectors:
    """By row."""
    return np.asarray((np.abs(vectors, dtype=float) < _LARGEST_VALUE).all(axis=1))


def _unbiased(kernel: Floats, size: int) -> float:
    within = (kernel[:size, :size], kernel[size:, size:])
    means = [(each.sum() - each.trace()) / (len(each) * (len(each) - 1)) for each in within]
    return float(sum(means) - 2 * kernel[:size, size:].mean())


def _permuted(kernel: Floats, size: int, rng: np.random.Generator) -> Null:
    """Overwrites the kernel. `size` rows go to one side, and a batch is one matrix product."""
    total = len(kernel)
    centred, weight = zero_sum(kernel), within_weight(size, total - size)
    # Repeated vectors make permutations tie with the samples, and rounding must not break a tie.
    slack = 1e-6 * size * float(max(centred.max(), -centred.min())) * weight + 1e-12
    side = (np.arange(total) < size).astype(np.float32)

    def draw(count: int) -> Floats:
        sides = rng.permuted(np.tile(side, (count, 1)), axis=1)
        within: Floats = np.einsum("ij,ij->i", sides @ centred, sides, dtype=float)
        return within * weight + slack

    return draw


def _bootstrapped(
    kernel: Floats, days: Integers, current_size: int, rng: np.random.Generator
) -> Null:
    size = len(kernel)
    counts = counts_by_day(days, np.arange(size), size)
    differences = chance_differences(counts, kernel, current_size, rng)
    means = kernel.mean(axis=0)
    centred = (kernel - means - means[:, None] + means.mean()).astype(np.float32)
    # What each row's likeness to itself adds, and the unbiased statistic leaves out.
    bias = (1 - means.mean()) * (1 / size + 1 / current_size) * (1 - 1 / size)

    def draw(count: int) -> Floats:
        drawn = differences(count).astype(np.float32)
        squared: Floats = np.einsum("ij,ij->i", drawn @ centred, drawn, dtype=float)
        return squared - float(bias) + 1e-12

    return draw
