"""Giving topics to assessors, and taking them back."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import cycle, islice
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q
from django.http import Http404

from judging.staffing.allocations import Share, Staffing, staffing_of
from judging.staffing.changes import Change
from judging.staffing.typed import segments_named, topics_named
from judging.staffing.workload import workforce_of
from projects import accounts, audit
from projects.access import Member
from projects.consequences import Consequences
from projects.errors import Refusal
from projects.models import Project, User
from qrelsmith.errors import quoted
from qrelsmith.wording import count_of, some_of


class Allotted(NamedTuple):
    """One person's share, by the names that people use."""

    username: str
    is_assessor: bool
    topics: list[str]
    segments: list[str]
    only_own: bool
    own_topics: int
    """By id and by segment together."""


def listed(project: Project) -> list[Allotted]:
    """Every assessor, and whoever has topics but is one no longer."""
    staffing, keys = staffing_of(project), dict(project.topics.values_list("pk", "key"))
    with_topics = {
        user for user, share in staffing.shares.items() if share.topics or share.segments
    }
    return [
        Allotted(
            user.username,
            user.pk in staffing.assessors,
            [keys[pk] for pk in sorted(staffing.share_of(user.pk).topics)],
            sorted(staffing.share_of(user.pk).segments),
            staffing.share_of(user.pk).only_own,
            len(staffing.topics_of(user.pk)),
        )
        for user in User.objects.filter(pk__in=staffing.assessors | with_topics).order_by(
            "username"
        )
    ]


def listed_as(project: Project, user: User) -> Allotted:
    found = (each for each in listed(project) if each.username == user.username)
    return next(found, Allotted(user.username, False, [], [], False, 0))


def find_person(project: Project, username: str) -> User:
    """A member, or someone who has left topics or work behind."""
    known = (
        Q(pk__in=project.memberships.values("user"))
        | Q(pk__in=project.allocations.values("user"))
        | Q(pk__in=project.assessors.exclude(user=None).values("user"))
    )
    user = User.objects.filter(known, username=username).first()
    if user is None:
        raise Http404(f"{quoted(username)} is not in this project.")
    return user


def require_assessor(staffing: Staffing, username: str, *, field: str) -> User:
    user = accounts.user_named(username)
    if user is None or user.pk not in staffing.assessors:
        raise Refusal(f"{quoted(username)} is not an assessor of this project.", field=field)
    return user


def plan_giving(
    by: Member,
    *,
    people: Iterable[str],
    topics: Iterable[str] = (),
    segments: Iterable[str] = (),
    people_per_topic: int | None = None,
) -> Change:
    """Add to what these people have. With `people_per_topic`, the topics are dealt round."""
    work = workforce_of(by.project)
    staffing = work.staffing
    users = sorted({require_assessor(staffing, name, field="people").pk for name in people})
    chosen, tags = topics_named(by.project, topics), segments_named(staffing, segments)
    if people_per_topic is None:
        if not (chosen or tags):
            raise Refusal("Name some topics, or choose a segment.", field="topics")
        parts = dict.fromkeys(users, chosen)
    else:
        if tags:
            raise Refusal(
                "A segment goes to its people whole. Divide topics by id.", field="segments"
            )
        if people_per_topic > len(users):
            cause = f"You have chosen only {count_of(len(users), 'person', 'people')}."
            raise Refusal(cause, field="people_per_topic")
        rest = staffing.segments.keys() - staffing.given().keys()
        parts = _divided(chosen or rest, users, people_per_topic)
    for user, part in parts.items():
        staffing = staffing.with_share(user, staffing.share_of(user).plus(part, tags))
    return Change.to(staffing, by, work)


def plan_share(
    by: Member,
    user: User,
    *,
    topics: Iterable[str] = (),
    segments: Iterable[str] = (),
    only_own: bool = False,
) -> Change:
    """Leave the person with exactly this."""
    work = workforce_of(by.project)
    old, tags = work.staffing.share_of(user.pk), segments_named(work.staffing, segments)
    new = Share(topics_named(by.project, topics), tags, only_own)
    if not (new.topics <= old.topics and new.segments <= old.segments) or only_own > old.only_own:
        require_assessor(work.staffing, user.username, field="topics")
    return Change.to(work.staffing.with_share(user.pk, new), by, work)


def consequences_of(change: Change) -> Consequences:
    earlier, later = change.before.staffing, change.staffing
    sentences = [
        sentence
        for user in User.objects.filter(pk__in=later.shares).order_by("username")
        for sentence in _on_person(change, user)
    ]
    was_given, is_given = earlier.given().keys(), later.given().keys()
    taken, freed = is_given - was_given, was_given - is_given
    held = Counter(str(each.assessor.user) for each in change.lost_leases())
    return Consequences.of(
        [
            *sentences,
            taken and f"Nobody else gets {change.topics(taken)} any more.",
            freed and f"Any assessor who is not kept to their own gets {change.topics(freed)}.",
            held and f"It frees {count_of(held.total(), 'item')} held by {some_of(sorted(held))}.",
            *(f"No topic has the segment {quoted(tag)} yet." for tag in _unmatched(change)),
            *change.on_shortages(),
        ],
        ["Every judgment, whoever gave it."],
    )


def needs_a_look(change: Change) -> bool:
    """Whether it does more than was asked for, or less."""
    return bool(change.strands_work or change.lost_leases() or _unmatched(change))


@transaction.atomic
def allocate(change: Change) -> None:
    change.store()
    earlier, later = change.before.staffing, change.staffing
    for user in User.objects.filter(pk__in=later.shares).order_by("username"):
        if (share := later.share_of(user.pk)) != earlier.share_of(user.pk):
            audit.record(
                change.by.project,
                change.by.user,
                "topics allocated",
                username=user.username,
                topics=len(share.topics),
                segments=sorted(share.segments),
                only_own=share.only_own,
            )


def _on_person(change: Change, user: User) -> list[str]:
    earlier, later, name = change.before.staffing, change.staffing, user.username
    old, new = earlier.share_of(user.pk), later.share_of(user.pk)
    if old == new:
        return []
    had, has = earlier.topics_of(user.pk), later.topics_of(user.pk)
    tags = some_of(sorted(new.segments - old.segments))
    sentences = [
        has - had and f"{name} is given {change.topics(has - had)}.",
        tags and f"{name} also gets any later topic of {tags}.",
        had - has and f"{name} gives up {change.topics(had - has)}.",
        new.only_own > old.only_own and f"{name} gets no topics but their own.",
        new.only_own < old.only_own and f"{name} also gets the topics that are given to nobody.",
    ]
    return [each for each in sentences if isinstance(each, str) and each]


def _unmatched(change: Change) -> list[str]:
    earlier, later = change.before.staffing, change.staffing
    added = (share.segments - earlier.share_of(u).segments for u, share in later.shares.items())
    return sorted(set[str]().union(*added).difference(*later.segments.values()))


def _divided(topics: Iterable[int], users: Sequence[int], each: int) -> dict[int, frozenset[int]]:
    parts: dict[int, set[int]] = {user: set() for user in users}
    turns = cycle(users)
    for topic in sorted(topics):
        for user in islice(turns, each):
            parts[user].add(topic)
    return {user: frozenset(part) for user, part in parts.items()}
