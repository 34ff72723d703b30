"""Rows of any kind, as the one shape in which a search shows them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet

from judging.assessors import names_of
from judging.consensus import decide
from judging.evidence import gather, rule_in_force
from judging.models import Assignment, Judgment, Purpose, Ruling, State
from pooling.models import KNOWN_ANSWER_ROUND, Item, ItemStatus
from projects.matches import Marker, Snippet
from projects.models import Topic, Unit
from projects.rubrics import current_rubric
from workflows.finding.cover import Cover
from workflows.finding.criteria import Status
from workflows.finding.item_filters import status_tells_nothing
from workflows.finding.timeline import FATES, place_of

COVERED = "covered"
_NOTHING = Snippet("")
_NOTES = {State.CANNOT: "cannot judge", State.FLAGGED: "flag"}


@dataclass(frozen=True)
class Hit:
    topic: str = ""
    query: str = ""
    doc: str = ""
    place: str = ""
    status: str = ""
    grade: int | None = None
    by: str = ""
    given_as: str = ""
    blind: bool | None = None
    time: datetime | None = None
    comment: str = ""
    title: Snippet = _NOTHING
    snippet: Snippet = _NOTHING
    """Of the document's text, or of what a topic has beside its query."""


Loader = Callable[[Sequence[int]], dict[int, Hit]]


class Reader:
    """Loads hits by primary key. A download goes without the documents' texts."""

    def __init__(self, cover: Cover, marker: Marker, *, with_texts: bool) -> None:
        self._cover, self._marker, self._with_texts = cover, marker, with_texts
        self._project = cover.member.project

    def topics(self, keys: Sequence[int]) -> dict[int, Hit]:
        found = {}
        for topic in Topic.objects.filter(pk__in=keys).prefetch_related("wordings"):
            wordings = [wording.query for wording in topic.wordings.all()]
            texts = [topic.description, topic.narrative, topic.guidance, topic.warning, *wordings]
            snippet = self._marker.snippet(" · ".join(filter(None, texts)))
            found[topic.pk] = Hit(topic.key, topic.query, snippet=snippet)
        return found

    def documents(self, keys: Sequence[int]) -> dict[int, Hit]:
        cut, rows = self._marker.snippet, Unit.objects.filter(pk__in=keys)
        return {
            pk: Hit(doc=doc, title=cut(title), snippet=cut(text))
            for pk, doc, title, text in rows.values_list("pk", "doc", "title", "text").iterator(20)
        }

    def items(self, keys: Sequence[int]) -> dict[int, Hit]:
        evidence, rule, found = gather(keys), rule_in_force(self._project), {}
        asked = dict(Item.objects.filter(pk__in=keys).values_list("pk", "asked"))
        for pk, facts in self._about_items(keys).items():
            is_graded = facts["status"] in (Status.SETTLED, Status.RULED)
            grade = decide(asked[pk], evidence[pk], rule).grade if is_graded else None
            found[pk] = Hit(**facts, grade=grade)
        return found

    def judgments(self, keys: Sequence[int]) -> dict[int, Hit]:
        said = ("grade", "blind", "comment", "withdrawn", "upload")
        answer = {
            name: F(f"assignment__{name}") for name in ("item", "assessor", "state", "purpose")
        }
        rows = list(_values(Judgment, keys, *said, time=F("created"), **answer))
        of_same = Judgment.objects.filter(assignment__judgments__in=keys).order_by("pk")
        latest = set(dict(of_same.values_list("assignment", "pk")).values())
        for row in rows:
            state, purpose = row.pop("state"), row.pop("purpose")
            if row.pop("upload"):
                row["blind"] = None  # Nobody here knows how it was given.
            counts_as = FATES.get(state, "vote") if purpose == Purpose.WORK else purpose
            counts_as = counts_as if row["pk"] in latest else "replaced"
            row["given_as"] = FATES[State.WITHDRAWN] if row.pop("withdrawn") else counts_as
        return self._answers(rows)

    def notes(self, keys: Sequence[int]) -> dict[int, Hit]:
        said = {"comment": F("note"), "time": F("answered")}
        rows = list(_values(Assignment, keys, "item", "assessor", "state", **said))
        for row in rows:
            row["given_as"] = _NOTES.get(row.pop("state"), "note")
        return self._answers(rows)

    def reasons(self, keys: Sequence[int]) -> dict[int, Hit]:
        said = {"comment": F("reason"), "time": F("created"), "stands": F("dispute__ruling")}
        where = {"item": F("dispute__item"), "assessor": F("adjudicator")}
        rows = list(_values(Ruling, keys, "grade", "blind", **said, **where))
        for row in rows:
            row["given_as"] = "ruling" if row.pop("stands") == row["pk"] else "earlier ruling"
        return self._answers(rows)

    def _answers(self, rows: list[dict[str, Any]]) -> dict[int, Hit]:
        items, names = self._about_items([row["item"] for row in rows]), names_of(self._project)
        found = {}
        for row in rows:
            pk, facts, by = row.pop("pk"), items[row.pop("item")], names[row.pop("assessor")]
            found[pk] = Hit(**facts, **row, by=by)
        return found

    def _about_items(self, keys: Sequence[int]) -> dict[int, dict[str, Any]]:
        items, cover = Item.objects.filter(pk__in=keys), self._cover
        covered: set[int] = set()
        if cover.applies:
            hidden = items.filter(~status_tells_nothing(), cover.hides())
            covered = set(hidden.values_list("pk", flat=True))
        columns = ["pk", "topic__key", "topic__query", "topic__warning", "doc", "status", "rubric"]
        columns += ["round", "chunk_number", "chunk_count", "dispute__ruling", "unit"]
        rows: list[Any] = list(items.values_list(*columns, named=True))
        readable = [row.unit for row in rows if row.unit and not row.topic__warning]
        texts = self.documents(readable) if self._with_texts else {}
        scale, found = current_rubric(self._project).rubric_id, {}
        for row in rows:
            is_ruled = row.status == ItemStatus.SETTLED and row.dispute__ruling
            status = (
                COVERED if row.pk in covered else Status.RULED.value if is_ruled else row.status
            )
            parts = (row.round, row.chunk_number, row.chunk_count)
            text = Hit() if row.topic__warning else texts.get(row.unit, Hit())
            found[row.pk] = {
                "topic": row.topic__key,
                "query": row.topic__query,
                "doc": row.doc,
                "place": place_of(*parts, on_scale=row.rubric == scale),
                "status": status if row.round != KNOWN_ANSWER_ROUND and row.rubric == scale else "",
                "title": text.title,
                "snippet": text.snippet,
            }
        return found


def _values(model: Any, keys: Sequence[int], *columns: str, **more: F) -> QuerySet[Any]:
    rows: QuerySet[Any] = model.objects.filter(pk__in=keys).values("pk", *columns, **more)
    return rows
