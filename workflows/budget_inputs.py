"""The part of a pool's input that gives it a budget, and a strategy to spend it."""

from typing import Any

from rest_framework import serializers

from projects.web.api import Shape
from projects.web.fields import Number
from qrelsmith.errors import InputError
from qrelsmith.measures import parse_measure
from workflows.pool_choice import BY_DEPTH, DEFAULT_MEASURE, MOST_BUDGET
from workflows.pool_strategies import STRATEGIES


class BudgetInput(Shape):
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


def budget_problem(asked: dict[str, Any]) -> dict[str, str] | None:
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
