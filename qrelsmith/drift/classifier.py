"""The concept test's classifier: logistic regression on curves of features and their products."""

from itertools import combinations

import numpy as np
import polars as pl

from qrelsmith.drift.columns import are_numbers, categories_of, numbers_of
from qrelsmith.measures.lists import Integers
from qrelsmith.stats.mixed_logit import logistic
from qrelsmith.stats.pairs import Floats

FOLDS = 5
_MOST_KNOTS = 10
_MOST_PRODUCTS = 60
_LEAST_SHARE = 0.01
_COMMON_SHARE = 0.05
_PENALTY = 0.1
_MOST_STEPS = 25
_SETTLED = 1e-3


def design_of(reference: pl.DataFrame, current: pl.DataFrame) -> tuple[Floats, Floats]:
    """For the rows of both: what a classifier learns from, and a few broad trends among that."""
    rows = len(reference) + len(current)
    curves: list[Floats] = []
    trends: list[list[Floats]] = []
    for name in reference.columns:
        old, new = reference[name], current[name]
        if are_numbers(old, new):
            own, broad = _of_numbers(np.append(numbers_of(old), numbers_of(new)))
        else:
            found = categories_of(old, new, fewest=_LEAST_SHARE * rows)
            codes = np.append(found.reference, found.current)
            own = [(codes == code).astype(float) for code in range(len(found.names))]
            broad = [each - each.mean() for each in own if _is_common(each)]
        curves += own
        trends.append(broad)
    # The features' first trends are paired first, so that a cap leaves out the finer products.
    pairs = [
        (i + j, a, b)
        for first, second in combinations(trends, 2)
        for i, a in enumerate(first)
        for j, b in enumerate(second)
    ]
    pairs.sort(key=lambda pair: pair[0])
    products = [a * b for _, a, b in pairs[: min(_MOST_PRODUCTS, rows // 50)]]
    flat = [np.ones(rows), *(trend for each in trends for trend in each)]
    return np.column_stack([*flat, *curves, *products]), np.column_stack(flat)


def fit(design: Floats, outcome: Floats, start: Floats | None = None) -> Floats:
    """Coefficients, by Newton's method. A light ridge keeps them finite."""
    ridge = _PENALTY * np.eye(design.shape[1])

    def loss(coefficients: Floats) -> float:
        odds = design @ coefficients
        misfit = (np.logaddexp(0, odds) - outcome * odds).sum()
        return float(misfit + _PENALTY * coefficients @ coefficients / 2)

    found = np.zeros(design.shape[1]) if start is None else start
    for _ in range(_MOST_STEPS):
        chances = logistic(design @ found)
        weighted = design * np.sqrt(chances * (1 - chances))[:, None]
        slope = design.T @ (outcome - chances) - _PENALTY * found
        step = np.linalg.solve(weighted.T @ weighted + ridge, slope)
        if step @ slope < _SETTLED:
            break
        before = loss(found)
        while loss(found + step) > before:
            step /= 2
        found = found + step
    return found


def cross_fit(design: Floats, outcome: Floats, folds: Integers) -> tuple[Floats, Floats]:
    """Each row's chance: by a classifier that saw all rows, and by one without its fold."""
    of_all, odds = fit(design, outcome), np.empty(len(outcome))
    for fold in range(FOLDS):
        held = folds == fold
        odds[held] = design[held] @ fit(design[~held], outcome[~held], of_all)
    return logistic(design @ of_all), logistic(odds)


def unexplained(columns: Floats, design: Floats, chances: Floats) -> Floats:
    """The part of each column that a slight error in the classifier's coefficients cannot mimic."""
    weighted = design.T * (chances * (1 - chances))
    ridge = _PENALTY * np.eye(design.shape[1])
    return columns - design @ np.linalg.solve(weighted @ design + ridge, weighted @ columns)


def _of_numbers(values: Floats) -> tuple[list[Floats], list[Floats]]:
    """By rank, so that neither the unit nor an outlier matters."""
    from scipy.stats import rankdata

    gaps = np.isnan(values)
    ranks = np.full(len(values), 0.5)
    ranks[~gaps] = (rankdata(values[~gaps]) - 0.5) / max((~gaps).sum(), 1)
    knots = np.linspace(0, 1, min(_MOST_KNOTS, round(len(values) ** (1 / 3) / 2) + 2))
    curves = [np.interp(ranks, knots, peak) for peak in np.eye(len(knots))]
    line = 2 * ranks - 1
    bend = line**2 - (line**2).mean()
    trends = [line, bend, gaps - gaps.mean()] if _is_common(gaps.astype(float)) else [line, bend]
    return [*curves, gaps.astype(float)], [trend for trend in trends if np.ptp(trend)]


def _is_common(indicator: Floats) -> bool:
    return bool(_COMMON_SHARE <= indicator.mean() <= 1 - _COMMON_SHARE)
