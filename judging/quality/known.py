"""Keeping known answers: adding, listing, correcting and retiring them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import Count
from django.http import Http404

from judging import leases
from judging.models import Assignment, Purpose, State
from judging.models.quality import KnownAnswer, Use
from judging.quality import draws, eligible
from judging.quality.accuracy import Marker, marker_for
from judging.quality.standing import Remarked, mark_everyone
from pooling.items import ask_for_text
from pooling.models import KNOWN_ANSWER_ROUND, Item, ItemStatus
from projects import audit
from projects.access import Member
from projects.documents import current_versions
from projects.errors import Conflict
from projects.models import Project, Rubric
from projects.rubrics import current_rubric, require_on_scale
from qrelsmith.errors import quoted

MAX_KNOWN_ANSWERS = 5000
MIN_MISSES_TO_DOUBT = 2
UNDONE = "an import that was undone"
"""The origin of a retired answer that counts as new when it is added again."""


class Place(NamedTuple):
    topic_id: int
    doc: str
    start: int = 0
    end: int = 0


class NewAnswer(NamedTuple):
    place: Place
    grade: int
    explanation: str = ""
    unit_id: int | None = None
    """The text that the grade was given to. By default, the document's newest."""
    chunk_number: int = 0
    chunk_count: int = 0


@dataclass
class Listed:
    """A known answer, with how people have fared on it."""

    known: KnownAnswer
    why_not_dealt: str
    grades: Counter[int] = field(default_factory=Counter)
    missed: int = 0
    skipped: int = 0

    @property
    def answered(self) -> int:
        return self.grades.total()

    @property
    def doubtful(self) -> bool:
        """Most people miss it, so it may be the answer that is wrong."""
        return self.missed >= MIN_MISSES_TO_DOUBT and 2 * self.missed > self.answered

    @property
    def given(self) -> list[dict[str, int]]:
        return [{"grade": grade, "people": count} for grade, count in sorted(self.grades.items())]


def place_of(item: Item) -> Place:
    return Place(item.topic_id, item.doc, item.start, item.end)


def is_undone(known: KnownAnswer) -> bool:
    return known.retired and known.origin == UNDONE


def by_place(project: Project, rubric: Rubric) -> dict[Place, KnownAnswer]:
    answers = project.known_answers.exclude(item__rubric__lt=rubric.pk).select_related("item")
    return {place_of(known.item): known for known in answers}


@transaction.atomic
def add(project: Project, answers: Sequence[NewAnswer], *, use: str, origin: str) -> Counter[str]:
    """How many were `added`, `changed` and `unchanged`. Grades must be on the scale in force."""
    rubric = current_rubric(project).rubric
    existing = by_place(project, rubric)
    new = [answer for answer in answers if answer.place not in existing]
    undone = {place for place, known in existing.items() if is_undone(known)}
    again = [answer for answer in answers if answer.place in undone]
    in_use = sum(not known.retired for known in existing.values())
    if len(new) + len(again) + in_use > MAX_KNOWN_ANSWERS:
        raise Conflict(f"A project can have {MAX_KNOWN_ANSWERS:,} known answers in use.")
    KnownAnswer.objects.bulk_create(
        KnownAnswer(
            project=project,
            item=item,
            topic_id=item.topic_id,
            use=use,
            grade=answer.grade,
            explanation=answer.explanation,
            origin=origin,
        )
        for answer, item in zip(new, _make_items(project, rubric, new), strict=True)
    )
    texts = current_versions(project, {answer.place.doc for answer in again})
    for answer in again:
        known, newest = existing.pop(answer.place), texts.get(answer.place.doc)
        said = {"grade": answer.grade, "explanation": answer.explanation}
        change(known, **said, use=use, origin=origin, retired=False)
        never_dealt = Item.objects.filter(pk=known.item_id, assignments=None)
        never_dealt.update(unit=answer.unit_id or (newest and newest.unit_id))
    counts = Counter(added=len(new) + len(again))
    for answer in answers:
        if answer.place in existing:
            known = existing[answer.place]
            # An explanation of another grade would teach the wrong thing.
            kept = known.explanation if answer.grade == known.grade else ""
            explanation = answer.explanation or kept
            changed = change(known, use=use, grade=answer.grade, explanation=explanation)
            counts["changed" if changed else "unchanged"] += 1
    mark_everyone(project)
    return counts


def find(project: Project, public_id: UUID) -> KnownAnswer:
    answers = project.known_answers.select_related("item__unit", "item__rubric", "topic")
    if known := answers.filter(public_id=public_id).first():
        return known
    raise Http404("There is no such known answer.")


@transaction.atomic
def edit(by: Member, known: KnownAnswer, **changes: Any) -> Remarked:
    """Change its grade, explanation or use, or whether it is retired. Everyone is marked again."""
    known.refresh_from_db()
    rubric = current_rubric(by.project).rubric
    if known.item.rubric_id != rubric.pk:
        raise Conflict("This answer is on an earlier scale. Add it again, on the present one.")
    require_on_scale(changes.get("grade", known.grade), rubric)
    if changed := change(known, **changes):
        detail = {"known_answer": str(known.public_id), "changed": changed}
        audit.record(by.project, by.user, "known answer changed", **detail)
    return mark_everyone(by.project)


def listed(project: Project, **only: Any) -> list[Listed]:
    """The doubtful ones first, and the retired ones last."""
    marker = marker_for(project)
    answers = project.known_answers.filter(**only)
    rows = answers.annotate(is_example=eligible.is_example(), is_queued=eligible.is_queued())
    found = {
        known.item_id: Listed(known, _why_not_dealt(known, marker))
        for known in rows.select_related("item", "topic").order_by("pk")
    }
    on_them = Assignment.objects.filter(item__in=answers.values("item"))
    # One careless person would cast doubt on every answer.
    counted = on_them.exclude(assessor__set_aside=True).values_list("item", "state", "grade")
    for item, state, grade, people in counted.annotate(Count("pk")):
        row = found[item]
        row.skipped += people * (state in (State.CANNOT, State.FLAGGED))
        if state == State.TESTED and row.known.item.rubric_id == marker.rubric.pk:
            row.grades[grade] += people
            row.missed += people * (not marker.is_right(grade, row.known.grade))
    return sorted(found.values(), key=lambda row: (row.known.retired, not row.doubtful))


def _why_not_dealt(known: Any, marker: Marker) -> str:
    is_check = known.use == Use.CHECK
    reasons = {
        "It is retired.": known.retired,
        "It is on an earlier scale.": known.item.rubric_id != marker.rubric.pk,
        "Its document has no text.": known.item.unit_id is None,
        "Its topic has no query.": not known.topic.query,
        "It has been shown as an example.": known.is_example and known.use != Use.TRAINING,
        "Its document is still to be judged as work.": is_check and known.is_queued,
        "One of several chunks would stand out as a check.": is_check
        and known.item.chunk_count > 1,
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def is_given_away(known: KnownAnswer) -> bool:
    # By its judgments, since retraining clears an assignment's grade.
    answered = Assignment.objects.filter(item=known.item_id, judgments__isnull=False)
    return known.use == Use.TRAINING and answered.filter(purpose=Purpose.TRAINING).exists()


def change(known: KnownAnswer, **values: Any) -> list[str]:
    """The names of the fields that changed. The caller marks everyone again."""
    changed = [name for name, value in values.items() if getattr(known, name) != value]
    on_it = Assignment.objects.filter(item=known.item_id)
    if "use" in changed and is_given_away(known):
        pair = f"document {quoted(known.item.doc)} of topic {quoted(known.topic.key)}"
        message = f"The answer for {pair} has been shown in training, so it cannot test anyone."
        raise Conflict(message, field="use")
    for name in changed:
        setattr(known, name, values[name])
    known.save(update_fields=changed)
    if {"use", "retired"} & set(changed):
        leases.expire(known.project, on_it.filter(state=State.LEASED))
    return changed


def _make_items(project: Project, rubric: Rubric, answers: Sequence[NewAnswer]) -> list[Item]:
    texts = current_versions(project, {answer.place.doc for answer in answers})
    newest = {doc: version.unit_id for doc, version in texts.items()}
    made = Item.objects.bulk_create(
        Item(
            **answer.place._asdict(),
            project=project,
            rubric=rubric,
            round=KNOWN_ANSWER_ROUND,
            unit_id=answer.unit_id or newest.get(answer.place.doc),
            chunk_number=answer.chunk_number,
            chunk_count=answer.chunk_count,
            shown=True,  # So it keeps the text that its answer is about.
            shuffle=draws.number(project.seed, "known", *answer.place),
            asked=0,
            status=ItemStatus.DROPPED,
        )
        for answer in answers
    )
    ask_for_text(project)
    return made
