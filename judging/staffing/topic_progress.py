"""How far each topic is, and who has voted in it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TypedDict

from django.db.models import Count

from judging.assessors import names_of
from judging.models import Assignment, State
from judging.staffing.progress import TO_FINISH
from judging.staffing.workload import Workload
from pooling.models import KNOWN_ANSWER_ROUND, Item, ItemStatus
from projects.database import batches
from projects.models import Project, User


class TopicProgress(TypedDict):
    pk: int
    key: str
    items: int
    settled: int
    disputed: int
    votes_left: int
    short_items: int
    given_to: list[str]
    votes_by: dict[str, int]
    """The busiest first."""


def progress_of_topics(
    project: Project, work: Workload, chosen: Sequence[int]
) -> list[TopicProgress]:
    """It reads all their items and votes. `work` must have read these topics."""
    counts: Counter[tuple[int, str]] = Counter()
    voters: list[tuple[int, int, int]] = []
    for some in batches(chosen):
        items = Item.objects.filter(topic__in=some).exclude(round=KNOWN_ANSWER_ROUND)
        for topic, status, count in items.values_list("topic", "status").annotate(n=Count("*")):
            counts[topic, status] = count
        votes = Assignment.objects.filter(item__topic__in=some, state=State.JUDGED)
        by_person = votes.values_list("item__topic", "assessor").annotate(votes=Count("*"))
        voters += by_person.order_by("-votes", "assessor")
    names = names_of(project)
    votes_by: dict[int, dict[str, int]] = defaultdict(dict)
    for topic, assessor, count in voters:
        votes_by[topic][names[assessor]] = count
    left: Counter[int] = Counter()
    for lot in work.lots:
        left[lot.topic] += lot.missing * lot.items
    given, short = work.staffing.given(), work.shortages
    usernames = dict(User.objects.filter(pk__in=work.staffing.shares).values_list("pk", "username"))
    keys = dict(project.topics.values_list("pk", "key"))
    return [
        TopicProgress(
            pk=pk,
            key=keys[pk],
            items=sum(counts[pk, status] for status in TO_FINISH),
            settled=counts[pk, ItemStatus.SETTLED],
            disputed=counts[pk, ItemStatus.DISPUTED],
            votes_left=left[pk],
            short_items=short[pk].items if pk in short else 0,
            given_to=sorted((usernames[user] for user in given.get(pk, ())), key=str.casefold),
            votes_by=votes_by[pk],
        )
        for pk in chosen
        if pk in keys
    ]
