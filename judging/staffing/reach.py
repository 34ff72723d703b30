"""The topics that one person may be dealt, as parts of the queue's queries.

Segments are matched as the question is asked, so a topic that is tagged later needs no upkeep.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Exists, F, Func, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast, Replace, StrIndex
from django.db.models.lookups import GreaterThan

from judging.models import Assessor, Assignment, Purpose
from judging.models.staffing import Allocation, OwnTopicsOnly
from projects.models import Project, Topic
from projects.prepared import prepared


class Reach(NamedTuple):
    """Plain values, so that a prepared query can take them."""

    project: int
    user: int
    allocated: bool
    """Whether the rest applies. If not, the queries are those of a project without allocations."""
    shared: bool
    """Whether it has the topics that are given to nobody, beside the person's own."""

    @property
    def own(self) -> "Reach":
        return self._replace(shared=False)

    def topics(self) -> QuerySet[Topic]:
        rules = Allocation.objects.filter(project=self.project)
        fitting = _covered_by(rules.filter(user=self.user))
        if self.shared:
            fitting |= ~_covered_by(rules)
        return Topic.objects.filter(fitting, project=self.project)

    def over(self, path: str) -> Q:
        """A filter for rows that reach their topic by `path`."""
        # As a list of topics, so that the queue's index skips other people's items unread.
        return Q(**{f"{path}__in": self.topics().values("pk")}) if self.allocated else Q()

    def has(self, topic: int) -> bool:
        return not self.allocated or bool(_within(*self, topic))


def reach_in(project: int, user: int) -> Reach:
    [(has_rules, is_kept)] = _arrangement(project, user)
    return Reach(project, user, allocated=has_rules or is_kept, shared=not is_kept)


def reach_of(assessor: Assessor) -> Reach:
    """Kept on the assessor, which lives for one request."""
    kept = vars(assessor)
    if "_reach" not in kept:
        kept["_reach"] = reach_in(assessor.project_id, assessor.user_id or 0)
    reach: Reach = kept["_reach"]
    return reach


def out_of_reach(reach: Reach, held: Iterable[Assignment]) -> list[Assignment]:
    """Checks go with the work around them. Training and qualifying may be of any topic."""
    bound = [each for each in held if each.purpose in (Purpose.WORK, Purpose.CHECK)]
    lost = {topic for topic in {each.item.topic_id for each in bound} if not reach.has(topic)}
    return [each for each in bound if each.item.topic_id in lost]


def _covered_by(rules: QuerySet[Allocation]) -> Q:
    by_id = rules.filter(topic=OuterRef("pk"))
    # SQLite cannot look into a JSON list, so the quoted segment is sought in the list's text.
    place = StrIndex(_as_text(OuterRef("segments")), _as_text(F("segment")))
    by_segment = rules.filter(GreaterThan(place, 0), topic=None)
    return Q(Exists(by_id)) | Q(Exists(by_segment))


def _as_text(json: F) -> Func:
    """A quote inside a segment is respelt, or it would pass for the start of one."""
    return Replace(
        Cast(json, TextField()), Value('\\"'), Value("\\u0022"), output_field=TextField()
    )


@prepared
def _arrangement(project: int, user: int) -> "QuerySet[Project, Any]":
    has_rules = Exists(Allocation.objects.filter(project=project))
    is_kept = Exists(OwnTopicsOnly.objects.filter(project=project, user=user))
    return Project.objects.filter(pk=project).values_list(has_rules, is_kept)


@prepared
def _within(
    project: int, user: int, allocated: bool, shared: bool, topic: int
) -> QuerySet[Topic, int]:
    topics = Reach(project, user, allocated, shared).topics()
    return topics.filter(pk=topic).values_list("pk", flat=True)
