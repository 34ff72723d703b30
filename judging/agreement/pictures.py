"""Agreement figures in the shapes that the templates draw."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from qrelsmith.charts.interval import interval_bar
from qrelsmith.charts.periods import Period, period_plot
from qrelsmith.stats.agreement_parts import Row
from qrelsmith.wording import count_of

_STATISTICS = {
    "percent": ("Exact agreement", "The share of pairs of votes that are the same grade."),
    "cohen_kappa": ("Cohen's kappa", "Exact agreement beyond chance, over all pairs of votes."),
    "linear_kappa": ("Weighted kappa, linear", "A miss counts by its distance."),
    "weighted_kappa": ("Weighted kappa, quadratic", "A miss counts by its distance squared."),
    "fleiss_kappa": ("Fleiss' kappa", "For any fixed number of votes an item."),
}
_ALPHAS = {
    "nominal": "Grades as mere names.",
    "ordinal": "Grades as an order. This is the one to report for a graded rubric.",
    "interval": "Grades as numbers.",
}
_PERIOD_NAMES = {
    "hour": "{0.day} {0:%b %H}:00",
    "day": "{0.day} {0:%b %Y}",
    "week": "{0.day} {0:%b %Y}",
    "month": "{0:%b %Y}",
    "year": "{0:%Y}",
}
_SHADES = 4
_SCALE = (-0.25, 1)


def estimate(
    value: float | None,
    interval: Sequence[float] | None,
    *,
    mark: float | None = None,
    scale: tuple[float, float] = _SCALE,
) -> dict[str, Any]:
    if value is None:
        return {"value": None}
    low, high = interval or (None, None)
    label = f"{value:z.2f}" + (f", from {low:z.2f} to {high:z.2f}" if interval else "")
    marks = [] if mark is None else [mark]
    bar = interval_bar(value, low, high, scale=scale, label=label, zero=True, marks=marks)
    return {"value": value, "interval": interval, "bar": bar}


def estimate_in(row: Row, key: str, **options: Any) -> dict[str, Any]:
    return estimate(row[key], row["intervals"][key], **options)


def statistics(figures: Row) -> list[dict[str, Any]]:
    """All that these figures have: a pair's have no alpha."""
    why_not = figures.get("undefined", {})
    rows = [
        {"name": name, "meaning": why_not.get(key, meaning), **estimate_in(figures, key)}
        for key, (name, meaning) in _STATISTICS.items()
        if key in figures
    ]
    for metric, value in figures.get("alpha", {}).items():
        name, meaning = f"Krippendorff's alpha, {metric}", why_not.get("alpha", _ALPHAS[metric])
        drawn = estimate(value, figures["intervals"]["alpha"][metric])
        rows.append({"name": name, "meaning": meaning, **drawn})
    return rows


def boundaries(
    figures: Row, kind: str, names: Mapping[int, str], mark: float | None = None
) -> list[dict[str, Any]]:
    grades, rows = figures["scale"], []
    for cut, each in enumerate(figures["boundaries"], 1):
        lower, upper, own = each["lower"], each["upper"], each[kind]
        pairs = count_of(own["pairs"], "pair")
        sides = (grades[:cut], grades[cut:]) if kind == "threshold" else ([lower], [upper])
        below, above = ("\N{EN DASH}".join(map(str, sorted({s[0], s[-1]}))) for s in sides)
        rows.append(
            {
                "name": f"{names.get(lower, lower)} | {names.get(upper, upper)}",
                "meaning": f"{below} against {above}: {own['split']:,} of {pairs} split",
                **estimate_in(own, "cohen_kappa", mark=mark),
            }
        )
    return rows


def matrix(
    table: Sequence[Sequence[int]], names: Mapping[int, str], *, both_ways: bool = False
) -> list[dict[str, Any]]:
    """Shaded by each cell's share of its row. With `both_ways`, nobody is the first rater."""
    rows = []
    for place, (grade, name) in enumerate(sorted(names.items())):
        counts = [n + table[other][place] * both_ways for other, n in enumerate(table[place])]
        shares = [n / max(sum(counts), 1) for n in counts]
        cells = [
            {"count": n, "share": share, "shade": round(share * _SHADES + 0.3)}
            for n, share in zip(counts, shares, strict=True)
        ]
        rows.append({"grade": grade, "name": name, "cells": cells})
    return rows


def over_time(periods: Sequence[Row], mark: float | None) -> dict[str, Any]:
    rows: list[Row] = [
        {"name": _PERIOD_NAMES[each["length"]].format(datetime.fromisoformat(each["start"]))}
        | group(each, mark)
        for each in periods
    ]
    points = [
        Period(row["name"], row["alpha"]["value"], row["alpha"]["interval"])
        for row in rows
        if row["alpha"]["value"] is not None
    ]
    label = "Ordinal alpha in each period. The table below has the numbers."
    return {
        "rows": rows,
        "chart": period_plot(points, label=label, y_label="Ordinal alpha", mark=mark),
    }


def group(row: Row, mark: float | None) -> Row:
    return row | {
        "percent": estimate_in(row, "percent"),
        "alpha": estimate_in(row, "alpha", mark=mark),
    }
