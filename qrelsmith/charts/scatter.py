"""Named dots, such as runs by quality and latency."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from qrelsmith.charts.axes import HEIGHT, NARROWEST, Axis, chart, frame
from qrelsmith.charts.labels import Anchor, placed_labels
from qrelsmith.charts.svg import element, tooltip


class Dot(NamedTuple):
    name: str
    x: float
    y: float
    y_interval: tuple[float, float] | None = None
    emphasised: bool = False


def scatter_plot(
    dots: Sequence[Dot],
    *,
    label: str,
    x_label: str,
    y_label: str,
    x_limit: float | None = None,
    named: bool = True,
) -> Markup:
    """Emphasised dots are filled, and named first. A name with no room is left to the tooltip."""
    shown = [dot for dot in dots if math.isfinite(dot.x) and math.isfinite(dot.y)]
    shown.sort(key=lambda dot: not dot.emphasised)
    limits = [] if x_limit is None else [x_limit]
    x_axis = Axis.around([0, *limits, *(dot.x for dot in shown)])
    y_axis = Axis.around(y for dot in shown for y in (dot.y, *(dot.y_interval or ())))
    anchors = [
        Anchor(dot.name, x_axis.share(dot.x), y_axis.down(dot.y), dot.emphasised) for dot in shown
    ]
    return chart(
        frame(x_axis, y_axis, x_label=x_label, y_label=y_label),
        *(part for limit in limits for part in _limit(limit, x_axis)),
        *placed_labels(anchors if named else [], width=NARROWEST, height=HEIGHT),
        *(_dot(dot, x_axis, y_axis) for dot in reversed(shown)),
        label=label,
    )


def _limit(limit: float, axis: Axis) -> Iterator[Markup]:
    x = axis.across(limit)
    text = tooltip(f"Limit: {limit:,g}")
    yield element("line", text, class_="limit-line", x1=x, x2=x, y1=0, y2=HEIGHT)
    yield element("text", "limit", class_="limit-name at-middle", x=x, y=-3)


def _dot(dot: Dot, x_axis: Axis, y_axis: Axis) -> Markup:
    x, text, parts = x_axis.across(dot.x), f"{dot.name}: {dot.y:.4f} at {dot.x:,g}", []
    if dot.y_interval and all(map(math.isfinite, dot.y_interval)):
        low, high = dot.y_interval
        text += f", interval [{low:.4f}, {high:.4f}]"
        ends = {"y1": y_axis.down(low), "y2": y_axis.down(high)}
        parts.append(element("line", class_="whisker", x1=x, x2=x, **ends))
    radius = 5.5 if dot.emphasised else 4
    parts.append(element("circle", class_="estimate", cx=x, cy=y_axis.down(dot.y), r=radius))
    return element("g", tooltip(text), *parts, class_=None if dot.emphasised else "context")
