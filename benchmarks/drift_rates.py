"""How often each batch drift detector alarms on simulated data, with and without a shift.

python -m benchmarks.drift_rates [features] [embeddings] [days] [concept] [--trials N]
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl
from scipy.stats import binomtest

from qrelsmith.drift.calibration import Bootstrap
from qrelsmith.drift.concept import compare_labelled
from qrelsmith.drift.covariate import compare_features
from qrelsmith.drift.mmd import compare_embeddings
from qrelsmith.drift.result import Drift

Rng = np.random.Generator
Trial = Callable[[Rng], Drift]

_DAYS = 30


def alarms(trial: Trial, trials: int) -> int:
    """At an alpha of 0.05. The seeds count up from 0."""
    return sum(trial(np.random.default_rng(seed)).drift for seed in range(trials))


def _column(rng: Rng, kind: str, rows: int, shift: float) -> np.ndarray:
    """A shift is in standard deviations, or else in the log odds of the commonest category."""
    if kind == "number":
        return rng.normal(shift, 1, rows)
    if kind == "count":
        return rng.poisson(4 + 2 * shift, rows)
    weights = np.arange(1, 201) ** -1.5
    weights[0] *= np.exp(shift)
    return rng.choice(len(weights), rows, p=weights / weights.sum())


def features(rng: Rng, kinds: tuple[str, ...], shift: float = 0, rows: int = 500) -> Drift:
    old, new = (
        pl.DataFrame({kind: _column(rng, kind, size, moved) for kind in kinds})
        for size, moved in ((2 * rows, 0), (rows, shift))
    )
    return compare_features(old, new, categorical=["category"])


def _queries(rng: Rng, centres: np.ndarray, rows: int, favour: np.ndarray) -> np.ndarray:
    """Vectors around the centres of subjects, each with the given log odds."""
    chances = np.exp(favour) / np.exp(favour).sum()
    subjects = rng.choice(len(centres), rows, p=chances)
    return centres[subjects] + rng.standard_normal((rows, centres.shape[1]))


def embeddings(rng: Rng, shift: float = 0, rows: int = 200, repeats: bool = False) -> Drift:
    """A shift is in the log odds of one of ten subjects."""
    centres = rng.standard_normal((10, 32))
    old, new = (_queries(rng, centres, rows, np.eye(10)[0] * moved) for moved in (0, shift))
    if repeats:
        old[rng.random(rows) < 0.8] = new[rng.random(rows) < 0.8] = centres[1]
    return compare_embeddings(old, new, seed=int(rng.integers(2**32)))


def days(
    rng: Rng, kind: str, wobble: float, shift: float = 0, rows: int = 1000, calibrate: bool = True
) -> Drift:
    """Each day has a shift of its own, whose standard deviation is the wobble."""
    shifts = np.append(np.zeros(_DAYS), shift)
    seed = int(rng.integers(2**32))
    bootstrap = Bootstrap(np.arange(_DAYS).repeat(rows)) if calibrate else None
    if kind == "embedding":
        centres = rng.standard_normal((10, 32))
        favours = rng.normal(np.outer(shifts, np.eye(10)[0]), wobble)
        *old, new = (_queries(rng, centres, rows, favour) for favour in favours)
        return compare_embeddings(np.vstack(old), new, seed=seed, bootstrap=bootstrap)
    *old, new = (_column(rng, kind, rows, moved) for moved in rng.normal(shifts, wobble))
    frames = (pl.DataFrame({kind: each}) for each in (np.concatenate(old), new))
    return compare_features(*frames, categorical=["category"], seed=seed, bootstrap=bootstrap)


def labelled_pairs(
    rng: Rng, leanings: np.ndarray, first: int, mix: float, level: float, slope: float, each: int
) -> pl.DataFrame:
    """A topic's leaning, in log odds, is no feature. `level` and `slope` are concept drift."""
    topics, rows = len(leanings), len(leanings) * each
    length = rng.poisson(3 + 2 * mix, topics).repeat(each)
    is_german = (rng.random(topics) < 0.3 + 0.3 * mix).repeat(each)
    score = rng.normal(mix, 1, rows)
    odds = np.sin(2 * score) + (0.8 + slope) * score - 0.2 * length + 0.7 * is_german * score
    odds += leanings.repeat(each) + level
    return pl.DataFrame(
        {
            "group": np.arange(first, first + topics).repeat(each),
            "label": np.digitize(odds + rng.logistic(size=rows), [0, 1.5]),
            "score": score,
            "length": length,
            "language": np.where(is_german, "de", "en"),
        }
    )


def concept(
    rng: Rng,
    mix: float = 0,
    level: float = 0,
    slope: float = 0,
    topics: int = 50,
    each: int = 20,
    same_topics: bool = False,
) -> Drift:
    leanings = rng.normal(0, 0.7, (2, topics))
    later, first = (leanings[0], 0) if same_topics else (leanings[1], topics)
    old = labelled_pairs(rng, leanings[0], 0, 0, 0, 0, each)
    new = labelled_pairs(rng, later, first, mix, level, slope, each)
    return compare_labelled(old, new, seed=int(rng.integers(2**32)))


_KINDS = ("number", "count", "category")
_BY_DAY = (
    ("number", 0.1, 1000),
    ("count", 0.1, 1000),
    ("category", 0.2, 1000),
    ("embedding", 0.5, 40),
)
CASES: dict[str, list[partial[Drift]]] = {
    "features": [
        partial(features, kinds=kinds, shift=shift)
        for kinds in (*zip(_KINDS), _KINDS)
        for shift in (0, 0.2, 0.4)
    ],
    "embeddings": [
        partial(embeddings, repeats=True),
        *(partial(embeddings, shift=shift) for shift in (0, 0.5, 1)),
    ],
    "days": [
        partial(days, kind=kind, rows=rows, **options)
        for kind, wobble, rows in _BY_DAY
        for options in (
            {"wobble": 0},
            {"wobble": wobble, "calibrate": False},
            {"wobble": wobble},
            {"wobble": wobble, "shift": 4 * wobble},
        )
    ],
    "concept": [
        partial(concept),
        partial(concept, mix=1),
        partial(concept, mix=1, same_topics=True),
        partial(concept, mix=1, topics=10),
        partial(concept, mix=1, topics=1000, each=1),
        partial(concept, level=-0.7),
        partial(concept, level=-0.7, mix=1),
        partial(concept, slope=-0.5),
    ],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*CASES], help=", ".join(CASES))
    parser.add_argument("--trials", type=int, default=500)
    args = parser.parse_args()
    for part in args.parts:
        for case in CASES[part]:
            count = alarms(case, args.trials)
            low, high = binomtest(count, args.trials).proportion_ci()
            rate = f"{count / args.trials:6.1%} ({low:.1%} to {high:.1%})"
            print(f"{part:<11}{rate:<26}{case.keywords}", flush=True)


if __name__ == "__main__":
    main()
