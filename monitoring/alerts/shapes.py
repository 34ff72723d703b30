from rest_framework import serializers

from monitoring.alerts.patterns import Pattern
from projects.web.api import Shape


class Alert(Shape):
    id = serializers.UUIDField(source="public_id")
    key = serializers.CharField(help_text="What is in trouble. One unresolved alert has it.")
    state = serializers.CharField(help_text="open, acknowledged or resolved")
    severity = serializers.CharField(help_text="The worst so far: warning or critical")
    drill = serializers.BooleanField()
    pattern = serializers.CharField(help_text=", ".join(Pattern.values))
    runbook = serializers.CharField(source="get_pattern_display", help_text="Its title")
    title = serializers.CharField()
    summary = serializers.CharField(help_text="Of the worst finding")
    latest = serializers.CharField(help_text="The summary of the newest finding")
    examples = serializers.ListField(child=serializers.CharField())
    opened = serializers.DateTimeField()
    acknowledged = serializers.DateTimeField(allow_null=True)
    resolved = serializers.DateTimeField(allow_null=True)


class AlertEvent(Shape):
    at = serializers.DateTimeField()
    kind = serializers.CharField()
    text = serializers.CharField()
    by = serializers.CharField(source="by.username", allow_null=True)
    note = serializers.CharField()


class AlertDelivery(Shape):
    id = serializers.UUIDField(source="public_id")
    channel = serializers.CharField(source="channel.name")
    event = serializers.CharField()
    state = serializers.CharField(help_text="waiting, sent or failed")
    tries = serializers.IntegerField()
    tried = serializers.DateTimeField(allow_null=True)
    error = serializers.CharField()


class WholeAlert(Alert):
    timeline = AlertEvent(many=True, source="events")
    deliveries = AlertDelivery(many=True, source="messages")


class Channel(Shape):
    id = serializers.UUIDField(source="public_id")
    name = serializers.CharField()
    kind = serializers.CharField()
    least_severity = serializers.CharField()
    host = serializers.CharField(source="origin")
    recipient = serializers.CharField(source="recipient.username", allow_null=True)
    waiting = serializers.IntegerField(help_text="Messages that are still to be sent")
    tried = serializers.DateTimeField(allow_null=True, help_text="With a message or a test")
    error = serializers.CharField(help_text="Why that try failed, if it did")


class SavedChannel(Channel):
    secret = serializers.CharField(
        allow_null=True, help_text="A webhook's new signing secret. It is not shown again."
    )


class ChannelTest(Shape):
    sent = serializers.BooleanField()
    error = serializers.CharField()


class Runbook(Shape):
    pattern = serializers.CharField(source="row.pattern")
    title = serializers.CharField()
    text = serializers.CharField()
    edited = serializers.BooleanField()
    first_step = serializers.CharField(source="row.first_step")
    channel = serializers.CharField(source="editable.channel")
    revision = serializers.CharField()
