"""Covariate drift: each feature on its own, by KS for numbers and chi-squared for categories."""

import warnings
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from qrelsmith.drift.calibration import Bootstrap, calibrated, chance_differences, counts_by_day
from qrelsmith.drift.columns import RARE, Categories, are_numbers, categories_of, numbers_of
from qrelsmith.drift.monte_carlo import Null, draws_for, too_few_draws
from qrelsmith.drift.result import Drift, DriftTest, decide
from qrelsmith.drift.sparse import LEAST_EXPECTED, is_sparse, permuted_p
from qrelsmith.errors import quoted
from qrelsmith.measures.lists import Integers
from qrelsmith.stats.pairs import Floats

_MOST_CATEGORIES = 2000
_ROWS_OF_AN_ID = 3
_RANGES = 256
# How far a Brownian path's peak lies above the highest of its points, in deviations of one step.
_PEAK_BETWEEN_POINTS = 0.5826


class _Tested(NamedTuple):
    test: DriftTest
    null: Callable[[Integers, np.random.Generator], Null]
    """Bootstraps its statistic, given the day of each reference row."""
    sparse: Floats | None = None
    """Its counts, if they are too small for the chi-squared distribution."""


def compare_features(
    reference: pl.DataFrame,
    current: pl.DataFrame,
    *,
    alpha: float = 0.05,
    seed: int = 0,
    categorical: Collection[str] = (),
    min_effect: float = 0.0,
    bootstrap: Bootstrap | None = None,
    draws: int | None = None,
) -> Drift:
    """Test the columns that both have. `categorical` names those whose numbers are only codes."""
    if any(frame.width and not frame.height for frame in (reference, current)):
        return decide([], alpha=alpha, notes=["each sample needs at least 1 row"])
    notes = [
        f"{quoted(name)} is only in the {sample} sample, and is not tested"
        for sample, own, other in (
            ("reference", reference, current),
            ("current", current, reference),
        )
        for name in own.columns
        if name not in other
    ]
    tested: list[_Tested] = []
    for name in filter(current.__contains__, reference.columns):
        old, new = reference[name], current[name]
        if name not in categorical and are_numbers(old, new):
            tested += _test_numbers(name, numbers_of(old), numbers_of(new))
        elif categories := _testable(old, new, pooling=bool(bootstrap)):
            tested.append(_test_categories(name, categories))
        else:
            notes.append(f"{quoted(name)} is not tested: its values are too rare, as ids are")
    tests = [each.test for each in tested]
    rng, draws = np.random.default_rng(seed), draws or draws_for(alpha, len(tests))
    if bootstrap and tests:
        days = bootstrap.day_codes(len(reference))
        notes += bootstrap.notes() + too_few_draws(draws, alpha / len(tests))
        tests = [calibrated(t.test, t.null(days, rng), alpha=alpha, draws=draws) for t in tested]
    elif any(each.sparse is not None for each in tested):
        notes += too_few_draws(draws, alpha / len(tests))
        tests = [
            t.test if t.sparse is None else replace(t.test, p=permuted_p(t.sparse, draws, rng))
            for t in tested
        ]
    return decide(tests, alpha=alpha, min_effect=min_effect, notes=notes)


def _testable(reference: pl.Series, current: pl.Series, *, pooling: bool) -> Categories | None:
    """A bootstrap needs categories in which the smaller sample expects some rows."""
    total, smaller = len(reference) + len(current), min(len(reference), len(current))
    every = categories_of(reference, current, fewest=0)
    rows = every.counts().sum(axis=0)
    if len(rows) > total / _ROWS_OF_AN_ID and rows[0] < max(total / 10, 2):
        return None
    fewest = total * LEAST_EXPECTED / smaller if pooling and len(rows) > 2 else 0
    if len(rows) > _MOST_CATEGORIES:
        fewest = max(fewest, rows[_MOST_CATEGORIES] + 1)
    pooled = categories_of(reference, current, fewest=fewest) if fewest else every
    return None if pooled.names == [RARE] else pooled


def _test_numbers(name: str, reference: Floats, current: Floats) -> Iterator[_Tested]:
    from scipy.stats import ks_2samp

    gaps = np.isnan(reference), np.isnan(current)
    old, new = reference[~gaps[0]], current[~gaps[1]]
    if len(old) and len(new):
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            # It warns where it turns from the exact p to the asymptotic one.
            found = ks_2samp(old, new)
        distance, p = float(found.statistic), float(found.pvalue)
        test = DriftTest(name, "ks", distance, p, p, distance, len(old), len(new))
        yield _Tested(test, lambda days, rng: _ks_null(old, len(new), days[~gaps[0]], rng))
    if gaps[0].any() or gaps[1].any():
        missing = Categories(["present", "missing"], gaps[0].astype(int), gaps[1].astype(int))
        yield _test_categories(f"{name} (missing)", missing)


def _test_categories(name: str, categories: Categories) -> _Tested:
    from scipy.stats import chi2_contingency, fisher_exact

    counts = categories.counts()
    sizes = counts.sum(axis=1)
    found = chi2_contingency(counts[:, counts.any(axis=0)])
    method, p = "chi2", float(found.pvalue)
    if found.dof == 1 and is_sparse(found.expected_freq):
        method, p = "fisher", float(fisher_exact(counts.astype(int)).pvalue)
    effect = float(np.abs(counts[0] / sizes[0] - counts[1] / sizes[1]).sum() / 2)
    test = DriftTest(
        name, method, float(found.statistic), p, p, effect, int(sizes[0]), int(sizes[1])
    )
    sparse = counts if found.dof > 1 and is_sparse(found.expected_freq) else None
    return _Tested(test, partial(_chi_squared_null, categories), sparse)


def _ks_null(values: Floats, current_size: int, days: Integers, rng: np.random.Generator) -> Null:
    edges = np.unique(np.quantile(values, np.linspace(0, 1, _RANGES + 1), method="lower"))
    counts = counts_by_day(days, np.searchsorted(edges, values), len(edges))
    below = np.triu(np.ones((len(edges), len(edges))))
    # One made-up row beyond the rest keeps a reference of equal values from seeming certain.
    rows = np.append(counts.sum(axis=0), 1)
    counts, below = np.pad(counts, ((0, 0), (0, 1))), np.pad(below, ((0, 1), (0, 0)))
    differences = chance_differences(counts, below @ below.T, current_size, rng, rows=rows)
    step = np.sqrt((1 / len(values) + 1 / current_size) / _RANGES)
    unseen = _PEAK_BETWEEN_POINTS * step * (len(edges) > _RANGES / 2)
    return lambda count: np.abs(differences(count).cumsum(axis=1)).max(axis=1) + unseen


def _chi_squared_null(categories: Categories, days: Integers, rng: np.random.Generator) -> Null:
    old, new = len(categories.reference), len(categories.current)
    # Both samples' rows, or a category that the reference lacks could never come up by chance.
    rows = categories.counts().sum(axis=0)
    weights = (old + new) / np.maximum(rows, 1)
    counts = counts_by_day(days, categories.reference, len(rows))
    differences = chance_differences(counts, np.diag(weights), new, rng, rows=rows)
    return lambda count: differences(count) ** 2 @ weights / (1 / old + 1 / new)
