"""When a pool will have its votes at the present pace, or why that cannot be said."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum
from functools import cached_property

from judging.staffing import pace
from judging.staffing.forecast import Played, Worker, play
from judging.staffing.pace import Activity
from judging.staffing.workload import Workload

_FARTHEST = 3650
"""Days."""
_ALONE_FOR = 0.2
"""The share of the time left that one person must work alone to be called a bottleneck."""


class Prospect(StrEnum):
    DONE = "done"
    PAUSED = "paused"
    TOO_FEW_PEOPLE = "too_few_people"
    WAITING_FOR_TEXT = "waiting_for_text"
    TOO_EARLY = "too_early"
    STALLED = "stalled"
    UNDER_WAY = "under_way"


class Timing(StrEnum):
    ON_TIME = "on_time"
    AT_RISK = "at_risk"
    LATE = "late"
    OVERDUE = "overdue"


@dataclass(frozen=True)
class Outlook:
    prospect: Prospect
    votes_left: int = 0
    days: float | None = None
    earliest: date | None = None
    expected: date | None = None
    latest: date | None = None
    waits_for: frozenset[int] = frozenset()
    """A bottleneck; or if it is stalled, those who could go on."""

    def timing(self, due: date | None, today: date) -> Timing | None:
        if due is None or self.prospect == Prospect.DONE:
            return None
        if due < today:
            return Timing.OVERDUE
        if self.expected is None or self.latest is None:
            return None
        if self.expected > due:
            return Timing.LATE
        return Timing.AT_RISK if self.latest > due else Timing.ON_TIME


@dataclass(frozen=True)
class Forecaster:
    work: Workload
    activity: Mapping[int, Activity]
    """Of the assessors who are not paused."""
    topics: Mapping[int, int]
    """The topic that each is on."""
    now: datetime

    @cached_property
    def workers(self) -> dict[int, Worker]:
        return {
            user: Worker(each.pace, self.work.staffing.topics_of(user), self.topics.get(user, 0))
            for user, each in self.activity.items()
            if each.pace and not each.is_away(self.now)
        }

    @cached_property
    def played(self) -> Played:
        return play(self.work.lots, self.work.able, self.workers)

    def outlook(self, pool: int, *, is_paused: bool = False) -> Outlook:
        lots = [lot for lot in self.work.lots if pool in lot.pools]
        left = sum(lot.missing * lot.items for lot in lots)
        if not lots:
            return Outlook(Prospect.DONE)
        if is_paused:
            return Outlook(Prospect.PAUSED, left)
        if any(len(self.work.takers(lot)) < lot.ready for lot in lots):
            return Outlook(Prospect.TOO_FEW_PEOPLE, left)
        if not (topics := {lot.topic for lot in lots if lot.ready}):
            return Outlook(Prospect.WAITING_FOR_TEXT, left)
        if not pace.is_enough(pace.together(list(self.activity.values()))) and not self._has_lapsed:
            return Outlook(Prospect.TOO_EARLY, left)
        if stuck := [lot for lot in self.played.unfinished if pool in lot.pools]:
            idle = frozenset[int]().union(*map(self.work.takers, stuck))
            return Outlook(Prospect.STALLED, left, waits_for=idle)
        days, last = max(self.played.ended[topic] for topic in topics)
        is_alone = self._is_bottleneck(last, days)
        deciding = [self.activity[user] for user in ([last] if is_alone else self.workers)]
        soonest, latest = pace.range_around(days, pace.together(deciding))
        return Outlook(
            Prospect.UNDER_WAY,
            left,
            days,
            earliest=self._date_in(soonest),
            expected=self._date_in(days),
            latest=self._date_in(latest),
            waits_for=frozenset([last] if is_alone else []),
        )

    @property
    def _has_lapsed(self) -> bool:
        """There has been time enough to measure a pace, and nobody has one."""
        return not self.workers and any(each.days > 7 for each in self.activity.values())

    def _is_bottleneck(self, user: int, days: float) -> bool:
        others = [end for other, end in self.played.out_of_work.items() if other != user]
        return bool(others) and days - max(others) >= max(1, _ALONE_FOR * days)

    def _date_in(self, days: float) -> date:
        return (self.now + timedelta(days=min(days, _FARTHEST))).date()
