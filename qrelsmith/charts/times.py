"""An axis of time, with ticks on round hours, days and months of UTC."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from markupsafe import Markup

from qrelsmith.charts.svg import element, percent

_MOST_TICKS = 5
_MINUTES = (1, 5, 15, 30, 60, 120, 180, 360, 720)
_DAYS = (1, 2, 7, 14)
_MONTHS = (1, 2, 3, 6, 12, 24, 60, 120)
_MONTH = timedelta(days=30.5)
_A_MONDAY = datetime(2001, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class TimeAxis:
    since: datetime
    until: datetime

    def share(self, time: datetime) -> float:
        return min(max((time - self.since) / (self.until - self.since), 0), 1)

    def across(self, time: datetime) -> str:
        return percent(self.share(time))

    def ticks(self) -> list[tuple[datetime, str]]:
        least = (self.until - self.since) / _MOST_TICKS
        steps = [timedelta(minutes=n) for n in _MINUTES] + [timedelta(days=n) for n in _DAYS]
        if step := next((step for step in steps if step > least), None):
            first, last = -((_A_MONDAY - self.since) // step), (self.until - _A_MONDAY) // step
            times = [_A_MONDAY + n * step for n in range(first, last + 1)]
            return [(at, f"{at:%H:%M}" if at.hour or at.minute else _day(at)) for at in times]
        months = next((n for n in _MONTHS if n * _MONTH > least), _MONTHS[-1])
        numbers = range(12 * (self.since.year // 10 * 10 - 10), 12 * (self.until.year + 2), months)
        times = [datetime(n // 12, n % 12 + 1, 1, tzinfo=UTC) for n in numbers]
        inside = [at for at in times if self.since <= at <= self.until]
        return [(at, f"{at:%Y}" if at.month == 1 else f"{at:%b}") for at in inside]

    def drawn(self, level: float) -> Iterator[Markup]:
        for time, text in self.ticks():
            x = self.across(time)
            yield element("line", class_="tick", x1=x, x2=x, y1=level, y2=level + 4)
            yield element("text", text, class_="at-middle", x=x, y=level + 18)


def moment(time: datetime) -> str:
    time = time.astimezone(UTC)
    return f"{_day(time)} {time:%Y, %H:%M} UTC"


def _day(time: datetime) -> str:
    return f"{time.day} {time:%b}"
