"""Figures over time, with their targets and with what happened meanwhile."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from markupsafe import Markup

from qrelsmith.charts.axes import NARROWEST, Axis, chart, grid
from qrelsmith.charts.events import Event, event_layers
from qrelsmith.charts.svg import element, shortened, stretched, tooltip
from qrelsmith.charts.times import TimeAxis, moment

__all__ = ["Event", "Reading", "Target", "Trend", "time_plot"]

_WIDTH, _HEIGHT = 1000, 110
_STYLES = ("series-1", "series-3", "series-2", "series-4")
_KEY_ROW, _LETTER = 18, 6


class Reading(NamedTuple):
    at: datetime
    value: float | None
    worst: float | None = None
    """Where the value is a mean: a whisker reaches to this, so that a short dip still shows."""


class Trend(NamedTuple):
    name: str
    readings: Sequence[Reading]


class Target(NamedTuple):
    name: str
    value: float


def time_plot(
    trends: Sequence[Trend],
    times: TimeAxis,
    *,
    label: str,
    gap: timedelta,
    written: str = "{:.3f}",
    holding: Iterable[float] = (0,),
    targets: Sequence[Target] = (),
    events: Iterable[Event] = (),
) -> Markup:
    """A line breaks at a reading with no value, and between readings more than `gap` apart.

    `written` formats a value, and the axis reaches at least to the values in `holding`.
    """
    values = [v for each in trends for _, *pair in each.readings for v in pair if v is not None]
    values += [*holding, *(target.value for target in targets)]
    y = Axis.around(values, is_percent="%" in written, height=_HEIGHT)
    styles = [_STYLES[place % len(_STYLES)] for place in range(len(trends))]
    curves = [
        part
        for each, style in zip(trends, styles, strict=True)
        for part in _curve(each, style, times, y, gap)
    ]
    keys = [(each.name, f"curve {style}") for each, style in zip(trends, styles, strict=True)]
    keys = keys if len(trends) > 1 else []
    key, bottom = _key([*keys, *{target.name: "target-line" for target in targets}.items()])
    behind, in_front = event_layers(tuple(events), times, _HEIGHT)
    return chart(
        behind,
        element("g", *grid(y), *times.drawn(_HEIGHT), aria_hidden="true"),
        *(
            element("line", class_="target-line", x1=0, x2="100%", y1=level, y2=level)
            for level in (y.down(target.value) for target in targets)
        ),
        stretched([*curves, _readouts(trends, times, written)], width=_WIDTH, height=_HEIGHT),
        in_front,
        *key,
        label=label,
        height=bottom,
    )


def _curve(trend: Trend, style: str, x: TimeAxis, y: Axis, gap: timedelta) -> Iterator[Markup]:
    runs: list[list[str]] = []
    whiskers, last = [], None
    for at, value, worst in trend.readings:
        if value is None or not math.isfinite(value):
            last = None
            continue
        if last is None or at - last > gap:
            runs.append([])
        runs[-1].append(f"{_WIDTH * x.share(at):.1f},{y.down(value):.1f}")
        if worst is not None and abs(y.down(worst) - y.down(value)) >= 1:
            whiskers.append(f"M{runs[-1][-1]}V{y.down(worst):.1f}")
        last = at
    lines = [f"M{' '.join(run)}" for run in runs if len(run) > 1]
    dots = [f"M{run[0]}h0" for run in runs if len(run) == 1]
    for name, path in ((" worst", whiskers), ("", lines), (" lone", dots)):
        if path:
            yield element("path", class_=f"curve {style}{name}", d="".join(path))


def _readouts(trends: Sequence[Trend], x: TimeAxis, written: str) -> Markup:
    """A column for each time, which gives its values to a pointer that rests on it."""
    told = defaultdict(list)
    for trend in trends:
        for at, value, worst in trend.readings:
            if value is not None and math.isfinite(value):
                more = "" if worst in (None, value) else f", at worst {written.format(worst)}"
                told[at].append(f"{trend.name}: {written.format(value)}{more}")
    width = _WIDTH / max(len(told), 24)
    # One escape for each column: a dashboard has a thousand, and `element` would take too long.
    column = f'<rect x="%.1f" width="{width:.1f}" height="{_HEIGHT}">%s</rect>'
    columns = (
        column % (_WIDTH * x.share(at) - width / 2, tooltip(f"{moment(at)}. {'; '.join(texts)}"))
        for at, texts in told.items()
    )
    return element("g", Markup("".join(columns)), class_="readouts")


def _key(entries: Iterable[tuple[str, str]]) -> tuple[list[Markup], int]:
    """Names side by side, in as many rows as a phone needs, and where the last row ends."""
    parts, left, level = [], math.inf, _HEIGHT + 18
    for name, style in entries:
        text = shortened(name, 28)
        if left + 26 + _LETTER * len(text) > NARROWEST + 10:
            left, level = -30, level + _KEY_ROW
        parts.append(element("line", class_=style, x1=left, x2=left + 20, y1=level, y2=level))
        parts.append(element("text", text, x=left + 26, y=level + 4))
        left += 40 + _LETTER * len(text)
    return parts, level + 8
