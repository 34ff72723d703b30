"""Lengths of time as people write them: 15m, 6h, 30d."""

import re
from datetime import timedelta
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

_UNITS = {
    "w": timedelta(weeks=1),
    "d": timedelta(days=1),
    "h": timedelta(hours=1),
    "m": timedelta(minutes=1),
}
_SPAN = re.compile(r"([0-9]{1,6}) ?(w|weeks?|d|days?|h|hours?|m|mins?|minutes?)")


def written(span: timedelta) -> str:
    unit = next((unit for unit in "dh" if not span % _UNITS[unit]), "m")
    return f"{span // _UNITS[unit]}{unit}"


def in_words(span: timedelta) -> str:
    text = written(span)
    unit = {"d": "day", "h": "hour", "m": "minute"}[text[-1]]
    return f"{text[:-1]} {unit}{'s' * (text[:-1] != '1')}"


@extend_schema_field(str)
class Span(serializers.Field[timedelta, str, str, Any]):
    """A bare number is refused, and so is a capital M: either could mean several things."""

    def __init__(self, *, least: timedelta, most: timedelta, **options: Any) -> None:
        self.least, self.most = least, most
        super().__init__(**options)

    def to_internal_value(self, data: Any) -> timedelta:
        text = str(data).strip()
        if text.endswith("M") or not (found := _SPAN.fullmatch(text.lower())):
            raise serializers.ValidationError("Give a whole number and a unit: 15m, 6h or 30d.")
        span = int(found[1]) * _UNITS[found[2][0]]
        if not self.least <= span <= self.most:
            limits = f"It must be from {written(self.least)} to {written(self.most)}."
            raise serializers.ValidationError(limits)
        return span

    def to_representation(self, value: timedelta) -> str:
        return written(value)
