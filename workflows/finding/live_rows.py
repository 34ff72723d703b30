"""The items, judgments and comments that fit a search, without those that are covered."""

from datetime import UTC, datetime, time
from itertools import pairwise
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from judging.assessors import names_of
from judging.models import Assignment, Judgment, Ruling, State
from pooling.items import items_in_force
from pooling.models import KNOWN_ANSWER_ROUND, Item, ItemStatus, PoolItem
from projects.errors import Refusal
from projects.models import Project, Topic
from projects.rubrics import current_rubric
from projects.searching import containing
from projects.topics import listed_topics
from qrelsmith.errors import quoted
from workflows.finding.cover import Cover
from workflows.finding.criteria import Criteria, Status
from workflows.finding.topic_ids import topic_behind

_OF_ITEMS = ("doc", "topic__key", "topic__query", "unit__title", "unit__text")


def items(cover: Cover, asked: Criteria) -> QuerySet[Item]:
    rows = items_in_force(cover.member.project).filter(_of_item(cover, asked, ""))
    return rows.filter(containing(asked.get("q", ""), *_OF_ITEMS)).order_by("pk")


def judgments(cover: Cover, asked: Criteria) -> QuerySet[Judgment]:
    """Each assessor's latest grade, on the scale in force."""
    rubric, item = current_rubric(cover.member.project).rubric_id, "assignment__item__"
    rows = Judgment.objects.filter(
        ~Exists(_later(Judgment, "assignment")), **{f"{item}rubric": rubric}
    )
    rows = rows.exclude(**{f"{item}round": KNOWN_ANSWER_ROUND})
    if "commented" in asked:
        rows = rows.filter(~Q(comment="") if asked["commented"] else Q(comment=""))
    words = containing(asked.get("q", ""), "comment", *(item + name for name in _OF_ITEMS))
    return _answers(cover, asked, rows.filter(words), item, "assignment__assessor", "created")


def comments(cover: Cover, asked: Criteria) -> QuerySet[Judgment]:
    rows = _said_once(cover, asked, Judgment, "comment", "assignment")
    return _answers(cover, asked, rows, "assignment__item__", "assignment__assessor", "created")


def reasons(cover: Cover, asked: Criteria) -> QuerySet[Ruling]:
    rows = _said_once(cover, asked, Ruling, "reason", "dispute")
    return _answers(cover, asked, rows, "dispute__item__", "adjudicator", "created")


def notes(cover: Cover, asked: Criteria) -> QuerySet[Assignment]:
    """Comments that came without a grade, unless a grade or a new scale has taken them over."""
    with_grade = Judgment.objects.filter(assignment=OuterRef("pk"), comment=OuterRef("note"))
    rows = Assignment.objects.exclude(note="").exclude(state=State.RETIRED)
    rows = rows.filter(containing(asked.get("q", ""), "note"), ~Exists(with_grade))
    return _answers(cover, asked, rows, "item__", "assessor", "answered")


def topics_asked(project: Project, asked: Criteria) -> list[Topic] | None:
    """None if the search is not narrowed by topic, segment or split."""
    traits = {name: asked[name] for name in ("segment", "split") if name in asked}
    fitting = list(listed_topics(project, traits)) if traits else None
    if "topic" not in asked:
        return fitting
    topic = topic_behind(project, asked["topic"])
    if topic is None:
        raise Refusal(f"There is no topic {quoted(asked['topic'])}.", field="topic")
    return [topic] if fitting is None or topic in fitting else []


def _said_once(
    cover: Cover, asked: Criteria, model: type[Judgment | Ruling], words: str, parent: str
) -> QuerySet[Any]:
    """A correction repeats the words before it, and so does a grade mapped to a new scale."""
    later = _later(model, parent)
    rows: QuerySet[Any] = model.objects.exclude(**{words: ""})
    rows = rows.filter(containing(asked.get("q", ""), words))
    scales = list(cover.member.project.rubrics.order_by("pk").values_list("pk", "mapping"))
    if mapped := [old for (old, _), (_, new) in pairwise(scales) if new]:
        rows = rows.filter(~Q(**{f"{parent}__item__rubric__in": mapped}) | Exists(later))
    return rows.filter(~Exists(later.filter(**{words: OuterRef(words)})))


def _later(model: type[Judgment | Ruling], parent: str) -> QuerySet[Any]:
    rows: QuerySet[Any] = model.objects.filter(**{parent: OuterRef(parent)})
    return rows.filter(pk__gt=OuterRef("pk"))


def _answers(
    cover: Cover, asked: Criteria, rows: QuerySet[Any], item: str, by: str, when: str
) -> QuerySet[Any]:
    """Newest first. `item`, `by` and `when` say where these rows keep each."""
    project = cover.member.project
    tests: dict[str, object] = {f"{by}__project": project}
    if "assessor" in asked:
        tests[by] = _assessor_named(project, asked["assessor"])
    if "grade" in asked:
        tests["grade"] = asked["grade"]
    if "since" in asked:
        tests[f"{when}__gte"] = datetime.combine(asked["since"], time.min, UTC)
    if "until" in asked:
        tests[f"{when}__lte"] = datetime.combine(asked["until"], time.max, UTC)
    rows = rows.filter(_of_item(cover, asked, item), **tests)
    if cover.applies:
        # No row has such a key. Naming it makes SQLite test the row's words before the cover.
        rows = rows.filter(Q(pk__lt=0) | Q(**{by: cover.assessor}) | ~cover.at_stake(item))
    dated: QuerySet[Any] = rows.annotate(when=F(when))
    return dated.order_by(F("when").desc(nulls_last=True), "-pk")


def _of_item(cover: Cover, asked: Criteria, path: str) -> Q:
    project, tests = cover.member.project, Q()
    if (topics := topics_asked(project, asked)) is not None:
        tests &= Q(**{f"{path}topic__in": [topic.pk for topic in topics if topic.pk]})
    if "doc" in asked:
        tests &= Q(**{f"{path}doc": asked["doc"]})
    if "pool" in asked:
        if (pool := project.pools.filter(number=asked["pool"]).first()) is None:
            raise Refusal(f"There is no pool {asked['pool']}.", field="pool")
        tests &= Q(Exists(PoolItem.objects.filter(pool=pool, item=OuterRef(f"{path}pk"))))
    if status := asked.get("status"):
        tests &= _has_status(status, path)
        if cover.applies:
            tests &= status_tells_nothing(path) | ~cover.hides(path)
    return tests


def status_tells_nothing(path: str = "") -> Q:
    """Any other status says whether the votes agree, even being open for an extra vote."""
    waits = Q(**{f"{path}status": ItemStatus.OPEN, f"{path}votes__lt": F(f"{path}asked")})
    return waits | Q(**{f"{path}status": ItemStatus.EXCLUDED})


def _has_status(status: str, path: str) -> Q:
    if status not in (Status.RULED, Status.SETTLED):
        return Q(**{f"{path}status": status})
    unruled = {f"{path}dispute__ruling__isnull": status == Status.SETTLED}
    return Q(**{f"{path}status": ItemStatus.SETTLED}, **unruled)


def _assessor_named(project: Project, name: str) -> int:
    for pk, known in names_of(project).items():
        if known == name:
            return pk
    raise Refusal(f"There is no assessor {quoted(name)}.", field="assessor")
