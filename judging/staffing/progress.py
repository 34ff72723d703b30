"""How far a project's people, topics and pools are.

These counts move with work and not with a check. They are for those who oversee, who get no checks.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property

from django.db import transaction
from django.db.models import Count, Exists, OuterRef
from django.utils import timezone

from judging.assessors import names_of
from judging.models import Assignment, State
from judging.models.quality import Standing
from judging.staffing import pace
from judging.staffing.outlook import Forecaster, Outlook, Prospect, Timing
from judging.staffing.pace import Activity
from judging.staffing.workload import workload_of
from pooling import pools
from pooling.models import KNOWN_ANSWER_ROUND, Item, ItemStatus, Pool, PoolState
from projects import audit
from projects.access import Member
from projects.errors import Conflict
from projects.models import Project, Topic, User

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


@dataclass(frozen=True)
class TopicProgress:
    topic: Topic
    items: int
    settled: int
    disputed: int
    votes_left: int
    short_items: int
    given_to: list[str]
    votes_by: dict[str, int]
    """The busiest first."""

    @property
    def voters(self) -> list[tuple[str, int]]:
        return list(self.votes_by.items())


class Progress:
    def __init__(self, project: Project) -> None:
        self.project, self.now = project, timezone.now()
        live = pools.pools_of(project).filter(state__in=[PoolState.OPEN, PoolState.PAUSED])
        self._counts = {pool: pools.progress_of(pool) for pool in live}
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

    def topics_in_order(self) -> list[int]:
        """Those that are short of people, those that wait for votes, then others with items."""
        short, waiting = self.work.shortages, {lot.topic for lot in self.work.lots}
        items = Item.objects.filter(topic=OuterRef("pk"), status__in=TO_FINISH)
        pooled = self.project.topics.filter(Exists(items.exclude(round=KNOWN_ANSWER_ROUND)))
        return sorted(
            pooled.values_list("pk", flat=True),
            key=lambda pk: (pk not in short, pk not in waiting, pk),
        )

    def topics(self, chosen: Sequence[int]) -> list[TopicProgress]:
        """It reads all their items, so ask for a page at a time."""
        items = Item.objects.filter(topic__in=chosen).exclude(round=KNOWN_ANSWER_ROUND)
        rows = items.values_list("topic", "status").annotate(Count("pk")).order_by()
        counts = Counter({(topic, status): count for topic, status, count in rows})
        votes = Assignment.objects.filter(item__in=items, state=State.JUDGED)
        names = names_of(self.project)
        votes_by: dict[int, dict[str, int]] = defaultdict(dict)
        by_person = votes.values_list("item__topic", "assessor").annotate(votes=Count("pk"))
        for topic, assessor, count in by_person.order_by("-votes", "assessor"):
            votes_by[topic][names[assessor]] = count
        left: Counter[int] = Counter()
        for lot in self.work.lots:
            left[lot.topic] += lot.missing * lot.items
        given, short = self.work.staffing.given(), self.work.shortages
        topics = self.project.topics.in_bulk(chosen)
        return [
            TopicProgress(
                topics[pk],
                items=sum(counts[pk, status] for status in TO_FINISH),
                settled=counts[pk, ItemStatus.SETTLED],
                disputed=counts[pk, ItemStatus.DISPUTED],
                votes_left=left[pk],
                short_items=short[pk].items if pk in short else 0,
                given_to=self.names(given.get(pk, ())),
                votes_by=votes_by[pk],
            )
            for pk in chosen
            if pk in topics
        ]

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
