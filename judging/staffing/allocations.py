"""Whose topics are whose, read for a whole project at once.

A topic that is given to people goes only to them. The rest go to every assessor who is not kept
to their own. `reach.py` says the same of one person in SQL, for the queue.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from judging.models.staffing import OwnTopicsOnly
from projects.members import holders_of
from projects.models import Project, Role


@dataclass(frozen=True)
class Share:
    """What one person has been given."""

    topics: frozenset[int] = frozenset()
    segments: frozenset[str] = frozenset()
    only_own: bool = False

    def __bool__(self) -> bool:
        return bool(self.topics or self.segments or self.only_own)

    def plus(self, topics: Iterable[int], segments: Iterable[str] = ()) -> "Share":
        return replace(
            self, topics=self.topics.union(topics), segments=self.segments.union(segments)
        )


@dataclass(frozen=True)
class Staffing:
    """By the keys of accounts and topics. A changed copy shows what a change would do."""

    shares: Mapping[int, Share]
    assessors: frozenset[int]
    segments: Mapping[int, list[str]]
    """Those of every topic, in the queue's order."""

    def share_of(self, user: int) -> Share:
        return self.shares.get(user, Share())

    def with_share(self, user: int, share: Share) -> "Staffing":
        return replace(self, shares={**self.shares, user: share})

    def without_assessor(self, user: int) -> "Staffing":
        return replace(self, assessors=self.assessors - {user})

    def topics_of(self, user: int) -> set[int]:
        share = self.share_of(user)
        tagged = self.segments.items() if share.segments else ()
        return {*share.topics, *(pk for pk, tags in tagged if not share.segments.isdisjoint(tags))}

    def given(self) -> dict[int, set[int]]:
        """For each topic that is given to anyone, to whom. Some may be assessors no longer."""
        people = defaultdict(set)
        for user in self.shares:
            for topic in self.topics_of(user):
                people[topic].add(user)
        return dict(people)

    def people(self) -> dict[int, frozenset[int]]:
        """For every topic, the assessors who may get it."""
        given = self.given()
        anyone = frozenset(user for user in self.assessors if not self.share_of(user).only_own)
        return {pk: self.assessors & given[pk] if pk in given else anyone for pk in self.segments}


def staffing_of(project: Project) -> Staffing:
    return _staffing(project, _shares(project))


def people_by_topic(project: Project) -> dict[int, frozenset[int]]:
    """The topics that not every assessor may judge, each with the assessors' accounts that may."""
    if not (shares := _shares(project)):
        return {}
    staffing = _staffing(project, shares)
    return {pk: people for pk, people in staffing.people().items() if people != staffing.assessors}


def is_allocated(project: Project) -> bool:
    return project.allocations.exists() or OwnTopicsOnly.objects.filter(project=project).exists()


def _staffing(project: Project, shares: Mapping[int, Share]) -> Staffing:
    segments = dict(project.topics.order_by("pk").values_list("pk", "segments"))
    return Staffing(shares, frozenset(holders_of(project, Role.ASSESSOR)), segments)


def _shares(project: Project) -> dict[int, Share]:
    topics: dict[int, set[int]] = defaultdict(set)
    segments: dict[int, set[str]] = defaultdict(set)
    for user, topic, segment in project.allocations.values_list("user", "topic", "segment"):
        if topic is None:
            segments[user].add(segment)
        else:
            topics[user].add(topic)
    kept = set(OwnTopicsOnly.objects.filter(project=project).values_list("user", flat=True))
    return {
        user: Share(frozenset(topics[user]), frozenset(segments[user]), user in kept)
        for user in topics.keys() | segments.keys() | kept
    }
