"""What the API says of endpoints. None of it holds credentials."""

from typing import Any

from rest_framework import serializers

from pooling.endpoints.inputs import EndpointSettings
from projects.models import JobState
from projects.web.api import Shape


class Endpoint(EndpointSettings):
    id = serializers.CharField(source="public_id")
    name = serializers.CharField()
    team = serializers.CharField(source="team.name", allow_null=True)
    created_by = serializers.CharField(source="created_by.username", allow_null=True)
    created = serializers.DateTimeField()

    def to_representation(self, endpoint: Any) -> dict[str, Any]:
        # Flat, so that an answer can be edited and sent back.
        return {**super().to_representation(endpoint), **endpoint.settings}


class SentRequest(Shape):
    method = serializers.CharField()
    url = serializers.CharField()
    body = serializers.CharField()


class TrialHit(Shape):
    id = serializers.CharField(source="document.id")
    score = serializers.FloatField(allow_null=True)
    title = serializers.CharField(source="document.title")
    text = serializers.CharField(source="document.text")
    extra_fields = serializers.JSONField(source="document.fields")


class Trial(Shape):
    topic = serializers.CharField()
    query = serializers.CharField()
    request = SentRequest()
    hits = TrialHit(many=True)
    milliseconds = serializers.FloatField(allow_null=True)
    error = serializers.CharField(allow_null=True)
    reply = serializers.CharField(help_text="Its start, if it is JSON.")


class FailedQuery(Shape):
    id = serializers.CharField()
    error = serializers.CharField()


class QueryingReport(Shape):
    queries = serializers.IntegerField()
    answered = serializers.IntegerField()
    reused = serializers.IntegerField(help_text="Answers kept from a querying that failed.")
    empty = serializers.ListField(child=serializers.CharField(), help_text="Answered, with no hit.")
    failed = FailedQuery(many=True)
    left_out = FailedQuery(many=True, help_text="Those of excluded topics that got no answer.")
    notes = serializers.ListField(child=serializers.CharField())


class Querying(Shape):
    id = serializers.CharField(source="public_id")
    endpoint = serializers.CharField(source="endpoint.public_id", allow_null=True)
    endpoint_name = serializers.CharField()
    settings = EndpointSettings(help_text="The endpoint's, as they then were.")
    depth = serializers.IntegerField()
    state = serializers.ChoiceField(JobState.choices, source="last_job.state", allow_null=True)
    error = serializers.CharField(source="last_job.error", allow_null=True)
    run = serializers.CharField(source="run_name", allow_null=True)
    report = QueryingReport(source="current_report", allow_null=True)
    created_by = serializers.CharField(source="created_by.username", allow_null=True)
    created = serializers.DateTimeField()
