"""The votes that are still missing, and who could give them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

from django.db.models import Case, Count, Exists, F, Max, OuterRef, Q, Value, When
from django.db.models.functions import Coalesce, Greatest, Least

from judging.models import Assignment, State, TopicChoice
from judging.staffing.allocations import Staffing, is_allocated, staffing_of
from pooling.models import Item, ItemStatus, PoolItem, PoolState
from projects.database import batches, snapshot
from projects.members import members_of
from projects.models import Project, Split
from projects.topics import topic_ids

_MAY_COME_AGAIN = (State.LEASED, State.EXPIRED, State.LATER)


class Lot(NamedTuple):
    """Open items of one topic that are alike in what they need."""

    topic: int
    missing: int
    """Votes, for each item."""
    ready: int
    """Those of them that are being dealt. The rest wait for text, or for a paused pool."""
    pools: frozenset[int]
    done: frozenset[int]
    """The accounts that will not be given these items again."""
    items: int


class Shortage(NamedTuple):
    items: int
    people: int


@dataclass(frozen=True)
class Workload:
    staffing: Staffing
    lots: Sequence[Lot]
    unable: Mapping[int, Collection[int]]
    """By account, the topics that they have declined, or that are closed to them."""

    def under(self, staffing: Staffing) -> "Workload":
        return replace(self, staffing=staffing)

    @cached_property
    def able(self) -> dict[int, frozenset[int]]:
        """For every topic, the accounts that it would be dealt to."""
        able = self.staffing.people()
        for user, topics in self.unable.items():
            for topic in topics:
                able[topic] -= {user}
        return able

    def takers(self, lot: Lot) -> frozenset[int]:
        return self.able[lot.topic] - lot.done

    def is_short(self, lot: Lot) -> bool:
        return len(self.takers(lot)) < lot.missing

    @cached_property
    def shortages(self) -> dict[int, Shortage]:
        """The topics with items that need more votes than their people can still give."""
        items: Counter[int] = Counter()
        for lot in filter(self.is_short, self.lots):
            items[lot.topic] += lot.items
        return {topic: Shortage(items[topic], len(self.able[topic])) for topic in sorted(items)}

    def short_topics(self, project: Project) -> list[str]:
        keys = topic_ids(project).items() if self.shortages else ()
        return [key for key, pk in keys if pk in self.shortages]


def workload_of(project: Project, *, pools: Sequence[int] = ()) -> Workload:
    """It reads every open item. Lots are told apart by which of `pools` they are in."""
    with snapshot():
        return Workload(staffing_of(project), _lots(project, Q(), pools), _unable(project))


def stranded_by_allocation(project: Project) -> list[str]:
    """For pages that must be quick: only topics with fewer people than a pool asks for are read."""
    if not is_allocated(project):
        return []
    with snapshot():
        work = Workload(staffing_of(project), [], _unable(project))
        live = project.pools.exclude(state=PoolState.CANCELLED)
        most = PoolItem.objects.filter(pool__in=live).aggregate(most=Max("asks", default=0))["most"]
        thin = [topic for topic, people in work.able.items() if len(people) < most]
        lots = [lot for some in batches(thin) for lot in _lots(project, Q(topic__in=some), ())]
    return replace(work, lots=lots).short_topics(project)


def _lots(project: Project, within: Q, pools: Sequence[int]) -> list[Lot]:
    target = F("asked") + F("extra")
    dealt = Greatest(Least(target, Coalesce("ceiling", target)) - F("votes"), 0)
    unreadable = Q(unit=None) | Q(topic__in=project.topics.filter(query=""))
    entries = PoolItem.objects.filter(item=OuterRef("pk"))
    traits: dict[str, Any] = {
        "missing": target - F("votes"),
        "ready": Case(When(unreadable, Value(0)), default=dealt),
        **{f"in_{pool}": Exists(entries.filter(pool=pool)) for pool in pools},
    }
    waiting = Item.objects.filter(
        within, project=project, status=ItemStatus.OPEN, closed=False, votes__lt=target
    ).annotate(**traits)
    rows = waiting.values_list("topic", *traits).annotate(Count("pk")).order_by()
    counts = Counter({(row[:-1], frozenset[int]()): row[-1] for row in rows})
    final = Assignment.objects.filter(assessor__project=project, assessor__user__isnull=False)
    final = final.exclude(state__in=_MAY_COME_AGAIN)
    touched = waiting.filter(assignments__in=final)
    for kind, done in _by_item(
        touched.values_list("pk", "assignments__assessor__user", "topic", *traits)
    ):
        counts[kind, frozenset()] -= 1
        counts[kind, frozenset(done)] += 1
    return [
        Lot(topic, missing, ready, frozenset(compress(pools, is_in)), done, items)
        for ((topic, missing, ready, *is_in), done), items in counts.items()
        if items > 0
    ]


def _by_item(rows: Iterable[tuple[Any, ...]]) -> Iterable[tuple[tuple[Any, ...], list[int]]]:
    found: dict[int, tuple[tuple[Any, ...], list[int]]] = {}
    for row in rows:
        found.setdefault(row[0], (row[2:], []))[1].append(row[1])
    return found.values()


def _unable(project: Project) -> dict[int, set[int]]:
    unable: dict[int, set[int]] = defaultdict(set)
    declined = TopicChoice.objects.filter(assessor__project=project, accepted=False)
    for user, topic in declined.values_list("assessor__user", "topic"):
        unable[user].add(topic)
    aside = set(project.assessors.filter(set_aside=True).values_list("user", flat=True))
    topics = project.topics.values_list("pk", flat=True)
    for member in members_of(project):
        if member.user.pk in aside:
            unable[member.user.pk].update(topics)
        elif member.judges_only_dev:
            unable[member.user.pk].update(topics.exclude(split=Split.DEV))
    return dict(unable)
