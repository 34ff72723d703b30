"""An assessor's questions, and the answers that they have yet to read."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from judging.assessors import assessor_for
from judging.models import Assessor, Assignment
from judging.models.questions import Question, QuestionState
from projects.access import Member, Permission
from projects.errors import Conflict
from projects.models import Topic
from projects.prepared import prepared

MOST_OPEN = 50
"""For each person."""


@transaction.atomic
def ask(assignment: Assignment, *, text: str, submission_key: str = "") -> tuple[Question, bool]:
    """Ask about the assignment's topic, and say whether the question is new."""
    # Without the lock, a question and its retry could miss each other's row.
    asker = Assessor.objects.select_for_update().get(pk=assignment.assessor_id)
    same = Q(assignment=assignment, text=text, state=QuestionState.OPEN)
    if submission_key:
        same = Q(submission_key=submission_key)
    if earlier := asker.questions.filter(same).first():
        return earlier, False
    if asker.questions.filter(state=QuestionState.OPEN).count() >= MOST_OPEN:
        raise Conflict(f"You have {MOST_OPEN} open questions. Ask again when some are answered.")
    question = asker.questions.create(
        topic=assignment.item.topic, assignment=assignment, text=text, submission_key=submission_key
    )
    return question, True


def in_reach(member: Member) -> QuerySet[Question]:
    """The project's questions, without those under the seal."""
    return Question.objects.filter(member.topics_to_judge("topic"), topic__project=member.project)


def waiting_for(member: Member) -> int:
    """How many open questions the member can answer."""
    if not member.can(Permission.ADVISE):
        return 0
    return in_reach(member).filter(state=QuestionState.OPEN).count()


def asked_by(member: Member) -> QuerySet[Question]:
    """Oldest first."""
    return in_reach(member).filter(asker__user=member.user).select_related("topic").order_by("pk")


def awaited_by(member: Member) -> QuerySet[Question]:
    """The member's own questions that are open, or whose outcome they have not read."""
    return asked_by(member).exclude(read_by__user=member.user)


def unread_answers(member: Member) -> int:
    """How many of the member's own questions have an outcome that they have not read."""
    return awaited_by(member).exclude(state=QuestionState.OPEN).count()


def unread_by(member: Member) -> list[Question]:
    """The outcomes of the member's own questions, and new guidance on topics that they have had."""
    assessor = assessor_for(member)
    mine = Assignment.objects.filter(assessor=assessor, item__topic=OuterRef("topic"))
    finished = in_reach(member).exclude(state=QuestionState.OPEN).exclude(read_by=assessor)
    found = finished.filter(Q(asker=assessor) | Q(Exists(mine), state=QuestionState.ANSWERED))
    return [
        each
        for each in found.select_related("topic").order_by("finished")
        if each.asker_id == assessor.pk or is_part_of(each.topic.guidance, each.guidance)
    ]


def record_of(member: Member) -> list[dict[str, Any]]:
    """For "What is recorded about me"."""
    said = ("text", "asked", "state", "guidance", "reply")
    return [
        {"topic": each.topic.key} | {name: getattr(each, name) for name in said}
        for each in asked_by(member)
    ]


def new_guidance(assessor: int, topic: Topic) -> dict[UUID, str]:
    """The answers in the topic's guidance that the assessor has not read, by question."""
    if not topic.guidance:
        return {}
    # An owner may have taken one out again.
    unread = _unread(assessor, topic.pk)
    return {key: text for key, text in unread if is_part_of(topic.guidance, text)}


def is_part_of(guidance: str, answer: str) -> bool:
    return f"\n{answer}\n" in f"\n{guidance}\n"


@transaction.atomic
def mark_read(member: Member, questions: Iterable[UUID]) -> None:
    assessor = assessor_for(member)
    readable = Q(state=QuestionState.ANSWERED) | Q(state=QuestionState.CLOSED, asker=assessor)
    assessor.questions_read.add(*in_reach(member).filter(readable, public_id__in=questions))


@prepared
def _unread(assessor: int, topic: int) -> QuerySet[Question, tuple[UUID, str]]:
    answered = Question.objects.filter(topic=topic, state=QuestionState.ANSWERED)
    return answered.exclude(read_by=assessor).order_by("pk").values_list("public_id", "guidance")
