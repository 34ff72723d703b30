"""Concept drift: whether the same kind of pair gets other labels than it did.

One classifier predicts a pair's label from its features, and another its period. If only the mix
of features has moved, their errors are unrelated. So the test is of the product of the errors, a
generalised covariance measure (Shah and Peters, 2020), overall and along each feature.
"""

import numpy as np
import polars as pl

from qrelsmith.drift.classifier import FOLDS, cross_fit, design_of, fit, unexplained
from qrelsmith.drift.columns import categories_of, numbers_of
from qrelsmith.drift.monte_carlo import drawn_p, draws_for, too_few_draws
from qrelsmith.drift.result import Drift, DriftTest, decide
from qrelsmith.measures.lists import Integers
from qrelsmith.stats.mixed_logit import logistic
from qrelsmith.stats.pairs import Floats

FEWEST_GROUPS, FEWEST_PAIRS = 10, 50
MOST_PAIRS = 10_000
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
    folds = rng.permutation(len(found.names))[groups] % FOLDS
    period = (np.arange(len(design)) >= len(old)).astype(float)
    period_errors = period - cross_fit(design, period, folds)[1]
    if (period_errors**2).mean() < _LEAST_OVERLAP * period.var():
        return untested("the periods have too few pairs with like features to compare their labels")

    along = period_errors[:, None] * trends
    sums = [_products(design, outcome, along, folds, groups) for outcome in outcomes]
    fitted, held_out = np.concatenate(sums, axis=2)
    statistic, p, strongest = _flip_signs(fitted, held_out, draws, rng)
    # The change in a label's chance along the strongest trend, as a root mean square.
    scale = np.linalg.norm(along[:, strongest % along.shape[1]]) * np.linalg.norm(period_errors)
    effect = min(float(abs(fitted[:, strongest].sum()) / scale), 1.0)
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


def _products(
    design: Floats, outcome: Floats, along: Floats, folds: Integers, groups: Integers
) -> Floats:
    """By group, the label's errors times each column of `along`: as fitted, and as held out."""
    chances, held_out = cross_fit(design, outcome, folds)
    rest = unexplained(along, design, chances)
    sums = np.zeros((2, groups.max() + 1, along.shape[1]))
    for by_group, predicted in zip(sums, (chances, held_out), strict=True):
        np.add.at(by_group, groups, (outcome - predicted)[:, None] * rest)
    return sums


def _flip_signs(
    fitted: Floats, held_out: Floats, draws: int, rng: np.random.Generator
) -> tuple[float, float, int]:
    """The largest z among the columns, its p when whole groups change sign, and its column."""
    too_small, too_large = (np.linalg.norm(each, axis=0) + 1e-12 for each in (fitted, held_out))
    # Fitting shrinks a group's errors by the factor by which holding it out swells them.
    z = np.abs(fitted.sum(axis=0)) / np.sqrt(too_small * too_large)
    scaled = held_out / too_large

    def null(count: int) -> Floats:
        signs = rng.integers(0, 2, (count, len(scaled)), np.int8) * 2 - 1
        largest: Floats = np.abs(signs @ scaled).max(axis=1)
        return largest + 1e-9

    return float(z.max()), drawn_p(z.max(), null, draws)[0], int(z.argmax())
