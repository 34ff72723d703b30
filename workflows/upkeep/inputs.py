"""What pages and API accept about a diff, and about a sample to judge again."""

from rest_framework import serializers

from evaluation.inputs import MeasureInput, ScopeInput
from projects.web.api import Shape
from projects.web.fields import Seed
from qrelsmith.qrels_diff import DIFFERENCES
from qrelsmith.trust.study import USUAL_DEPTH
from workflows.inputs import MOST_DEPTH, MOST_JUDGMENTS

USUAL_SAMPLE, LARGEST_SAMPLE = 200, 5000


def _grade(help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(
        required=False, min_value=0, max_value=2**53, help_text=help_text
    )


class DiffInput(ScopeInput):
    before = serializers.CharField(
        max_length=100, default="", help_text="A release. By default, the one before `after`."
    )
    after = serializers.CharField(max_length=100, default="", help_text="By default, the newest.")


class DiffScoresInput(DiffInput, MeasureInput):
    pass


class DiffLinesInput(DiffInput):
    topic = serializers.CharField(required=False, max_length=255)
    change = serializers.ChoiceField([each.value for each in DIFFERENCES], required=False)
    from_grade = _grade("Only the lines with this grade in `before`.")
    to_grade = _grade("Only the lines with this grade in `after`.")


class DiffPageInput(DiffLinesInput, DiffScoresInput):
    pass


class RepoolInput(Shape):
    depth = serializers.IntegerField(
        default=None,
        allow_null=True,
        min_value=1,
        max_value=MOST_DEPTH,
        help_text="How many of each run's top results to take. By default as many as before, or "
        f"{USUAL_DEPTH} where no pool is on record.",
    )


class DriftSampleInput(Shape):
    size = serializers.IntegerField(
        default=USUAL_SAMPLE,
        min_value=1,
        max_value=LARGEST_SAMPLE,
        label="Pairs to judge again",
        help_text="They are drawn at random, whatever their grades.",
    )
    judged_before = serializers.DateField(
        required=False,
        allow_null=True,
        label="Only those last judged before (optional)",
        help_text="For an aged sample. The day is in UTC. Uploaded qrels date from their upload.",
    )
    judgments_per_item = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=MOST_JUDGMENTS,
        help_text="Two show how much people disagree today. That is the default, unless there is "
        "only one assessor.",
    )
    seed: serializers.IntegerField = Seed()


class DriftSamplePageInput(DriftSampleInput):
    # Required, so that what is confirmed is the very draw that was previewed.
    seed = serializers.IntegerField(min_value=0, max_value=2**53)
