"""What pages and API accept about teams, deadlines and the limit on runs."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from rest_framework import serializers

from pooling.instants import AOE, in_zone
from projects.web.api import Shape
from projects.web.fields import TeamName

END_OF_DAY = "23:59:59"


class Instant(serializers.CharField):
    def __init__(self) -> None:
        super().__init__(
            required=False,
            allow_null=True,
            max_length=64,
            help_text="The last second that is on time, in ISO 8601: with an offset, or else "
            "with `zone`. Null removes it.",
        )


class Zone(serializers.CharField):
    def __init__(self) -> None:
        super().__init__(
            required=False,
            max_length=64,
            label="Time zone",
            help_text="`AoE`, `UTC`, a place such as `Europe/Paris` or an offset such as `+05:30`.",
        )


class RunLimit(serializers.IntegerField):
    def __init__(self) -> None:
        super().__init__(
            required=False,
            allow_null=True,
            min_value=1,
            max_value=100_000,
            label="Most runs a team",
            help_text="Someone in no team counts as a team. Late runs do not count.",
        )


class SubmissionRulesInput(Shape):
    deadline = Instant()
    zone = Zone()
    run_limit = RunLimit()


class NewTeamInput(Shape):
    name = TeamName(allow_blank=False)


class TeamInput(Shape):
    name = TeamName(required=False, allow_blank=False)
    extension = Instant()
    zone = Zone()


class TeamInvitationInput(Shape):
    team = TeamName(allow_blank=False, help_text="A new team, or one that is here.")


class InstantPageInput(Shape):
    day = serializers.DateField(required=False, allow_null=True, label="Last day")
    time = serializers.TimeField(required=False, allow_null=True)
    zone = Zone()


class RulesPageInput(InstantPageInput):
    run_limit = RunLimit()


def typed_instant(values: Mapping[str, Any]) -> str | None:
    """A page's day and time, as the API takes them."""
    return f"{values['day']}T{values.get('time') or END_OF_DAY}" if values.get("day") else None


def as_typed(instant: datetime | None, zone: str = AOE) -> dict[str, str]:
    if instant is None:
        return {"day": "", "time": END_OF_DAY, "zone": zone}
    local = in_zone(instant, zone)
    return {"day": f"{local:%Y-%m-%d}", "time": f"{local:%H:%M:%S}", "zone": zone}
