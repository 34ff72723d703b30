"""What pages, API and command accept about an import."""

from collections.abc import Iterable

from rest_framework import serializers

from projects.errors import Refusal
from projects.web.api import Shape
from projects.web.fields import UploadedFile
from qrelsmith.errors import quoted


class ArchiveInput(Shape):
    file = UploadedFile(label="Project archive", help_text="The ZIP file that its owner exported.")
    slug = serializers.CharField(
        default="",
        allow_blank=True,
        label="Short name (optional)",
        help_text="It is part of the project's addresses. By default, the one that it had.",
    )
    same = serializers.ListField(
        child=serializers.CharField(max_length=301),
        default=list,
        help_text="Who has an account here: each `NAME_IN_ARCHIVE=ACCOUNT`, or `NAME` for both.",
    )


def same_people(said: Iterable[str]) -> dict[str, str]:
    same: dict[str, str] = {}
    for pair in said:
        name, equals, account = (part.strip() for part in pair.partition("="))
        account = account if equals else name
        if same.setdefault(name, account) != account:
            raise Refusal(f"{quoted(name)} is given two accounts.", field="same")
    return same
