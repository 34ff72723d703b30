import re
from typing import Any

from rest_framework import serializers

from pooling.coverage import DEFAULT_DEPTH
from projects.inputs import SettingsInput
from projects.web.api import Shape
from projects.web.fields import Number
from qrelsmith.chunks import DEFAULT_SIZE, HIGHEST
from qrelsmith.errors import InputError
from qrelsmith.measures import parse_measure
from workflows.pool_choice import BY_DEPTH, DEFAULT_MEASURE, MOST_BUDGET
from workflows.pool_strategies import STRATEGIES

MOST_JUDGMENTS = 50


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
        default=DEFAULT_DEPTH,
        min_value=1,
        max_value=1_000_000,
        help_text="How many of each run's top results to take, for each topic. "
        "A budget is spent among them.",
    )


class _BudgetInput(Shape):
    budget = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=MOST_BUDGET,
        label="At most this many judgments",
        help_text="Each vote of an overlap counts.",
    )
    hours = Number(
        required=False,
        allow_null=True,
        min_value=0,
        max_value=100_000,
        label="Or this many hours",
        help_text="Of all assessors together.",
    )
    strategy = serializers.ChoiceField(
        [(name, each.label) for name, each in STRATEGIES.items() if each.offered],
        default=BY_DEPTH,
        help_text="Depth is the default because it treats all runs alike, and leaves qrels that "
        "later systems can reuse. An adaptive pool judges what separates today's runs, so it can "
        "treat future systems unfairly.",
    )
    measure = serializers.CharField(
        max_length=200,
        default=DEFAULT_MEASURE,
        help_text="What a random sample or an adaptive pool is to estimate.",
    )

    def validate_measure(self, name: str) -> str:
        try:
            return parse_measure(name).name
        except InputError as error:
            raise serializers.ValidationError(str(error)) from error


def _budget_problem(asked: dict[str, Any]) -> dict[str, str] | None:
    given = [name for name in ("budget", "hours") if asked.get(name) is not None]
    strategy = asked["strategy"]
    if not given:
        needs = "This strategy needs a budget, in judgments or in hours."
        return None if strategy == BY_DEPTH else {"budget": needs}
    if len(given) > 1:
        return {"hours": "Give the budget in judgments or in hours, and not in both."}
    if asked.get("releases"):
        return {"releases": "A budget is spent on the runs. Pool earlier qrels without one."}
    if asked["rejudge"]:
        return {"rejudge": "A budget is spent on what has no grade. Judge again without one."}
    is_by_topic = asked.get("overlap_share") and asked["overlap_of"] == "topics"
    if is_by_topic and strategy in ("sampled", "adaptive"):
        return {"overlap_of": "With this strategy, the share must be one of items."}
    if asked["chunks"] and strategy == "sampled":
        why = "its cost would depend on the documents that are drawn"
        return {"chunks": f"A random sample cannot be split into chunks: {why}."}
    return None


class PoolInput(_DepthInput, OverlapInput, _BudgetInput):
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
        if problem := _budget_problem(asked):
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
