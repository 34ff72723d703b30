from datetime import timedelta

from rest_framework import serializers

from monitoring.models.slos import ObjectiveKind
from monitoring.slos.budgets import ObjectiveState
from monitoring.spans import Span
from projects.web.api import Shape


class _Window(Span):
    def __init__(self, source: str | None = None) -> None:
        super().__init__(least=timedelta(0), most=timedelta.max, source=source)


class SloBudget(Shape):
    good = serializers.IntegerField(source="counts.good")
    bad = serializers.IntegerField(source="counts.bad")
    share_good = serializers.FloatField(allow_null=True)
    allowed = serializers.FloatField(help_text="The bad observations that the target allows.")
    left = serializers.FloatField(allow_null=True, help_text="A share; negative if overspent.")


class SloSource(Shape):
    schedule = serializers.CharField(
        source="source.schedule.name", allow_null=True, help_text="Null for the query log."
    )
    budget = SloBudget()
    short_window = _Window()
    long_window = _Window()
    short_burn = serializers.FloatField(allow_null=True)
    long_burn = serializers.FloatField(allow_null=True)
    warn_at = serializers.FloatField(source="marks.warning")
    critical_at = serializers.FloatField(source="marks.critical")


class SloStanding(Shape):
    """The budget and the burn rates are each those of the worst source."""

    objective = serializers.ChoiceField(ObjectiveKind.choices, source="objective.kind")
    sentence = serializers.CharField()
    target = serializers.FloatField(source="objective.target")
    window = _Window("objective.window")
    state = serializers.ChoiceField(ObjectiveState.choices)
    burning = serializers.BooleanField(source="is_burning")
    budget = SloBudget()
    short_burn = serializers.FloatField(allow_null=True)
    long_burn = serializers.FloatField(allow_null=True)
    sources = SloSource(many=True, source="readings")


class SloStandings(Shape):
    objectives = SloStanding(many=True)


class GateOverride(Shape):
    reason = serializers.CharField()
    since = serializers.DateTimeField()
    until = serializers.DateTimeField()


class Gate(Shape):
    open = serializers.BooleanField()
    detail = serializers.CharField()
    reasons = serializers.ListField(
        child=serializers.CharField(), help_text="The budgets that are spent."
    )
    reopens = serializers.DateTimeField(
        allow_null=True, help_text="When none will be, if nothing bad is observed until then."
    )
    warnings = serializers.ListField(
        child=serializers.CharField(), help_text="Such as missing data, or a stale golden set."
    )
    override = GateOverride(allow_null=True)
