"""Input fields that several forms share."""

import math
from typing import Any

from rest_framework import serializers


class Number(serializers.FloatField):
    """A finite number. NaN would slip past every minimum and maximum."""

    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if isinstance(data, bool) or not math.isfinite(value):
            self.fail("invalid")
        return value


class Switch(serializers.BooleanField):
    """A form that does not send it leaves it alone, where a checkbox would turn it off."""

    default_empty_html = serializers.empty


class Seed(serializers.IntegerField):
    def __init__(
        self, help_text: str = "By default a random one; it is recorded either way."
    ) -> None:
        super().__init__(
            required=False,
            allow_null=True,
            min_value=0,
            max_value=2**53,
            label="Seed (optional)",
            help_text=help_text,
        )


class TeamName(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"allow_blank": True, "max_length": 100, **options})

    def to_internal_value(self, data: Any) -> str:
        name = " ".join(super().to_internal_value(data).split())
        if not name.isprintable():
            raise serializers.ValidationError("A team's name cannot hold invisible characters.")
        return name


class Prose(serializers.CharField):
    """Optional text of several lines. Browsers send CRLF, and scripts LF."""

    def __init__(self, **options: Any) -> None:
        defaults = {"required": False, "allow_blank": True, "max_length": 10_000}
        super().__init__(**{**defaults, "style": {"widget": "textarea"}, **options})

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(data).replace("\r\n", "\n")


class UploadedFile(serializers.FileField):
    """An empty file is left to its job, which names it and holds up no other file."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_empty_file=True, **options)


class Password(serializers.CharField):
    def __init__(self, *, autocomplete: str = "new-password", **options: Any) -> None:
        style = {"widget": "password", "autocomplete": autocomplete}
        super().__init__(
            **{"trim_whitespace": False, "max_length": 1000, "style": style, **options}
        )
