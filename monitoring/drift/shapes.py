from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from monitoring.drift.quotes import examples_of
from monitoring.models.drift import DriftKind, DriftReport, DriftState
from projects.web.api import Shape


class MovedShare(Shape):
    value = serializers.CharField(help_text="A category or a range.")
    before = serializers.FloatField()
    now = serializers.FloatField()


class DriftTestResult(Shape):
    feature = serializers.CharField()
    method = serializers.CharField()
    statistic = serializers.FloatField()
    p = serializers.FloatField()
    p_adjusted = serializers.FloatField(help_text="By Holm, over the whole report.")
    effect = serializers.FloatField(help_text="From 0 to 1.")
    drift = serializers.BooleanField()
    moved = MovedShare(many=True)


class DriftComparison(Shape):
    subject = serializers.CharField(help_text="queries, embeddings, judgments or thumbs")
    segment = serializers.CharField(help_text="Empty for all together.")
    drift = serializers.BooleanField()
    reference_size = serializers.IntegerField()
    current_size = serializers.IntegerField()
    tests = DriftTestResult(many=True)
    examples = serializers.ListField(child=serializers.CharField())


class ReferencePeriod(Shape):
    since = serializers.DateTimeField()
    until = serializers.DateTimeField()


class DriftCheck(Shape):
    id = serializers.UUIDField(source="public_id")
    kind = serializers.ChoiceField(DriftKind.choices)
    state = serializers.ChoiceField(DriftState.choices)
    since = serializers.DateTimeField(help_text="The recent window is from then until `at`.")
    at = serializers.DateTimeField()
    online = serializers.BooleanField(help_text="The online detector asked for it.")
    drill = serializers.BooleanField()
    summary = serializers.CharField()


class DriftAccount(DriftCheck):
    seed = serializers.IntegerField(source="account.seed")
    threshold = serializers.FloatField(source="account.threshold")
    alert_level = serializers.FloatField(source="account.alert_level")
    reference = ReferencePeriod(many=True, source="account.reference")
    notes = serializers.ListField(child=serializers.CharField(), source="account.notes")
    comparisons = serializers.SerializerMethodField()

    @extend_schema_field(DriftComparison(many=True))
    def get_comparisons(self, report: DriftReport) -> Any:
        both = zip(report.account["comparisons"], examples_of(report), strict=True)
        return DriftComparison([each | {"examples": ex} for each, ex in both], many=True).data


class LatestDrift(Shape):
    results = DriftAccount(many=True)
