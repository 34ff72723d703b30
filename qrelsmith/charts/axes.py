"""Axes with round ticks, and the frame that they put around a plot."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from markupsafe import Markup

from qrelsmith.charts.svg import element, percent, shortened

HEIGHT = 220
BELOW_AXIS = HEIGHT + 44
"""Where the ticks and the title under a plot end."""
NARROWEST = 230
"""The plot's width in pixels on a small phone. What fits there fits everywhere."""
_STEPS = 5
_LONGEST_TITLE = 42


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    step: float
    is_percent: bool = False
    height: int = HEIGHT

    @classmethod
    def around(
        cls,
        values: Iterable[float],
        *,
        is_percent: bool = False,
        whole: bool = False,
        height: int = HEIGHT,
    ) -> "Axis":
        """The range with round ends that holds all the values."""
        finite = [float(value) for value in values if math.isfinite(value)] or [0.0]
        low, high = min(finite), max(finite)
        if math.isclose(low, high, rel_tol=1e-6, abs_tol=1e-9):
            low, high = (min(low, 0), max(high, 0)) if abs(high) > 1e-9 else (0, 1)
        steps = max(_STEPS * height // HEIGHT, 4)
        least = max((high - low) / steps, 1 if whole else 0) * (1 - 1e-9)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        return cls(first * step, last * step, step, is_percent, height)

    def share(self, value: float) -> float:
        """How far along the axis the value lies, from 0 to 1."""
        return min(max((value - self.low) / (self.high - self.low), 0), 1)

    def across(self, value: float) -> str:
        return percent(self.share(value))

    def down(self, value: float) -> float:
        return self.height * (1 - self.share(value))

    def ticks(self) -> list[tuple[float, str]]:
        first, last = round(self.low / self.step), round(self.high / self.step)
        return [(n * self.step, self._written(n * self.step)) for n in range(first, last + 1)]

    def _written(self, value: float) -> str:
        if self.is_percent:
            return f"{100 * value:g}%"
        for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
            if self.step >= size:
                return f"{value / size:g}{suffix}" if value else "0"
        return f"{value:,.{max(0, -math.floor(math.log10(self.step) + 1e-9))}f}"


def frame(x: Axis | None, y: Axis, *, x_label: str, y_label: str) -> Markup:
    parts = [element("text", shortened(y_label, _LONGEST_TITLE), class_="axis-title", x=-44, y=-16)]
    parts.extend(grid(y))
    parts.extend(_ticks_below(x) if x else [])
    title, level = shortened(x_label, _LONGEST_TITLE), HEIGHT + (38 if x else 22)
    parts.append(element("text", title, class_="axis-title at-middle", x="50%", y=level))
    return element("g", *parts, aria_hidden="true")


def grid(y: Axis) -> Iterator[Markup]:
    for value, text in y.ticks():
        level = y.down(value)
        yield element("line", class_="grid-line", x1=0, x2="100%", y1=level, y2=level)
        yield element("text", text, class_="at-end", x=-7, y=level + 4)


def chart(
    *parts: Markup, label: str, height: float = BELOW_AXIS, has_links: bool = False
) -> Markup:
    role = "group" if has_links else "img"  # A picture cannot hold links.
    return element(
        "svg", *parts, class_="chart", width="100%", height=height, role=role, aria_label=label
    )


def _ticks_below(axis: Axis) -> Iterator[Markup]:
    ticks = axis.ticks()
    crowded = max(len(text) for _, text in ticks) * 8 > NARROWEST / (len(ticks) - 1)
    for place, (value, text) in enumerate(ticks):
        x = axis.across(value)
        yield element("line", class_="tick", x1=x, x2=x, y1=HEIGHT, y2=HEIGHT + 4)
        if not (crowded and place % 2):
            yield element("text", text, class_="at-middle", x=x, y=HEIGHT + 18)
