"""What the API says of the log. Events are described here, and checked in `events`."""

from typing import Any

from rest_framework import serializers

from monitoring.log.ingesting import MOST_EVENTS
from monitoring.log.values import THUMBS
from monitoring.models.log import LoggedQuery
from projects.web.api import Shape

_WORDS = {rating: word for word, rating in THUMBS.items()}


def _texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


class LogEvent(Shape):
    id = serializers.CharField(required=False, help_text="Of this one search.")
    time = serializers.DateTimeField(required=False, help_text="With its zone. By default now.")
    query = serializers.CharField(required=False, help_text="Only a rating lacks it.")
    latency_ms = serializers.FloatField(required=False, min_value=0)
    error = serializers.BooleanField(required=False)
    segments = _texts(required=False, help_text="Such as `language=de`.")
    user = serializers.CharField(required=False, help_text="Stored as a keyed hash.")
    session = serializers.CharField(required=False, help_text="Stored as a keyed hash.")
    features = serializers.DictField(required=False, help_text="Of the user: numbers or texts.")
    embedding = serializers.ListField(child=serializers.FloatField(), required=False)
    thumbs = serializers.CharField(required=False, help_text="`up`, `down`, or `none`.")


class LogBatch(Shape):
    events = serializers.ListField(child=LogEvent(), max_length=MOST_EVENTS)


class LogOutcome(Shape):
    added = serializers.IntegerField()
    repeated = serializers.IntegerField(help_text="Queries that had been logged before.")
    ratings = serializers.IntegerField(help_text="Events that were only a rating.")
    too_old = serializers.IntegerField(help_text="Left out, as they are past the retention.")
    segments_left_out = serializers.IntegerField(help_text="Queries that lost a segment.")
    notes = _texts()


class LogEntry(Shape):
    id = serializers.CharField(source="key")
    time = serializers.DateTimeField(source="at")
    query = serializers.CharField()
    latency_ms = serializers.FloatField(allow_null=True)
    error = serializers.BooleanField()
    segments = _texts()
    user_hash = serializers.CharField(allow_null=True)
    session_hash = serializers.CharField(allow_null=True)
    features = serializers.DictField(allow_null=True)
    thumbs = serializers.SerializerMethodField()

    def get_thumbs(self, row: LoggedQuery) -> str:
        return _WORDS[row.rating]


class LogCandidate(Shape):
    query = serializers.CharField()
    segments = _texts()
    searches = serializers.IntegerField(help_text="Among those looked at.")
    users = serializers.IntegerField()
    down = serializers.IntegerField()


class LogDraw(Shape):
    seed = serializers.IntegerField()
    looked_at = serializers.IntegerField()
    topics_already = serializers.IntegerField()
    too_few_users = serializers.IntegerField()
    candidates = LogCandidate(many=True)


class LogTopics(Shape):
    topics = _texts(help_text="The ids of those that are new.")


class LogErasure(Shape):
    erased = serializers.IntegerField()
