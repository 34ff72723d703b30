from rest_framework import serializers

from judging.models.quality import Use
from judging.quality.known import MAX_KNOWN_ANSWERS
from judging.quality.standing import RECENT_CHECKS
from projects.hint_inputs import HintsInput
from projects.web.api import Shape
from projects.web.fields import Number, Prose, Seed, UploadedFile


class QualitySettings(Shape):
    training = serializers.BooleanField(
        label="Begin with training", help_text="Each training item, with feedback after it."
    )
    qualifying_items = serializers.IntegerField(
        min_value=0,
        max_value=200,
        label="Items in the qualifying round",
        help_text="0 for no round.",
    )
    check_rate = Number(
        min_value=0,
        max_value=0.5,
        label="Share of items that are hidden checks",
        help_text="0.1 is one in ten, and 0 is none.",
    )
    pass_mark = Number(
        min_value=0,
        max_value=1,
        label="Pass mark",
        help_text="The share that must be right, in qualifying and on checks. 0 pauses nobody.",
    )
    within_one = serializers.BooleanField(label="A grade that is one off counts as right")
    min_checks = serializers.IntegerField(
        min_value=1, max_value=RECENT_CHECKS, label="Checks before anyone is paused"
    )


class UseInput(Shape):
    use = serializers.ChoiceField(Use.choices, label="Use them for")


class AnswersFileInput(UseInput, HintsInput):
    file = UploadedFile(
        label="File",
        help_text="TREC qrels, or CSV, TSV, xlsx or JSON with topic, doc, grade and explanation.",
    )


class TakeAnswersInput(UseInput):
    release = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=100,
        label="Take them from",
        help_text="A release's name. Without one, they are taken from rulings.",
    )
    count = serializers.IntegerField(
        default=20,
        min_value=1,
        max_value=MAX_KNOWN_ANSWERS,
        label="How many",
        help_text="Spread evenly over topics and grades.",
    )
    seed = Seed()


class KnownAnswerInput(Shape):
    grade = serializers.IntegerField(label="The right grade")
    explanation = Prose(label="Explanation", help_text="Shown after the answer, in training.")
    use = serializers.ChoiceField(Use.choices, label="Use it for")
    retired = serializers.BooleanField(
        label="Retired", help_text="It is not dealt, and nobody is marked on it."
    )


class KnownAnswerFilter(Shape):
    use = serializers.ChoiceField(Use.choices, required=False)
