from datetime import timedelta
from typing import Any

from django.db.models import TextChoices
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from monitoring.models.drift import Calibration, DriftKind, DriftState
from monitoring.spans import Span
from projects.web.api import Shape
from projects.web.fields import Number, Seed, Switch

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)


@extend_schema_field({"type": "array", "items": {"type": "string"}})
class Names(serializers.Field[list[str], Any, list[str], Any]):
    """A list, or one text with commas."""

    def to_internal_value(self, data: Any) -> list[str]:
        if isinstance(data, str):
            data = [name for name in data.split(",") if name.strip()]
        names = serializers.ListField(child=serializers.CharField(max_length=100), max_length=100)
        return list(dict.fromkeys(names.run_validation(data)))

    def to_representation(self, value: list[str]) -> list[str]:
        return value

    def get_value(self, dictionary: Any) -> Any:
        """An emptied box is an empty list, not a field that was left out."""
        return dictionary.get(self.field_name, serializers.empty)


class _Watching(Shape):
    enabled = Switch(required=False, label="Check for it")
    alert_on_drift = Switch(required=False, label="Raise an alert")
    threshold = Number(
        required=False,
        min_value=0.001,
        max_value=0.2,
        help_text="A significance level: the chance of a false alert in 30 days.",
    )
    reference_window = Span(
        required=False,
        least=7 * _DAY,
        most=182 * _DAY,
        help_text="How much of the past to compare with, such as 30d.",
    )


class _WatchingQueries(_Watching):
    window = Span(
        required=False,
        least=_HOUR,
        most=7 * _DAY,
        label="Recent window",
        help_text="It is checked this often, and at least daily.",
    )
    online = Switch(required=False, label="Run the online detector between checks")
    expected_run_time = Span(
        required=False,
        least=2 * _HOUR,
        most=365 * _DAY,
        help_text="Between the online detector's false alarms. A check must confirm each alarm.",
    )
    calibration = serializers.ChoiceField(Calibration.choices, required=False, label="Limits")


class CovariateDrift(_WatchingQueries):
    features = Names(
        required=False,
        help_text="Empty for all: query_length, entity_count, language and the log's own.",
    )


class RepresentationDrift(_WatchingQueries):
    local_model = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=200,
        label="Local embedding model (optional)",
        help_text="Without one, the embeddings in the log are used.",
    )


class ConceptDrift(_Watching):
    retrain_interval = Span(
        required=False,
        least=_DAY,
        most=91 * _DAY,
        help_text="The classifier is trained again this often, and tested on the labels since.",
    )


INPUTS: dict[str, type[Shape]] = {
    DriftKind.COVARIATE: CovariateDrift,
    DriftKind.REPRESENTATION: RepresentationDrift,
    DriftKind.CONCEPT: ConceptDrift,
}


class DriftSettingsInput(Shape):
    """What is left out stays as it is."""

    covariate = CovariateDrift(required=False)
    representation = RepresentationDrift(required=False)
    concept = ConceptDrift(required=False)


class Injected(TextChoices):
    LONGER = "longer", "Longer queries (covariate)"
    ENTITIES = "entities", "More names and numbers (covariate)"
    LANGUAGE = "language", "Another language (covariate)"
    NEW_TOPIC = "new_topic", "A new subject (representation)"
    FLIP = "flip", "Reversed labels (concept)"


class DriftDrillInput(Shape):
    kind = serializers.ChoiceField(Injected.choices, default="longer", label="What to inject")
    share = Number(
        default=0.5, min_value=0, max_value=1, help_text="Of the recent window, from 0 to 1."
    )
    segment = serializers.CharField(
        default="", allow_blank=True, max_length=255, label="Only in this segment (optional)"
    )
    seed = Seed()


class NewNormalInput(Shape):
    kind = serializers.ChoiceField(DriftKind.choices)


class DriftFilter(Shape):
    kind = serializers.ChoiceField(DriftKind.choices, required=False)
    state = serializers.ChoiceField(DriftState.choices, required=False)
