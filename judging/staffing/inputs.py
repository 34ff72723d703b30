"""What pages and API accept about allocations, due dates and names."""

from typing import Any

from rest_framework import serializers

from projects.web.api import Shape

_MOST_SEGMENTS = 1000


class Names(serializers.ListField):
    def __init__(self, *, longest: int = 2_000_000, **options: Any) -> None:
        child = serializers.CharField(allow_blank=True, max_length=longest)
        super().__init__(child=child, **options)


class _Topics(Shape):
    topics = Names(
        default=list, label="Topics, by id", help_text="On lines, or between spaces or commas."
    )
    segments = Names(
        default=list,
        longest=255,
        max_length=_MOST_SEGMENTS,
        label="Every topic of a segment",
        help_text="Such as language=de. Topics that come later, or are tagged later, count too.",
    )


class GivingInput(_Topics):
    people = Names(
        longest=150,
        allow_empty=False,
        label="To",
        error_messages={"required": "Choose at least one assessor."},
    )
    people_per_topic = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        label="People for each topic",
        help_text="The topics are then dealt round, in equal numbers. With none named, it deals "
        "all that are given to nobody.",
    )


class ShareInput(_Topics):
    only_own = serializers.BooleanField(
        default=False,
        label="Keep them to their own topics",
        help_text="Otherwise they go on to the topics that are given to nobody.",
    )


class HandOverInput(Shape):
    to = serializers.CharField(
        allow_null=True, max_length=150, help_text="An assessor, or null for nobody in particular."
    )


class DueInput(Shape):
    due = serializers.DateField(
        allow_null=True, label="Due", help_text="The last day for judging, in UTC. Null for none."
    )


class AssessorNameInput(Shape):
    name = serializers.CharField(max_length=255)
