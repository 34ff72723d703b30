from rest_framework import serializers

from evaluation.inputs import MeasureInput
from evaluation.trust import tables

MOST_DEPTH = 10_000


class TrustInput(MeasureInput):
    depth = serializers.IntegerField(
        default=None,
        allow_null=True,
        min_value=1,
        max_value=MOST_DEPTH,
        help_text="A team found what its pooled runs have this high. By default the depth of "
        "their pools, or 10 where none is recorded.",
    )
    all_pooled = serializers.BooleanField(default=False, help_text="Count every run as pooled.")
    seed = serializers.IntegerField(min_value=0, max_value=2**32 - 1, default=0)


class TrustReportInput(TrustInput):
    export = serializers.ChoiceField(
        [*tables.OF_FIGURES, *tables.OF_PAIRS],
        required=False,
        help_text="Answer with a CSV file, in place of JSON.",
    )


TRUST_FIELDS = tuple(TrustInput().get_fields())
