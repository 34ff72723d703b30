"""Finding the topics that are short of people, without reading the items of all the others."""

from collections import defaultdict
from collections.abc import Mapping

from django.db.models import Count, Exists, OuterRef, Subquery

from judging.models import Assignment, State
from judging.staffing.allocations import is_allocated
from judging.staffing.workload import MAY_COME_AGAIN, TARGET, Workload, open_items, workforce_of
from pooling.models import Item, ItemStatus
from projects.database import batches, snapshot
from projects.models import Project
from projects.topics import topic_ids

# A test's item is never open.
_NO_VOTE = sorted(set(State) - {*MAY_COME_AGAIN, State.JUDGED, State.TESTED})


def enough_people(project: Project) -> dict[int, int]:
    """For each topic with open items, a number of people that can surely finish them.

    Whoever cannot take an item has either given one of its votes, or answered without a vote.
    """
    enough = _highest_targets(project)
    answers = Assignment.objects.filter(assessor__in=project.assessors.all(), state__in=_NO_VOTE)
    by_topic = answers.values_list("item__topic").annotate(Count("assessor", distinct=True))
    passed = dict(by_topic)
    return {topic: target + passed.get(topic, 0) for topic, target in enough.items()}


def short_topics(project: Project) -> list[str]:
    with snapshot():
        return _short_among(project, workforce_of(project), enough_people(project))


def stranded_by_allocation(project: Project) -> list[str]:
    """For pages that must be quick: only topics with fewer people than an item needs are read."""
    if not is_allocated(project):
        return []
    with snapshot():
        return _short_among(project, workforce_of(project), _highest_targets(project))


def _highest_targets(project: Project) -> dict[int, int]:
    waiting = Item.objects.filter(topic=OuterRef("pk"), status=ItemStatus.OPEN)
    highest = waiting.annotate(most=TARGET).order_by("-most").values("most")[:1]
    return {pk: most for pk, most in project.topics.values_list("pk", Subquery(highest)) if most}


def _short_among(project: Project, work: Workload, enough: Mapping[int, int]) -> list[str]:
    thin = defaultdict(list)
    for topic, needed in enough.items():
        if (people := len(work.able[topic])) < needed:
            thin[people].append(topic)
    short: set[int] = set()
    # One item that lacks more votes than there are people spares reading the rest.
    for people, topics in thin.items():
        lacking = open_items().alias(most=TARGET).filter(most__gt=people, votes__lt=TARGET - people)
        plain = project.topics.filter(Exists(lacking.filter(topic=OuterRef("pk"))))
        for some in batches(topics):
            short.update(plain.filter(pk__in=some).values_list("pk", flat=True))
    short.update(work.reading(project, set().union(*thin.values()) - short).shortages)
    return [key for key, pk in topic_ids(project).items() if pk in short] if short else []
