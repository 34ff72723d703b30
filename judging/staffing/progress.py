"""How far a project's people, topics and pools are.

These counts move with work and not with a check. They are for those who oversee, who get no checks.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property

from django.db import transaction
from django.utils import timezone

from judging.models.quality import Standing
from judging.staffing import pace
from judging.staffing.outlook import Forecaster, Outlook, Prospect, Timing
from judging.staffing.pace import Activity
from judging.staffing.workload import workload_of
from pooling import pools
from pooling.models import ItemStatus, Pool, PoolState
from projects import audit
from projects.access import Member
from projects.errors import Conflict
from projects.models import Project, User

TO_FINISH = (ItemStatus.OPEN, ItemStatus.DISPUTED, ItemStatus.SETTLED)


class Presence(StrEnum):
    AT_WORK = "at_work"
    NOT_STARTED = "not_started"
    AWAY = "away"
    PAUSED = "paused"
    NOTHING_LEFT = "nothing_left"
    GONE = "gone"


@dataclass(frozen=True)
class PersonProgress:
    username: str
    presence: Presence
    activity: Activity
    left: int
    """Items that could be dealt to them. One that others could take counts for each."""
    only_they: int
    """Those that cannot be finished without them."""


@dataclass(frozen=True)
class PoolProgress:
    pool: Pool
    items: int
    settled: int
    disputed: int
    outlook: Outlook
    timing: Timing | None
    waits_for: list[str]
    held_back: int
    """Votes that are left out of the date, since they wait for text or for a paused pool."""


class Progress:
    def __init__(self, project: Project) -> None:
        self.project, self.now = project, timezone.now()
        live = pools.pools_of(project).filter(state__in=[PoolState.OPEN, PoolState.PAUSED])
        self._counts = pools.progress_of(live)
        unfinished = [pool for pool, count in self._counts.items() if count[ItemStatus.OPEN]]
        self.work = workload_of(project, pools=[pool.pk for pool in unfinished])
        began = min((pool.created.date() for pool in unfinished), default=date.min)
        self._activity = pace.activity_in(project, now=self.now, since=began)
        assessors = self.work.staffing.assessors
        known = assessors.union(self._activity, self.work.staffing.shares)
        self._names = dict(User.objects.filter(pk__in=known).values_list("pk", "username"))
        paused = Standing.objects.filter(assessor__project=project).exclude(pause="")
        aside = project.assessors.filter(set_aside=True).values_list("user", flat=True)
        self._paused = {*paused.values_list("assessor__user", flat=True), *aside}
        free = {u: each for u, each in self._activity.items() if u in assessors - self._paused}
        on = dict(project.assessors.exclude(topic=None).values_list("user", "topic"))
        self.forecaster = Forecaster(self.work, free, on, self.now)

    @cached_property
    def daily(self) -> list[int]:
        """The votes on each of the days from which the pace is taken."""
        return pace.together(list(self._activity.values()))

    @cached_property
    def short_topics(self) -> list[str]:
        return self.work.short_topics(self.project)

    @property
    def votes_today(self) -> int:
        return sum(each.daily[-1] for each in self._activity.values())

    @cached_property
    def pools(self) -> list[PoolProgress]:
        """Unfinished ones first."""
        found = [self._of_pool(pool, counts) for pool, counts in self._counts.items()]
        return sorted(found, key=lambda each: each.outlook.prospect == Prospect.DONE)

    @cached_property
    def people(self) -> list[PersonProgress]:
        left: Counter[int] = Counter()
        only_they: Counter[int] = Counter()
        for lot in self.work.lots:
            takers = self.work.takers(lot) if lot.ready else frozenset()
            for user in takers:
                left[user] += lot.items
                only_they[user] += lot.items * (len(takers) <= lot.ready)
        found = [
            PersonProgress(
                self._names[user],
                self._presence(user, left[user]),
                self._activity.get(user, Activity()),
                left[user],
                only_they[user],
            )
            for user in self.work.staffing.assessors.union(self._activity)
        ]
        return sorted(found, key=lambda p: (p.presence == Presence.GONE, p.username.casefold()))

    def names(self, users: Iterable[int]) -> list[str]:
        return sorted((self._names[user] for user in users), key=str.casefold)

    def _of_pool(self, pool: Pool, counts: dict[str, int]) -> PoolProgress:
        outlook = self.forecaster.outlook(pool.pk, is_paused=pool.state == PoolState.PAUSED)
        lots = (lot for lot in self.work.lots if pool.pk in lot.pools)
        return PoolProgress(
            pool,
            items=sum(counts[status] for status in TO_FINISH),
            settled=counts[ItemStatus.SETTLED],
            disputed=counts[ItemStatus.DISPUTED],
            outlook=outlook,
            timing=outlook.timing(pool.due, self.now.date()),
            waits_for=self.names(outlook.waits_for),
            held_back=sum((lot.missing - lot.ready) * lot.items for lot in lots),
        )

    def _presence(self, user: int, left: int) -> Presence:
        if user not in self.work.staffing.assessors:
            return Presence.GONE
        if user in self._paused:
            return Presence.PAUSED
        if not left:
            return Presence.NOTHING_LEFT
        if user not in self._activity:
            return Presence.NOT_STARTED
        return Presence.AWAY if self._activity[user].is_away(self.now) else Presence.AT_WORK


@transaction.atomic
def set_due(by: Member, number: int, due: date | None) -> Pool:
    pool = pools.find_pool(by.project, number)
    if pool.state == PoolState.CANCELLED:
        raise Conflict(f"Pool {number} has been cancelled.")
    if pool.due != due:
        pool.due = due
        pool.save(update_fields=["due"])
        audit.record(by.project, by.user, "due date set", pool=number, due=str(due or "none"))
    return pool
