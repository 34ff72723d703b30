import re
from typing import Any

from rest_framework import serializers

from projects.inputs import SettingsInput
from projects.web.api import Shape
from projects.web.fields import Number
from qrelsmith.chunks import DEFAULT_SIZE, HIGHEST
from workflows.budget_inputs import BudgetInput, budget_problem

MOST_JUDGMENTS = 50
MOST_DEPTH = 1_000_000


def _names(**options: Any) -> serializers.ListField:
    name = serializers.CharField(max_length=255)
    return serializers.ListField(child=name, required=False, max_length=100_000, **options)


class ProjectInput(SettingsInput):
    slug = serializers.SlugField(
        default="",
        allow_blank=True,
        max_length=50,
        label="Short name (optional)",
        help_text="It is part of the project's addresses: letters, digits, - and _.",
    )
    scale = serializers.ChoiceField(
        [("graded", "Graded, from 0 to 3"), ("binary", "Binary: relevant or not")],
        default="graded",
        help_text="You can reword it, or give it grades of your own, under Set up.",
    )


class OverlapInput(Shape):
    judgments_per_item = serializers.IntegerField(
        default=1,
        min_value=1,
        max_value=MOST_JUDGMENTS,
        help_text="With two or more, agreement is measured and disputes are found.",
    )
    overlap_share = Number(
        required=False,
        min_value=0,
        max_value=1,
        error_messages={"max_value": "Write the share as a fraction, such as 0.5 for half."},
        label="Share that gets more judgments",
        help_text="From 0 to 1. With 0.1, a random tenth is enough to measure agreement.",
    )
    overlap_of = serializers.ChoiceField(
        [("items", "Items"), ("topics", "Whole topics")], default="items", label="A share of"
    )
    overlap_judgments = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=2,
        max_value=MOST_JUDGMENTS,
        label="Judgments for that share",
        help_text="By default one more than the rest.",
    )

    def validate(self, asked: dict[str, Any]) -> dict[str, Any]:
        if more := asked.get("overlap_judgments"):
            if not asked.get("overlap_share"):
                message = f"Say which share is to get {more} judgments."
                raise serializers.ValidationError({"overlap_share": message})
            if more <= asked["judgments_per_item"]:
                message = "The overlap must get more judgments than the other items."
                raise serializers.ValidationError({"overlap_judgments": message})
        return asked


class _DepthInput(Shape):
    # Apart, so that it is listed before the overlap's fields.
    depth = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=MOST_DEPTH,
        help_text="How many of each run's top results to take, for each topic. "
        "A budget is spent among them.",
    )


class PoolDefaultsInput(_DepthInput):
    contributors = _names()


class PoolInput(_DepthInput, OverlapInput, BudgetInput):
    runs = _names(
        allow_null=True,
        help_text="Run names. By default all that are neither late nor over the limit.",
    )
    teams = _names(allow_null=True, help_text="Take only these teams' runs.")
    max_runs_per_team = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=1_000_000,
        label="At most this many runs a team",
        help_text="Those that the team puts first; by default, those it submitted first.",
    )
    releases = _names(help_text="Earlier qrels, whose relevant pairs join the pool.")
    topics = _names(
        allow_null=True,
        allow_empty=False,
        label="Topic ids",
        help_text="All topics by default.",
    )
    topic_count = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=1_000_000,
        label="Draw this many of them",
        help_text="At random, with the seed.",
    )
    renew_stale = serializers.BooleanField(
        default=False,
        label="Ask again where the text has changed",
        help_text="Pairs whose judgments are stale are queued for a new round.",
    )
    rejudge = serializers.BooleanField(
        default=False,
        label="Judge again what already has a grade",
        help_text="Pairs that uploaded qrels grade, and settled items, are queued for a new round.",
    )
    chunks = serializers.BooleanField(
        default=False,
        label="Split documents into chunks",
        help_text="Each chunk is an item, and is shown inside its document.",
    )
    chunk_size = serializers.IntegerField(
        default=DEFAULT_SIZE,
        min_value=100,
        max_value=20_000,
        help_text="In characters. Longer paragraphs are split at sentences, and those under a "
        "quarter of it are merged.",
    )
    roll_up = serializers.ChoiceField(
        [
            (HIGHEST, "The highest of its chunks' grades"),
            ("second_highest", "The second highest"),
            ("median", "The lower median"),
        ],
        default=HIGHEST,
        label="A document's grade is",
    )
    seed = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=2**53,
        help_text="It decides every draw. By default a random one; it is recorded either way.",
    )

    def validate(self, asked: dict[str, Any]) -> dict[str, Any]:
        if not asked["chunks"] and (asked["chunk_size"], asked["roll_up"]) != (
            DEFAULT_SIZE,
            HIGHEST,
        ):
            message = "A chunk size or a roll-up applies only if documents are split into chunks."
            raise serializers.ValidationError({"chunks": message})
        if problem := budget_problem(asked):
            raise serializers.ValidationError(problem)
        return super().validate(asked)


class PoolPageInput(PoolInput):
    topics = serializers.CharField(  # type: ignore[assignment]
        required=False,
        label="Topic ids",
        help_text="With spaces or commas between them. Leave it empty for all topics.",
        style={"widget": "textarea"},
    )

    def validate_topics(self, typed: str) -> list[str] | None:
        return re.findall(r"[^\s,]+", typed) or None
