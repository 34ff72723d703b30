"""What can be said about a card, by its form or from the browser's outbox."""

from collections.abc import Callable, Mapping
from typing import Any

from rest_framework import serializers

from judging import judgments, own_terms, welfare
from judging.inputs import CommentInput, JudgmentInput
from judging.models import Assignment
from judging.pages.cards import Cards
from judging.pages.reading import read_fields
from judging.questions import asking
from judging.questions.inputs import QuestionInput
from projects.access import Member
from projects.errors import Refusal
from projects.web.api import Shape


class _GradeInput(JudgmentInput):
    follows = serializers.CharField(required=False, max_length=200)


class _LaterInput(CommentInput):
    times_put_off = serializers.IntegerField(required=False)


class _TermsInput(Shape):
    this_topic = own_terms.Terms()
    every_topic = own_terms.Terms()


WITHOUT_GRADE: dict[str, tuple[Callable[..., None], type[Shape]]] = {
    "later": (judgments.put_off, _LaterInput),
    "cannot": (judgments.cannot_judge, CommentInput),
    "flag": (judgments.flag, CommentInput),
}


def act_on(
    member: Member, assignment: Assignment, said: Mapping[str, Any], *, rubric: int | None
) -> None:
    """Saying the same thing again stores nothing more."""
    action = said.get("action", "grade")
    if action == "grade":
        _grade(assignment, said, rubric)
    elif action in ("accept", "decline"):
        topic, accepted = assignment.item.topic, action == "accept"
        # A warning that was reworded meanwhile has not been read, so it comes again.
        if not accepted or said.get("stamp") == Cards(member).stamp(topic):
            welfare.choose_topic(member, topic, accepted=accepted)
    elif action == "ask":
        asking.ask(assignment, **read_fields(said, QuestionInput))
    elif action == "terms":
        terms = read_fields(said, _TermsInput)
        own_terms.set_terms(member, topic=assignment.item.topic.key, terms=terms["this_topic"])
        own_terms.set_terms(member, topic=own_terms.EVERY_TOPIC, terms=terms["every_topic"])
    elif isinstance(action, str) and action in WITHOUT_GRADE:
        act, inputs = WITHOUT_GRADE[action]
        act(assignment, **read_fields(said, inputs))
    else:
        raise Refusal("That is neither a grade nor another answer.")


def _grade(assignment: Assignment, said: Mapping[str, Any], rubric: int | None) -> None:
    answer = read_fields(said, _GradeInput)
    # The browser may correct an answer before it has heard the id of its judgment.
    follows = answer.pop("follows", None)
    if follows and (earlier := assignment.judgments.filter(submission_key=follows).first()):
        answer["replaces"] = str(earlier.public_id)
    judgments.record_judgment(assignment, **answer, shown_rubric=rubric)
