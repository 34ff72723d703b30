"""Shares before and after, as a pair of bars for each name."""

from collections.abc import Sequence

from markupsafe import Markup

from qrelsmith.charts.axes import chart
from qrelsmith.charts.svg import element, percent, shortened

_ROW, _BAR, _LONGEST_NAME = 50, 11, 36
_WIDEST = 0.7  # The rest is for the figure beside a bar.


def share_bars(rows: Sequence[tuple[str, float, float]], *, label: str) -> Markup:
    most = max((share for _, *shares in rows for share in shares), default=0) or 1
    parts = []
    for place, (name, before, after) in enumerate(rows):
        top = place * _ROW
        parts.append(element("text", shortened(name, _LONGEST_NAME), class_="axis-title", y=top))
        for y, share, when, style in (
            (top + 5, before, "before", "bar-tied"),
            (top + 7 + _BAR, after, "now", "bar-better"),
        ):
            end = percent(_WIDEST * share / most)
            parts.append(element("rect", class_=style, y=y, width=end, height=_BAR))
            parts.append(element("text", f"{share:.0%} {when}", x=end, dx=5, y=y + _BAR - 1))
    told = "; ".join(
        f"{name}: {before:.0%} before, {after:.0%} now" for name, before, after in rows
    )
    return chart(*parts, label=f"{label}. {told}", height=max(0, len(rows) * _ROW - 18))
