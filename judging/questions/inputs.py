from rest_framework import serializers

from judging.models.questions import QuestionState
from projects.web.api import Shape
from projects.web.fields import Prose

LONGEST = 2000


class QuestionInput(Shape):
    text = Prose(required=True, allow_blank=False, max_length=LONGEST)
    submission_key = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=200,
        help_text="Any text that is new for each question. Sending it again stores nothing.",
    )


class ClosingInput(Shape):
    reply = Prose(default="", max_length=LONGEST, label="Note for the asker alone (optional)")


class AnswerInput(ClosingInput):
    guidance = Prose(
        required=True,
        allow_blank=False,
        max_length=LONGEST,
        label="Guidance for everyone on this topic",
        help_text="They do not see the question, so state a rule that stands by itself. "
        "Name no document, grade given or person.",
        error_messages={"blank": "Write the guidance, or close the question without any."},
    )


class ReadAnswersInput(Shape):
    questions = serializers.ListField(child=serializers.UUIDField(), max_length=1000)


class QuestionFilter(Shape):
    topic = serializers.CharField(default="", allow_blank=True, max_length=255)
    state = serializers.ChoiceField(QuestionState.choices, default="", allow_blank=True)
