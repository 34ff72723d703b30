"""Plots of Kendall's tau for the docs. Each has its own white ground, so it reads on any page."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from qrelsmith.charts.axes import Axis
from qrelsmith.charts.svg import element, tooltip
from qrelsmith.stats.pairs import Floats

_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 690, 48, 330
_INK, _GRID, _OURS, _RANDOM, _BAND = "#1f2328", "#e2e5e9", "#0b5cad", "#9a4a00", "#f6dcc0"
_LOOKS = ((_RANDOM, "6 4"), ("#57606a", "2 4"), ("#1a7f37", "10 3 2 3"), (_OURS, None))


@dataclass(frozen=True)
class _Plot:
    counts: Sequence[int]
    x_axis: Axis
    y_axis: Axis

    def x(self, count: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * self.x_axis.share(count)

    def y(self, tau: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * self.y_axis.share(tau)

    def points(self, taus: Iterable[float]) -> list[str]:
        pairs = zip(self.counts, taus, strict=True)
        return [f"{self.x(count):.1f},{self.y(tau):.1f}" for count, tau in pairs]

    def line(self, taus: Iterable[float], colour: str, dashes: str | None = None) -> Markup:
        return _line(" ".join(self.points(taus)), colour, dashes)

    def around(self, *drawn: Markup, title: str, across: str) -> str:
        parts = [element("rect", width="100%", height="100%", rx=8, fill="#fff")]
        for value, text in self.y_axis.ticks():
            level = self.y(value)
            parts.append(element("path", d=f"M{_LEFT} {level:.1f}H{_RIGHT}", stroke=_GRID))
            parts.append(element("text", text, x=_LEFT - 8, y=level + 5, text_anchor="end"))
        for value, text in self.x_axis.ticks():
            place = self.x(value)
            parts.append(element("text", text, x=place, y=_BOTTOM + 22, text_anchor="middle"))
        return element(
            "svg",
            tooltip(f"{title}, by the number of {across.lower()}"),
            *parts,
            *drawn,
            element("text", title, x=20, y=28, font_weight=600),
            element("text", across, x=(_LEFT + _RIGHT) / 2, y=378, text_anchor="middle"),
            xmlns="http://www.w3.org/2000/svg",
            viewBox="0 0 720 396",
            role="img",
            font_family="system-ui, sans-serif",
            font_size=14,
            fill=_INK,
        )


def draw(settled: Sequence[int], ours: Floats, by_chance: tuple[Floats, Floats, Floats]) -> str:
    low, middle, high = by_chance
    plot = _Plot(settled, Axis.around(settled, whole=True), Axis.around([*low, *ours, 1]))
    band, third = [*plot.points(low), *reversed(plot.points(high))], len(settled) // 3
    beside_ours = {"x": plot.x(settled[third]), "y": plot.y(ours[third]) + 26}
    chance = "Random order: median, and 5th to 95th percentile"
    return plot.around(
        element("polygon", points=" ".join(band), fill=_BAND),
        plot.line(middle, _RANDOM, "6 4"),
        plot.line(ours, _OURS),
        element("text", "qrelsmith's order", fill=_OURS, **beside_ours),
        element("text", chance, x=_RIGHT, y=_BOTTOM - 12, text_anchor="end", fill=_RANDOM),
        title="Kendall's tau to the fully adjudicated ranking (nDCG@10)",
        across="Disputes settled",
    )


def draw_lines(budgets: Sequence[int], curves: Mapping[str, Sequence[float]]) -> str:
    taus = [tau for curve in curves.values() for tau in curve]
    plot = _Plot(budgets, Axis.around([0, *budgets], whole=True), Axis.around([*taus, 1]))
    parts = []
    for place, (name, (colour, dashes)) in enumerate(zip(curves, _LOOKS, strict=True)):
        left, level = _RIGHT - 130, _BOTTOM - 16 - 20 * place
        parts += [
            plot.line(curves[name], colour, dashes),
            _line(f"{left},{level} {left + 40},{level}", colour, dashes),
            element("text", name, x=left + 50, y=level + 5, fill=colour),
        ]
    title = "Kendall's tau to the official ranking (TREC DL 2019, nDCG@10)"
    return plot.around(*parts, title=title, across="Judgments")


def _line(points: str, colour: str, dashes: str | None) -> Markup:
    look = {"stroke": colour, "stroke_width": "2", "stroke_dasharray": dashes, "fill": "none"}
    return element("polyline", points=points, **look)
