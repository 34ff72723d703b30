from datetime import timedelta
from typing import Any

from rest_framework import serializers

from monitoring import clock
from monitoring.spans import Span
from pooling.endpoints.inputs import Text
from pooling.instants import read_instant, zone_named
from projects.errors import Refusal
from projects.hint_inputs import HintsInput
from projects.web.api import Shape
from projects.web.fields import Switch, UploadedFile
from qrelsmith.formats.limits import MAX_GRADE

# Two machines' clocks differ a little.
_AHEAD = timedelta(minutes=5)


class ScheduleInput(Shape):
    name = Text("Name", "By default the endpoint's.", max_length=60)
    endpoint = Text("Endpoint", "Its id or its name. With none, the schedule takes pushed runs.")
    every = Span(
        least=timedelta(minutes=5),
        most=timedelta(days=30),
        required=False,
        label="Every",
        help_text="Such as 15m, 6h or 1d. By default an endpoint is queried every hour, and a "
        "pushed run is expected every day.",
    )
    release = Text("Release", "The name of one to pin. With none, the newest is used.")
    level = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_GRADE,
        label="Relevance level",
        help_text="The lowest grade that counts as relevant. By default 1.",
    )
    depth = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=1000,
        label="Results for each query",
        help_text="By default 100, and never fewer than twice k.",
    )
    retention = Span(
        least=timedelta(days=1),
        most=timedelta(days=3650),
        required=False,
        label="Keep checks for",
        help_text="By default 400d.",
    )
    counts_for_slos = Switch(
        required=False, label="Count for SLOs", help_text="By default only the first schedule does."
    )
    paused = Switch(required=False)

    def validate_name(self, name: str) -> str:
        if not (name := " ".join(name.split())).isprintable():
            raise serializers.ValidationError("A name cannot hold invisible characters.")
        return name

    def validate_retention(self, span: timedelta) -> timedelta:
        if span % timedelta(days=1):
            raise serializers.ValidationError("Give whole days, such as 90d.")
        return span


class BaselineInput(Shape):
    check = serializers.UUIDField(required=False, help_text="One of the schedule's recent checks.")
    run = Text("Run", "Or the name of one of the project's runs.")


class _Timed(Shape):
    at = Text("Time (optional)", "Such as 2030-01-31T14:05:00Z. By default now.", max_length=40)
    zone = Text("Time zone", "For a time without an offset, such as UTC.", max_length=60)

    def validate(self, asked: dict[str, Any]) -> dict[str, Any]:
        typed, zone = asked.pop("at", ""), asked.pop("zone", "")
        if typed:
            try:
                asked["at"], _ = read_instant(typed, zone_named(zone) if zone else None, field="at")
            except Refusal as refusal:
                raise serializers.ValidationError({"at": str(refusal)}) from None
            if asked["at"] > clock.now() + _AHEAD:
                raise serializers.ValidationError({"at": "That time has not come yet."})
        return dict(super().validate(asked))


class PushInput(_Timed, HintsInput):
    file = UploadedFile(label="Run file")
    failed = Text(
        "Topics that failed (optional)",
        "Their ids, with spaces between. They are left out; others that the run lacks score 0.",
        max_length=100_000,
    )


class NoteInput(_Timed):
    text = serializers.CharField(max_length=200, label="What was deployed")
