"""Reading the counts. A window is widened to whole five minutes, or hours where it is old."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from monitoring import clock
from monitoring.log import latencies
from monitoring.log.counting import FINE_COUNTS_KEPT, NUMBERS
from monitoring.log.logs import FIVE_MINUTES, GRAINS, HOUR, counts_of, log_of
from projects.models import Project

_COLUMNS = (*NUMBERS, "latencies")


@dataclass(frozen=True)
class Tally:
    queries: int = 0
    errors: int = 0
    timed: int = 0
    """Those with a latency."""
    up: int = 0
    down: int = 0
    slow: int = 0
    """Those slower than was asked."""
    histogram: bytes = field(default=b"", repr=False, compare=False)

    def percentile(self, percent: float) -> float | None:
        """In milliseconds, rounded up to two significant digits."""
        if not 1 <= percent <= 100:
            raise ValueError("A percentile is from 1 to 100.")
        return latencies.percentile(self._totals, percent) if self.timed else None

    @cached_property
    def _totals(self) -> Any:
        return latencies.running_totals(self.histogram)


def tally(
    project: Project,
    since: datetime,
    until: datetime,
    *,
    segment: str = "",
    slow_above_ms: float | None = None,
) -> Tally:
    """`slow_above_ms` must pass `latencies.is_edge`."""
    return _sum([row[1:] for row in _window(project, since, until, [segment])], slow_above_ms)


def by_segment(project: Project, since: datetime, until: datetime) -> dict[str, Tally]:
    """Those with queries in the window, the busiest first."""
    rows = defaultdict(list)
    for segment, *numbers in _window(project, since, until, log_of(project).segments):
        rows[segment].append(numbers)
    tallies = [(segment, _sum(own, None)) for segment, own in sorted(rows.items())]
    return dict(sorted(tallies, key=lambda each: -each[1].queries))


def series(
    project: Project,
    since: datetime,
    until: datetime,
    step: timedelta,
    *,
    segment: str = "",
    slow_above_ms: float | None = None,
) -> list[tuple[datetime, Tally]]:
    """Every step with its start, empty ones too. Whole days or hours start on one, in UTC."""
    seconds = int(step.total_seconds())
    if seconds <= 0 or seconds % FIVE_MINUTES:
        raise ValueError("A step is a multiple of five minutes.")
    grain = max(each for each in GRAINS if not seconds % each)
    first, end = int(since.timestamp()) // grain * grain, math.ceil(until.timestamp())
    counts = counts_of(project).filter(segment=segment, grain=grain)
    rows = defaultdict(list)
    for row in counts.filter(start__gte=first, start__lt=end).values_list("start", *_COLUMNS):
        rows[(row[0] - first) // seconds].append(row[1:])
    return [
        (datetime.fromtimestamp(start, UTC), _sum(rows.get(place, ()), slow_above_ms))
        for place, start in enumerate(range(first, end, seconds))
    ]


def _sum(rows: Sequence[Sequence[Any]], slow_above_ms: float | None) -> Tally:
    if not rows:
        return Tally()
    queries, errors, timed, up, down, histograms = zip(*rows, strict=True)
    histogram = b"".join(histograms)
    slow = 0 if slow_above_ms is None else latencies.slower_than(histogram, slow_above_ms)
    return Tally(sum(queries), sum(errors), sum(timed), sum(up), sum(down), slow, histogram)


def _window(project: Project, since: datetime, until: datetime, segments: list[str]) -> list[Any]:
    first, last = _finest_at(since), _finest_at(until)
    start = int(since.timestamp()) // first * first
    # One that ends now includes this very instant.
    end = math.ceil((until.timestamp() + (until >= clock.now()) / 1000) / last) * last
    counts = counts_of(project).filter(segment__in=segments)
    parts = [
        counts.filter(grain=grain, start__gte=low, start__lt=high).values_list("segment", *_COLUMNS)
        for grain, low, high in _cover(start, end, GRAINS)
    ]
    return list(parts[0].union(*parts[1:], all=True)) if parts else []


def _finest_at(time: datetime) -> int:
    is_kept = time - timedelta(seconds=HOUR) > clock.now() - FINE_COUNTS_KEPT
    return FIVE_MINUTES if is_kept else HOUR


def _cover(start: int, end: int, grains: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """Whole days, then the hours around them, then the minutes around those."""
    if start >= end:
        return
    *finer, grain = grains
    low, high = -(-start // grain) * grain, end // grain * grain
    if low >= high:
        yield from _cover(start, end, finer)
    else:
        yield from _cover(start, low, finer)
        yield grain, low, high
        yield from _cover(high, end, finer)
