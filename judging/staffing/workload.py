"""The votes that are still missing, and who could give them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress
from typing import Any, NamedTuple

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce, Greatest, Least

from judging.models import Assignment, State, TopicChoice
from judging.staffing.allocations import Staffing, staffing_of
from pooling.models import Item, ItemStatus, PoolItem
from projects.database import batches, snapshot
from projects.joined import joined
from projects.members import members_of
from projects.models import Project, Split
from projects.topics import topic_ids

MAY_COME_AGAIN = (State.LEASED, State.EXPIRED, State.LATER)
TARGET = F("asked") + F("extra")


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
    """Of the topics that have been read."""
    unable: Mapping[int, Collection[int]]
    """By account, the topics that they have declined, or that are closed to them."""

    def under(self, staffing: Staffing) -> "Workload":
        return replace(self, staffing=staffing)

    def reading(self, project: Project, topics: Iterable[int]) -> "Workload":
        lots = (_lots(project, open_items().filter(topic__in=some)) for some in batches(topics))
        return replace(self, lots=list(chain(*lots)))

    @cached_property
    def able(self) -> dict[int, frozenset[int]]:
        """For every topic, the accounts that it would be dealt to."""
        barred = defaultdict(set)
        for user, topics in self.unable.items():
            for topic in topics:
                barred[topic].add(user)
        people = self.staffing.people().items()
        return {pk: users - barred[pk] if pk in barred else users for pk, users in people}

    def takers(self, lot: Lot) -> frozenset[int]:
        return self.able[lot.topic] - lot.done

    def is_short(self, lot: Lot) -> bool:
        able = self.able[lot.topic]
        return len(able) - len(able & lot.done) < lot.missing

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
        lots = _lots(project, open_items().filter(project=project), pools)
        return replace(workforce_of(project), lots=lots)


def workforce_of(project: Project) -> Workload:
    """With no topic read yet."""
    return Workload(staffing_of(project), [], _unable(project))


def open_items() -> QuerySet[Item]:
    """Those that wait for votes, in any project."""
    return Item.objects.filter(status=ItemStatus.OPEN, closed=False, votes__lt=TARGET)


def _lots(project: Project, items: QuerySet[Item], pools: Sequence[int] = ()) -> list[Lot]:
    dealt = Greatest(Least(TARGET, Coalesce("ceiling", TARGET)) - F("votes"), 0)
    unreadable = Q(unit=None) | Q(topic__in=project.topics.filter(query=""))
    entries = PoolItem.objects.filter(item=OuterRef("pk"))
    final = Assignment.objects.filter(item=OuterRef("pk")).exclude(state__in=MAY_COME_AGAIN)
    traits: dict[str, Any] = {
        "done": joined(final, "assessor"),
        "missing": TARGET - F("votes"),
        "ready": Case(When(unreadable, Value(0)), default=dealt),
        **{f"in_{pool}": Exists(entries.filter(pool=pool)) for pool in pools},
    }
    rows = list(items.annotate(**traits).values_list("topic", *traits).annotate(n=Count("*")))
    accounts = dict(project.assessors.exclude(user=None).values_list("pk", "user"))
    counts: Counter[tuple[Any, ...]] = Counter()
    for topic, done, missing, ready, *is_in, count in rows:
        users = sorted(accounts[pk] for pk in map(int, (done or "").split()) if pk in accounts)
        counts[topic, tuple(users), missing, ready, tuple(compress(pools, is_in))] += count
    return [
        Lot(topic, missing, ready, frozenset(within), frozenset(done), count)
        for (topic, done, missing, ready, within), count in sorted(counts.items())
    ]


def _unable(project: Project) -> dict[int, set[int]]:
    unable: dict[int, set[int]] = defaultdict(set)
    declined = TopicChoice.objects.filter(assessor__project=project, accepted=False)
    for user, topic in declined.values_list("assessor__user", "topic"):
        unable[user].add(topic)
    aside = set(project.assessors.filter(set_aside=True).values_list("user", flat=True))
    topics = project.topics.values_list("pk", flat=True)
    outside_dev = topics.exclude(split=Split.DEV)
    for member in members_of(project):
        if member.user.pk in aside:
            unable[member.user.pk].update(topics)
        elif member.judges_only_dev:
            unable[member.user.pk].update(outside_dev)
    return dict(unable)
