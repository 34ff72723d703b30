"""What every answer about a release's scores shares."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from evaluation.boards import Standing
from evaluation.inputs import MethodInput, asked_scope
from evaluation.scope import Scope
from judging.releases import find_release
from projects.access import Permission
from projects.errors import Refusal
from projects.web.api import ProjectView, Shape, validated
from qrelsmith.measures import Measure
from qrelsmith.stats.method import Method

_HARMLESS = {"format", "page", "page_size"}


def interval_field() -> serializers.ListField:
    return serializers.ListField(
        child=serializers.FloatField(), allow_null=True, min_length=2, max_length=2
    )


def by_model_field() -> serializers.FloatField:
    help_text = "Only where model labels fill holes: their share, which `judged` leaves out."
    return serializers.FloatField(required=False, help_text=help_text)


def estimate_field() -> serializers.BooleanField:
    help_text = "Only there, as true, if the value is inferred from a sample."
    return serializers.BooleanField(required=False, help_text=help_text)


class Conventions(Shape):
    gain = serializers.CharField(allow_null=True)
    relevance_level = serializers.IntegerField()
    judged_only = serializers.BooleanField()
    without_relevant = serializers.CharField()


class MeasureUsed(Shape):
    measure = serializers.CharField()
    description = serializers.CharField()
    topics = serializers.IntegerField(help_text="How many enter its figures.")
    conventions = Conventions()
    estimate = serializers.BooleanField(help_text="Whether it is inferred from a sample.")


class Basis(Shape):
    provisional = serializers.BooleanField()
    sources = serializers.ListField(child=serializers.CharField())
    release_note = serializers.CharField(
        allow_null=True, help_text="What limits the scores, such as a sample or model labels."
    )
    sealed = serializers.BooleanField(help_text="Whether the test split is kept from the caller.")
    measures = MeasureUsed(many=True)


class MethodUsed(MethodInput):
    description = serializers.CharField()


class Figure(Shape):
    measure = serializers.CharField()
    value = serializers.FloatField()
    judged = serializers.FloatField(
        help_text="The judged share of the ranks that the measure looks at."
    )
    by_model = by_model_field()
    estimate = estimate_field()


@extend_schema(tags=["Scores"])
class ResultsView(ProjectView):
    rules = {"GET": Permission.SEE_RESULTS}

    def asked(self, inputs: type[Shape]) -> tuple[Scope, dict[str, Any]]:
        release = find_release(self.project, self.kwargs["name"])
        asked = read_query(self.request, inputs)
        return asked_scope(self.member, release, asked), asked


def read_query(request: Request, inputs: type[Shape]) -> dict[str, Any]:
    # A misspelt `split` would otherwise give the scores of other topics, without a word.
    known = inputs().get_fields()
    if strays := sorted(request.GET.keys() - known.keys() - _HARMLESS):
        raise Refusal(f"There is no parameter “{strays[0]}”. There are: {', '.join(known)}.")
    for name, field in known.items():
        if len(request.GET.getlist(name)) > 1 and not isinstance(field, serializers.ListField):
            raise Refusal(f"Give “{name}” only once.", field=name)
    return validated(inputs, request.GET)


def basis(scope: Scope, measures: list[Measure]) -> dict[str, Any]:
    return {
        "provisional": scope.release.provisional,
        "sources": scope.release.sources,
        "release_note": scope.release.note,
        "sealed": scope.member.is_under_seal,
        "measures": [
            {
                "measure": measure.name,
                "description": measure.description,
                "topics": int(scope.counted(measure).sum()),
                "conventions": scope.conventions(measure),
                "estimate": measure.definition.is_estimate,
            }
            for measure in measures
        ],
    }


def method_used(method: Method, description: str) -> dict[str, Any]:
    return asdict(method) | {"description": description}


def figure_of(standing: Standing) -> dict[str, Any]:
    figure = {"measure": standing.measure.name, "value": standing.value, "judged": standing.judged}
    if standing.by_model is not None:
        figure["by_model"] = standing.by_model
    return figure | ({"estimate": True} if standing.is_estimate else {})
