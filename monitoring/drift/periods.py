"""Which stretches of time are compared.

Traffic differs by the hour and by the weekday, so a window is compared with the same stretch of
earlier weeks. Stretches that drifted are passed over, or a lasting drift would become the
reference, and its repair would look like drift.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from typing import NamedTuple, Self

from monitoring import clock
from monitoring.drift.latest import real_reports, standing_drift
from monitoring.models.drift import DriftSettings, DriftState

WEEK = timedelta(weeks=1)
_MOST_WEEKS_BACK = 56
_LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)


class Period(NamedTuple):
    since: datetime
    until: datetime

    def overlaps(self, other: "Period") -> bool:
        return self.since < other.until and other.since < self.until


@dataclass(frozen=True)
class Plan:
    current: Period
    reference: list[Period]
    matched: bool = True
    """Whether the reference has the same hours and weekdays."""

    @property
    def is_young(self) -> bool:
        """Its reference cannot have seen a whole week's rhythm."""
        return not self.matched and all(each.until - each.since < WEEK for each in self.reference)


@dataclass(frozen=True)
class Past:
    """What may be compared."""

    begins: datetime
    drifted: Sequence[Period] = ()
    recovered: datetime | None = None
    """The end of the last drift, if it is over. A window that held it would report it again."""

    @classmethod
    def of(cls, settings: DriftSettings, begins: datetime | None) -> Self:
        reports = real_reports(settings.project, settings.kind).exclude(state=DriftState.TOO_LITTLE)
        drifted, ends, next_look = [], [], clock.now()
        for since, at, state, online in reports.values_list("since", "at", "state", "online"):
            if state == DriftState.DRIFT:
                # What no check has seen since may have drifted too.
                drifted.append(Period(since, at if online else max(at, next_look)))
                ends.append(at)
            next_look = next_look if online else since
        is_over = ends and standing_drift(settings.project, settings.kind) is None
        begins = max(begins or _LONG_AGO, settings.normal_since or _LONG_AGO)
        return cls(begins, drifted, ends[0] if is_over else None)

    def recent(self, length: timedelta, now: datetime) -> Period:
        return Period(min(now, max(now - length, self.recovered or now - length)), now)

    def calm_until(self, time: datetime) -> datetime:
        """The time itself, or the start of the drift that it falls in or ends."""
        for period in self.drifted:  # The newest first.
            if period.since < time <= period.until:
                time = period.since
        return time

    def matched(self, length: timedelta, now: datetime, reference: timedelta) -> Plan:
        current = self.recent(length, now)
        earlier = (
            Period(current.since - back * WEEK, now - back * WEEK)
            for back in range(1, _MOST_WEEKS_BACK)
        )
        whole = takewhile(lambda period: period.since >= self.begins, earlier)
        calm = (period for period in whole if not any(map(period.overlaps, self.drifted)))
        return Plan(current, list(islice(calm, reference // WEEK)))

    def unmatched(self, length: timedelta, now: datetime, reference: timedelta) -> Plan:
        current = self.recent(length, now)
        until = self.calm_until(current.since)
        since = max(self.begins, until - reference)
        return Plan(current, [Period(since, until)] if since < until else [], matched=False)

    def plans(self, settings: DriftSettings, now: datetime) -> Iterator[Plan]:
        """The best first. A quiet service needs a week to fill a window."""
        for length in dict.fromkeys([settings.window, WEEK]):
            yield self.matched(length, now, settings.reference_window)
        yield self.unmatched(settings.window, now, settings.reference_window)
