"""What a comparison found, for a report: figures, what moved, and examples."""

from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from monitoring.drift.evidence import Subject
from monitoring.drift.testing import Comparison
from qrelsmith.drift.concept import surprising_pairs
from qrelsmith.drift.examples import moved_rows, moved_values
from qrelsmith.drift.result import DriftTest
from qrelsmith.wording import some_of

_EXAMPLES = 5
_Bar = tuple[str, float, float]


def described(comparison: Comparison, *, seed: int, quoting: bool) -> dict[str, Any]:
    tests, rows = [], []
    for test in comparison.tests:
        bars, examples = _what_moved(comparison, test, seed) if test.drift else ([], [])
        moved = [dict(zip(("value", "before", "now"), bar, strict=True)) for bar in bars]
        name = test.feature if comparison.subject == Subject.FEATURES else comparison.subject.value
        tests.append(asdict(test) | {"feature": name, "moved": moved})
        rows += examples
    shown = comparison.current.rows[rows if quoting else []].unique("text", maintain_order=True)
    shown, are_pairs = shown.head(_EXAMPLES), comparison.subject == Subject.JUDGMENTS
    return {
        "subject": comparison.subject.value,
        "segment": comparison.segment,
        "drift": comparison.drifts,
        "reference_size": len(comparison.reference),
        "current_size": len(comparison.current),
        "tests": tests,
        "pairs": shown["text"].to_list() if are_pairs else [],
        "query_ids": [] if are_pairs else shown["id"].to_list(),
    }


def what_drifted(comparisons: list[dict[str, Any]]) -> str:
    """It goes to channels, so it names no query and no value of a feature."""
    places: dict[str, list[str]] = {}
    for each in comparisons:
        for test in filter(lambda test: test["drift"], each["tests"]):
            where = f"in {each['segment']}" if each["segment"] else "overall"
            places.setdefault(test["feature"].replace("_", " "), []).append(where)
    return some_of([f"{name} ({some_of(where, 3)})" for name, where in places.items()])


def _what_moved(comparison: Comparison, test: DriftTest, seed: int) -> tuple[list[_Bar], list[int]]:
    old, new = comparison.reference.values, comparison.current.values
    if comparison.subject == Subject.EMBEDDINGS:
        rows = moved_rows(old, new, most=_EXAMPLES, seed=seed)[0]
        return _near(new[rows].mean(axis=0), old, new), rows
    if comparison.subject == Subject.FEATURES:
        name = test.feature if test.feature in old else test.feature.removesuffix(" (missing)")
        moves = moved_values(old[name], new[name])
        grown = [row for move in moves if move.change > 0 for row in move.rows]
        return [(move.value, move.reference_share, move.current_share) for move in moves], grown
    names = ("down", "up") if comparison.subject == Subject.THUMBS else ()
    bars = [
        (names[label] if names else f"grade {label}", _share(old, label), _share(new, label))
        for label in sorted({*old["label"], *new["label"]})
    ]
    return bars, surprising_pairs(old, new, most=_EXAMPLES)


def _share(pairs: pl.DataFrame, label: int) -> float:
    return float((pairs["label"] == label).sum() / len(pairs))


def _near(centre: Any, old: Any, new: Any) -> list[_Bar]:
    """The shares that are as near the centre as the nearest twentieth of the reference."""
    before, now = (np.linalg.norm(each - centre, axis=1) for each in (old, new))
    reach = np.quantile(before, 0.05)
    return [("near the new subject", float((before < reach).mean()), float((now < reach).mean()))]
