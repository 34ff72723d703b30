"""Curves, such as precision by recall, or the judged share by rank."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from qrelsmith.charts.axes import BELOW_AXIS, HEIGHT, Axis, chart, frame
from qrelsmith.charts.svg import element, shortened, stretched, tooltip

_WIDTH = 1000
_STYLES = 4
_MOST_MARKERS = 25
_KEY_ROW = 20


class Series(NamedTuple):
    name: str
    xs: Iterable[float]
    ys: Iterable[float]


def line_plot(
    series: Sequence[Series],
    *,
    label: str,
    x_label: str,
    y_label: str,
    y_range: tuple[float, float] | None = (0, 1),
    percent: bool = False,
    counts: bool = False,
) -> Markup:
    """Up to four curves differ in both dashes and colour. With no `y_range`, the data set it."""
    curves = [_finite_points(each) for each in series]
    xs = [x for curve in curves for x, _ in curve]
    x_axis = Axis.around(xs, whole=all(x.is_integer() for x in xs))
    ys = [*(y_range or ()), *(y for curve in curves for _, y in curve)]
    y_axis = Axis.around(ys, is_percent=percent, whole=counts)
    written = ",.0f" if counts else ".1%" if percent else ".4f"
    lines, markers, keys = [], [], []
    for place, (each, curve) in enumerate(zip(series, curves, strict=True)):
        style = f"series-{place % _STYLES + 1}"
        path = " ".join(f"{_WIDTH * x_axis.share(x):.1f},{y_axis.down(y):.1f}" for x, y in curve)
        lines.append(element("polyline", tooltip(each.name), class_=f"curve {style}", points=path))
        for x, y in curve if len(curve) <= _MOST_MARKERS else []:
            text = tooltip(f"{each.name}: {y:{written}} at {x:g}")
            cx, cy = x_axis.across(x), y_axis.down(y)
            markers.append(element("circle", text, class_=f"marker {style}", cx=cx, cy=cy, r=3))
        if len(series) > 1:
            keys.append(_key(each.name, style, BELOW_AXIS + _KEY_ROW * (place + 0.5)))
    return chart(
        frame(x_axis, y_axis, x_label=x_label, y_label=y_label),
        stretched(lines, width=_WIDTH, height=HEIGHT),
        *markers,
        *keys,
        label=label,
        height=BELOW_AXIS + _KEY_ROW * len(keys),
    )


def _finite_points(series: Series) -> list[tuple[float, float]]:
    points = zip(map(float, series.xs), map(float, series.ys), strict=True)
    return [(x, y) for x, y in points if math.isfinite(x) and math.isfinite(y)]


def _key(name: str, style: str, level: float) -> Markup:
    return element(
        "g",
        tooltip(name),
        element("line", class_=f"curve {style}", x1=0, x2=30, y1=level, y2=level),
        element("text", shortened(name, 28), class_="name", x=38, y=level + 4),
    )
