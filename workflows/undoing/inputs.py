"""What pages and API accept about a project's name, its address and its end."""

from rest_framework import serializers

from projects.web.api import Shape


class RenamingInput(Shape):
    name = serializers.CharField(max_length=200, label="Project name")


class AddressInput(Shape):
    slug = serializers.SlugField(
        max_length=50,
        label="Short name",
        help_text="It is part of the project's addresses: letters, digits, - and _.",
    )


class DeletionInput(Shape):
    name = serializers.CharField(
        label="Type the project's name to delete it", style={"autocomplete": "off"}
    )


class ReleaseWithdrawalInput(Shape):
    reason = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=500,
        label="Reason (optional)",
        help_text="Everyone who sees the release reads it.",
    )
