from typing import Any

from rest_framework import serializers

from monitoring.models.alerts import Channel, Runbook
from projects.mail.sending import one_line
from projects.web.api import Shape
from projects.web.fields import Prose


class _Name(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        self.run_validators(typed := super().to_internal_value(data))
        if not (name := one_line(typed)):
            self.fail("blank")
        return name


class AlertAnswer(Shape):
    note = Prose(
        label="Note (optional)",
        max_length=2000,
        help_text="It goes on the timeline, and into no message.",
    )


class AlertFilter(Shape):
    resolved = serializers.BooleanField(required=False, allow_null=True, default=None)


class AlertSettings(Shape):
    retention_days = serializers.IntegerField(
        min_value=1, max_value=3650, label="Days to keep resolved alerts"
    )


class ChannelChange(Shape):
    name = _Name(max_length=100, required=False)
    url = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=2000,
        label="Address",
        help_text="It is stored encrypted, and only its host is shown again.",
        style={"autocomplete": "off"},
    )
    recipient = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=150,
        help_text="For mail: the username of a member who has confirmed an address.",
    )
    least_severity = serializers.ChoiceField(
        Channel.Least.choices, required=False, label="It hears of"
    )


class NewChannel(ChannelChange):
    name = _Name(max_length=100)
    kind = serializers.ChoiceField(Channel.Kind.choices)


class RunbookChange(Shape):
    text = Prose(
        max_length=20_000,
        help_text="Markdown. [Words](page:slos) links to a page here. Blank is the default text.",
    )
    first_step = serializers.ChoiceField(
        Runbook.Step.choices,
        required=False,
        label="Automatic first step",
        help_text="It runs once for each alert with this pattern, and never in a drill.",
    )
    channel = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=100,
        label="Webhook to call",
        help_text="The name of a channel.",
    )
    revision = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=100,
        help_text="As it was read. With it, nothing that another has changed since is overwritten.",
    )
