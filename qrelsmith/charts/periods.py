"""A figure and its interval for each of a few periods."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from qrelsmith.charts.axes import HEIGHT, Axis, chart, frame
from qrelsmith.charts.svg import element, percent, tooltip


class Period(NamedTuple):
    name: str
    value: float
    interval: Sequence[float] | None


def period_plot(
    periods: Sequence[Period], *, label: str, y_label: str, mark: float | None
) -> Markup:
    """Evenly spaced, with a dashed line at `mark`. The first and the last are named."""
    ends = [end for each in periods for end in each.interval or [each.value]]
    axis = Axis.around([0, 1, mark or 0, *ends])
    levels = [] if mark is None else [axis.down(mark)]
    parts = [element("line", class_="limit-line", x1=0, x2="100%", y1=y, y2=y) for y in levels]
    for place, each in enumerate(periods):
        x = percent((place + 0.5) / len(periods))
        if each.interval:
            low, high = map(axis.down, each.interval)
            parts.append(element("line", class_="whisker", x1=x, x2=x, y1=low, y2=high))
        text = tooltip(f"{each.name}: {each.value:z.2f}")
        parts.append(
            element("circle", text, class_="estimate", cx=x, cy=axis.down(each.value), r=4)
        )
    if periods:
        parts.append(element("text", periods[0].name, x=0, y=HEIGHT + 18))
    if len(periods) > 1:
        parts.append(element("text", periods[-1].name, class_="at-end", x="100%", y=HEIGHT + 18))
    return chart(
        frame(None, axis, x_label="", y_label=y_label), *parts, label=label, height=HEIGHT + 24
    )
