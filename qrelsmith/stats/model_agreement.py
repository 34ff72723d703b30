"""A model's agreement with one person, beside one person's agreement with another.

A consensus is steadier than any of its voters, so it would flatter whichever side was held to it.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from qrelsmith.stats.agreement_bootstrap import (
    DRAWS,
    FEWEST_ITEMS,
    MOST_GRADES,
    SEED,
    kappa,
    share_equal,
)
from qrelsmith.stats.agreement_parts import Row, leniency
from qrelsmith.stats.pairs import Floats

STATISTICS = ("percent", "cohen_kappa", "weighted_kappa")


def model_agreement(graded: pl.DataFrame, scale: Sequence[int]) -> Row:
    """From each pair's grade by the `model`, by a `first` person and, or null, by a `second`.

    `overall` holds the model to the first person. `like_for_like` has only the pairs with two
    people's grades, and holds the model to each of them in turn.
    """
    grades = sorted(scale)
    square = _tables(graded.select("first", "model"), grades)
    twice = graded.drop_nulls("second").select("first", "second", "model")
    cube = _tables(twice, grades)
    model = _statistics(cube.sum(axis=1) + cube.sum(axis=2), grades)
    people = _statistics(cube.sum(axis=3), grades)
    return {
        "overall": {
            "items": graded.height,
            **_summary(_statistics(square, grades)),
            "confusion": square[0].astype(int).tolist(),
        },
        "lean": _lean(graded, grades),
        "like_for_like": {
            "items": twice.height,
            "model": _summary(model),
            "people": _summary(people),
            "difference": _summary({key: model[key] - people[key] for key in STATISTICS}),
            "confusion": cube[0].sum(axis=2).astype(int).tolist(),
        },
    }


def in_words(figures: Row) -> str:
    """What the intervals allow one to say of the model."""
    if not figures["overall"]["items"]:
        return "No person has graded any of these pairs yet."
    beside = {
        -1: "By weighted kappa, it agrees with a person less than people agree with each other.",
        0: "By weighted kappa, its agreement with a person cannot be told from people's with each "
        "other. That means too little evidence, not that they are equal.",
        1: "By weighted kappa, it agrees with a person more than people agree with each other.",
        None: "Too few pairs have two people's grades to set it beside their own agreement.",
    }[_side(figures["like_for_like"]["difference"]["intervals"]["weighted_kappa"])]
    lean = {
        -1: " It is stricter than people.",
        0: " It shows no clear lean up or down.",
        1: " It is more generous than people.",
        None: "",
    }[_side(figures["lean"]["interval"])]
    return beside + lean


def _side(interval: list[float] | None) -> int | None:
    """On which side of 0 it lies: 0 if it holds it."""
    return None if interval is None else (interval[0] > 0) - (interval[1] < 0)


def _tables(rows: pl.DataFrame, grades: list[int]) -> Floats:
    """Counts with an axis for each rater: first as observed, then for resamples of the pairs."""
    raters, size = rows.width, len(grades)
    seen = np.zeros((size,) * raters)
    np.add.at(seen, tuple(np.searchsorted(grades, each.to_numpy()) for each in rows), 1)
    if rows.height < FEWEST_ITEMS or size > MOST_GRADES:
        return seen[None]
    # Two imagined pairs, one agreed on and one graded anyhow, keep a few from looking certain.
    chances = seen + 1 / seen.size
    chances[np.diag_indices(size, raters)] += 1 / size
    generator = np.random.default_rng(SEED)
    drawn = generator.multinomial(rows.height, (chances / chances.sum()).ravel(), DRAWS)
    return np.concatenate([seen[None], drawn.reshape(DRAWS, *seen.shape)])


def _statistics(tables: Floats, grades: list[int]) -> dict[str, Floats]:
    gaps = np.subtract.outer(grades, grades).astype(np.float64)
    found = (share_equal(tables), kappa(tables), kappa(tables, gaps**2))
    return dict(zip(STATISTICS, found, strict=True))


def _summary(statistics: dict[str, Floats]) -> Row:
    """What is undefined is None. An interval is the middle 95% of the resamples."""
    row: Row = {"intervals": dict.fromkeys(statistics)}
    for key, values in statistics.items():
        seen, drawn = float(values[0]), values[1:][np.isfinite(values[1:])]
        row[key] = seen if np.isfinite(seen) else None
        if row[key] is not None and len(drawn) > DRAWS / 2:
            low, high = np.quantile(drawn, [0.025, 0.975]).tolist()
            row["intervals"][key] = [min(low, seen), max(high, seen)]
    return row


def _lean(graded: pl.DataFrame, grades: list[int]) -> Row:
    """The model's grade less the person's."""
    gaps = graded["model"].cast(pl.Int64) - graded["first"].cast(pl.Int64)
    step = (grades[-1] - grades[0]) / (len(grades) - 1)
    found = leniency({(gap, 1): items for gap, items in Counter(gaps).items()}, step)
    return {
        "mean": found["leniency"],
        "interval": found["intervals"]["leniency"],
        "higher": int((gaps > 0).sum()),
        "lower": int((gaps < 0).sum()),
    }
