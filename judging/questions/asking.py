"""An assessor's questions, and the answers that they have yet to read."""

from collections.abc import Iterable
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet

from judging.assessors import assessor_for
from judging.models import Assessor, Assignment
from judging.models.questions import Question, QuestionState
from projects.access import Member, Permission
from projects.errors import Conflict
from projects.models import Topic
from projects.prepared import prepared

ANSWERING = Permission.SEE_AGREEMENT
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
    if not member.can(ANSWERING):
        return 0
    return in_reach(member).filter(state=QuestionState.OPEN).count()


def asked_by(member: Member) -> QuerySet[Question]:
    """Oldest first."""
    return in_reach(member).filter(asker__user=member.user).select_related("topic").order_by("pk")


def awaited_by(member: Member) -> QuerySet[Question]:
    """The member's own questions that are open, or whose outcome they have not read."""
    return asked_by(member).exclude(read_by__user=member.user)


def unread_answers(member: Member) -> int:
    return awaited_by(member).exclude(state=QuestionState.OPEN).count()


def new_guidance(assessor: int, topic: Topic) -> dict[UUID, str]:
    """The answers in the topic's guidance that the assessor has not read, by question."""
    if not topic.guidance:
        return {}
    # An owner may have taken one out again.
    return {key: text for key, text in _unread(assessor, topic.pk) if text in topic.guidance}


@transaction.atomic
def mark_read(member: Member, questions: Iterable[UUID]) -> None:
    assessor = assessor_for(member)
    readable = Q(state=QuestionState.ANSWERED) | Q(state=QuestionState.CLOSED, asker=assessor)
    assessor.questions_read.add(*in_reach(member).filter(readable, public_id__in=questions))


@prepared
def _unread(assessor: int, topic: int) -> QuerySet[Question, tuple[UUID, str]]:
    answered = Question.objects.filter(topic=topic, state=QuestionState.ANSWERED)
    return answered.exclude(read_by=assessor).order_by("pk").values_list("public_id", "guidance")
