from rest_framework import serializers

from pooling.run_names import MAX_NAME_LENGTH
from projects.hint_inputs import HintsInput
from projects.web.api import Shape
from projects.web.fields import Number, Prose, Switch, TeamName, UploadedFile
from qrelsmith.formats.latency import MAX_MILLISECONDS

MAX_COST = 10**12


class DetailsInput(Shape):
    latency_file = UploadedFile(
        required=False,
        label="Latency of each topic",
        help_text="CSV or TSV of topic and milliseconds, or JSON Lines.",
    )
    cost = Number(
        required=False,
        allow_null=True,
        min_value=0,
        max_value=MAX_COST,
        label="Cost per thousand queries",
        help_text="In the same currency for all runs.",
    )
    notes = Prose(
        label="How it was tuned", help_text="On which topics, and how many settings were tried."
    )


class RunName(serializers.CharField):
    def __init__(self) -> None:
        super().__init__(required=False, max_length=MAX_NAME_LENGTH)


class Priority(serializers.IntegerField):
    def __init__(self) -> None:
        help_text = "Its place among its team's runs, from 1. The others move to make room."
        super().__init__(required=False, min_value=1, max_value=10**6, help_text=help_text)


class ReplacementInput(DetailsInput, HintsInput):
    file = UploadedFile(label="New run file")


class RunInput(DetailsInput):
    name = RunName()
    priority = Priority()
    latency = serializers.DictField(
        child=Number(min_value=0, max_value=MAX_MILLISECONDS),
        required=False,
        allow_null=True,
        help_text="Milliseconds by topic id, in place of a file. Null removes them.",
    )
    team = TeamName(required=False, allow_null=True, help_text="Only an owner can change it.")
    shown_to_all = Switch(
        required=False, help_text="Even where teams are private. Only an owner can change it."
    )


class RunPageInput(DetailsInput):
    name = RunName()
    priority = Priority()
    team = TeamName(required=False)
    shown_to_all = Switch(required=False)


class RunsInput(DetailsInput, HintsInput):
    file = serializers.ListField(
        child=UploadedFile(),
        allow_empty=False,
        label="Run files",
        help_text="TREC (topic, Q0, document, rank, score, tag), MS MARCO's three columns, JSON "
        "or a PyTerrier table, plain or gzipped. A zip or tar may hold many runs.",
        style={"widget": "file"},
    )
    team = serializers.ListField(
        child=TeamName(),
        default=list,
        help_text="One for all the files, or one for each. By default the caller's team.",
    )
    name = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=MAX_NAME_LENGTH,
        label="Name (optional)",
        help_text="For a single file. By default the run's tag, or else the file's name.",
    )
