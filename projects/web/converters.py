"""Ids in addresses."""

import re

from django.urls.converters import PathConverter


class KeyConverter(PathConverter):
    """An imported id may hold `..` between slashes, which a browser would follow upwards.

    Such a step gets a `~` in front, and so does one that already looks like the result.
    """

    def to_url(self, value: str) -> str:
        return re.sub(r"(?<![^/])(?=~*\.\.?(/|$))", "~", str(value))

    def to_python(self, value: str) -> str:
        return re.sub(r"(?<![^/])~(?=~*\.\.?(/|$))", "", value)
