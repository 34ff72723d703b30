"""Concept drift: whether the same kind of pair gets other labels than it did.

One classifier predicts a pair's label from its features, and another its period. If only the mix
of features has moved, their errors are unrelated. So the test is of the product of the errors, a
generalised covariance measure (Shah and Peters, 2020), overall and along each feature.
"""

import numpy as np
import polars as pl

from qrelsmith.drift.classifier import design_of, fit
from qrelsmith.drift.columns import categories_of, numbers_of
from qrelsmith.drift.monte_carlo import drawn_p, draws_for, too_few_draws
from qrelsmith.drift.result import Drift, DriftTest, decide
from qrelsmith.measures.lists import Integers
from qrelsmith.stats.mixed_logit import logistic
from qrelsmith.stats.pairs import Floats

FEWEST_GROUPS, FEWEST_PAIRS = 10, 50
MOST_PAIRS = 10_000
_FOLDS = 5
_MOST_BOUNDARIES = 4
_FEWEST_OF_A_CLASS = 20
_LEAST_OVERLAP = 0.1


def compare_labelled(
    reference: pl.DataFrame,
    current: pl.DataFrame,
    *,
    alpha: float = 0.05,
    seed: int = 0,
    min_effect: float = 0.0,
    permutations: int | None = None,
) -> Drift:
    """Each row is a pair: its `label`, its `group` (topic or query), and any other features."""
    rng, draws = np.random.default_rng(seed), permutations or draws_for(alpha)
    notes = too_few_draws(draws, alpha)
    old, new = (
        _usable(frame, name, seed, notes)
        for name, frame in (("reference", reference), ("current", current))
    )

    def untested(reason: str) -> Drift:
        return decide([], alpha=alpha, notes=[*notes, reason])

    if any(len(f) < FEWEST_PAIRS or f["group"].n_unique() < FEWEST_GROUPS for f in (old, new)):
        return untested(
            f"each period needs {FEWEST_PAIRS} labelled pairs of {FEWEST_GROUPS} queries"
        )
    if not (outcomes := _outcomes(old, new)):
        return untested("nearly all pairs have the same label")
    design, trends = _design(old, new)
    found = categories_of(old["group"], new["group"], fewest=0)
    groups = np.append(found.reference, found.current)
    folds = rng.permutation(len(found.names))[groups] % _FOLDS
    period = (np.arange(len(design)) >= len(old)).astype(float)
    period_errors = _held_out_errors(design, period, folds)
    if (period_errors**2).mean() < _LEAST_OVERLAP * period.var():
        return untested("the periods have too few pairs with like features to compare their labels")

    along = period_errors[:, None] * trends
    products = np.hstack([_held_out_errors(design, y, folds)[:, None] * along for y in outcomes])
    by_group = np.zeros((len(found.names), products.shape[1]))
    np.add.at(by_group, groups, products)
    statistic, p, strongest = _flip_signs(by_group, draws, rng)
    # The change in a label's chance along the strongest trend, as a root mean square.
    scale = np.linalg.norm(along[:, strongest % along.shape[1]]) * np.linalg.norm(period_errors)
    effect = min(float(abs(by_group[:, strongest].sum()) / scale), 1.0)
    test = DriftTest("label", "classifier", statistic, p, p, effect, len(old), len(new))
    return decide([test], alpha=alpha, min_effect=min_effect, notes=notes)


def surprising_pairs(reference: pl.DataFrame, current: pl.DataFrame, *, most: int = 5) -> list[int]:
    """Rows of `current` whose labels a classifier trained on the reference expects least."""
    old, new = (_usable(each.with_row_index("_row"), "", 0, []) for each in (reference, current))
    if old.is_empty() or new.is_empty():
        return []
    design, _ = _design(old.drop("_row"), new.drop("_row"))
    size, surprise = len(old), np.zeros(len(new))
    for outcome in _outcomes(old, new):
        surprise += outcome[size:] - logistic(design[size:] @ fit(design[:size], outcome[:size]))
    return new["_row"].gather(np.argsort(-np.abs(surprise), kind="stable")[:most]).to_list()


def _usable(frame: pl.DataFrame, name: str, seed: int, notes: list[str]) -> pl.DataFrame:
    labelled = frame.filter(pl.col("label").cast(pl.Float64).is_not_nan())
    if len(labelled) < len(frame):
        notes.append(f"{name} pairs without a label were left out: {len(frame) - len(labelled):,}")
    if len(labelled) <= MOST_PAIRS:
        return labelled
    drawn = f"{MOST_PAIRS:,} of the {len(labelled):,} {name} pairs were drawn"
    notes.append(f"{drawn}, with the seed {seed}")
    return labelled.sample(MOST_PAIRS, seed=seed)


def _design(reference: pl.DataFrame, current: pl.DataFrame) -> tuple[Floats, Floats]:
    names = [n for n in reference.columns if n in current and n not in ("label", "group")]
    if not names:
        ones = np.ones((len(reference) + len(current), 1))
        return ones, ones
    return design_of(reference[names], current[names])


def _outcomes(reference: pl.DataFrame, current: pl.DataFrame) -> list[Floats]:
    """For each boundary between grades, whether a pair is above it. The most even come first."""
    labels = np.append(numbers_of(reference["label"]), numbers_of(current["label"]))
    grades, counts = np.unique(labels, return_counts=True)
    fewer = np.minimum(counts.cumsum(), len(labels) - counts.cumsum())
    even = np.argsort(-fewer, kind="stable")[:_MOST_BOUNDARIES]
    return [(labels > grades[at]).astype(float) for at in even if fewer[at] >= _FEWEST_OF_A_CLASS]


def _held_out_errors(design: Floats, outcome: Floats, folds: Integers) -> Floats:
    """Each row is predicted by a classifier that saw no row of its group."""
    errors, start = np.empty(len(outcome)), None
    for fold in range(_FOLDS):
        held = folds == fold
        start = fit(design[~held], outcome[~held], start)
        errors[held] = outcome[held] - logistic(design[held] @ start)
    return errors


def _flip_signs(by_group: Floats, draws: int, rng: np.random.Generator) -> tuple[float, float, int]:
    """The largest z among the columns, its p when whole groups change sign, and its column."""
    scaled = by_group / np.maximum(np.linalg.norm(by_group, axis=0), 1e-12)
    z = np.abs(scaled.sum(axis=0))

    def null(count: int) -> Floats:
        signs = rng.integers(0, 2, (count, len(scaled)), np.int8) * 2 - 1
        largest: Floats = np.abs(signs @ scaled).max(axis=1)
        return largest + 1e-9

    return float(z.max()), drawn_p(z.max(), null, draws)[0], int(z.argmax())
