"""The figures of a diff and of drift, in the shapes that the templates draw."""

from collections.abc import Sequence
from typing import Any

from qrelsmith.charts.interval import interval_bar
from qrelsmith.qrels_diff import Change
from qrelsmith.stats.label_drift import Drift, Mean

_SHADES = 2


def transition_table(moves: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Rows are the grades before. None, for no grade, comes last. Only differences are shaded."""
    rows, columns = (
        sorted({move[side] for move in moves}, key=lambda grade: (grade is None, grade))
        for side in ("before", "after")
    )
    differing = (move["lines"] for move in moves if move["change"] != Change.UNCHANGED)
    most, cells = max(differing, default=1), {}
    for move in moves:
        is_same = move["change"] == Change.UNCHANGED
        shade = 0 if is_same else max(1, round(move["lines"] / most * _SHADES))
        cells[move["before"], move["after"]] = move | {"is_same": is_same, "shade": shade}
    return {
        "columns": columns,
        "rows": [(old, [cells.get((old, new)) for new in columns]) for old in rows],
    }


def drift_rows(drift: Drift) -> dict[str, Any]:
    compared = [
        ("Old against new, by two people", drift.across),
        ("Two people at one time", drift.at_once),
        ("The difference", drift.excess),
        ("Old against new, by the same person", drift.own),
    ]
    shifts = [("Everyone", drift.shift), ("The same person, both times", drift.own_shift)]
    gaps = _scale([each.gap for _, each in compared if each], drift.tolerance)
    reach = max(map(abs, _scale([each for _, each in shifts if each], drift.tolerance)))
    return {
        "disagreements": [
            _row(name, each.gap, gaps) | {"differing": each.differing}
            for name, each in compared
            if each
        ],
        "shifts": [_row(name, each, (-reach, reach)) for name, each in shifts if each],
    }


def _scale(means: Sequence[Mean], least: float) -> tuple[float, float]:
    ends = [end for mean in means for end in (mean.value, mean.low, mean.high) if end is not None]
    return 1.1 * min([*ends, -least / 4]), 1.1 * max([*ends, least])


def _row(name: str, mean: Mean, scale: tuple[float, float]) -> dict[str, Any]:
    interval = "" if mean.low is None else f", from {mean.low:z.2f} to {mean.high:z.2f}"
    label = f"{mean.value:z.2f}{interval}"
    bar = interval_bar(mean.value, mean.low, mean.high, scale=scale, label=label, zero=True)
    return {"name": name, "mean": mean, "bar": bar}
