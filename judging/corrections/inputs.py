from rest_framework import serializers

from judging.corrections.adding import MOST_AT_ONCE
from judging.corrections.reopening import WAYS
from judging.inputs import GradeInput
from projects.web.api import Shape
from projects.web.fields import Prose

_PRIVATE = "Only owners can read it. It reaches no judge and no release."


class TopicOrPairInput(Shape):
    topic = serializers.CharField(max_length=255)
    doc = serializers.CharField(max_length=255, required=False, help_text="Left out: all of them.")


class PairInput(TopicOrPairInput):
    doc = serializers.CharField(max_length=255)


class CorrectionFilter(TopicOrPairInput):
    topic = serializers.CharField(max_length=255, required=False)


class WayInput(Shape):
    way = serializers.ChoiceField(
        [(way.value, way.label) for way in WAYS],
        default=WAYS[0].value,
        help_text="Ask assessors again, blind, or send it to an adjudicator.",
    )
    reason = Prose(required=True, allow_blank=False, help_text=_PRIVATE)


class ReopeningInput(WayInput, TopicOrPairInput):
    pass


class DirectGradeInput(GradeInput):
    reason = Prose(required=True, allow_blank=False, help_text=_PRIVATE)


class CorrectionInput(DirectGradeInput, PairInput):
    pass


class UndoInput(Shape):
    ruling = serializers.UUIDField(
        default=None,
        allow_null=True,
        help_text="The id of the ruling to undo. If another stands by now, the answer is 409.",
    )


class AddingOptions(Shape):
    grade = serializers.IntegerField(
        default=None,
        allow_null=True,
        help_text="Left out, they are queued and judged blind. With it, they are ruled, not blind.",
    )
    reason = Prose(default="", label="Reason (optional)", help_text=_PRIVATE)
    wait_for_text = serializers.BooleanField(
        default=False,
        label="These ids are right, and their text comes later",
        help_text="Without this, an id that no uploaded document has is refused.",
    )


class PastedIdsInput(AddingOptions):
    docs = Prose(
        default="",
        max_length=30_000,
        label="Document ids",
        help_text=f"Up to {MOST_AT_ONCE}, one a line or with commas between them.",
    )


class AdditionInput(AddingOptions):
    topic = serializers.CharField(max_length=255)
    docs = serializers.ListField(
        child=serializers.CharField(max_length=255), min_length=1, max_length=MOST_AT_ONCE
    )


class CandidateSearch(Shape):
    topic = serializers.CharField(max_length=255)
    q = serializers.CharField(default="", allow_blank=True, help_text="Words, phrases or an id.")
