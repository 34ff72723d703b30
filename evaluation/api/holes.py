"""What the comparison's answer says of the holes."""

from typing import Any

from rest_framework import serializers

from evaluation.comparison import HeadToHead
from evaluation.holes_report import MOST_LISTED, holes_shown
from projects.web.api import Shape


class OpenRange(Shape):
    holes = serializers.IntegerField(
        help_text="Results of either run, within the cut-off, that have no settled grade now."
    )
    of_baseline = serializers.IntegerField()
    of_run = serializers.IntegerField()
    queued = serializers.IntegerField(help_text="Holes that are being judged, or in dispute.")
    unreadable = serializers.IntegerField(help_text="Holes that lack their text or their query.")
    to_ask = serializers.IntegerField(help_text="The other holes.")
    lacking_text = serializers.ListField(
        child=serializers.CharField(), help_text=f"The first {MOST_LISTED:,} such documents' ids."
    )
    graded_since = serializers.IntegerField(
        help_text="Results whose settled grade the release does not have."
    )
    difference = serializers.FloatField(help_text="By the grades that are settled now.")
    range = serializers.ListField(
        child=serializers.FloatField(),
        min_length=2,
        max_length=2,
        help_text="A bound: no grades for the holes take the difference outside it.",
    )
    sign = serializers.IntegerField(
        allow_null=True,
        help_text="1, 0 or -1: on these topics the run is ahead, level or behind, whatever grades "
        "the holes get. Null while they decide that.",
    )
    significant = serializers.BooleanField(
        allow_null=True,
        help_text="What the test finds, whatever grades the holes get. Null if that is not known.",
    )
    can_move = serializers.BooleanField(help_text="Whether any hole can move the difference.")
    sentence = serializers.CharField()
    as_of = serializers.DateTimeField(
        allow_null=True, help_text="In a large project, when a job worked this out."
    )


class WithHoles(Shape):
    holes = OpenRange(allow_null=True, help_text="It follows the judging.")
    why_no_holes = serializers.CharField(help_text="Why `holes` is null, if it is.")


def holes_answer(found: HeadToHead) -> dict[str, Any]:
    told = holes_shown(found)
    if (report := told.report) is None:
        coming = "They are being worked out, since the project is large. Ask again."
        return {"holes": None, "why_no_holes": told.why_not or told.shown.error or coming}
    verdict = report.verdict
    sentence = f"{verdict.on_lead(found.run.run.name, found.baseline.run.name)} {verdict.on_test}"
    fields = vars(report) | vars(verdict) | {"sentence": sentence, "as_of": told.shown.as_of}
    return {"holes": OpenRange(fields).data, "why_no_holes": ""}
