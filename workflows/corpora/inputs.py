from typing import Any

from rest_framework import serializers

from judging.stale import Selection
from projects.hint_inputs import HintsInput
from projects.web.api import Shape
from workflows.corpora.deciding import Decision

MOST_PICKED = 1000
MOST_FIELDS = 200


class _Fields(serializers.ListField):
    def __init__(self, **options: Any) -> None:
        name = serializers.CharField(max_length=255, trim_whitespace=False)
        super().__init__(**{"child": name, "max_length": MOST_FIELDS, **options})


class CorpusChange(HintsInput):
    """Its files are read with the hints of an upload."""

    grades = assessor = control = topic_ids = None  # type: ignore[assignment]
    path = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=4096,
        label="Path on the server",
        help_text="A file of documents, or a folder of them.",
    )
    dataset = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=255,
        label="Or an ir_datasets id",
        help_text="Such as msmarco-passage. ir_datasets downloads what it lacks, on first use.",
    )
    all_projects = serializers.BooleanField(
        required=False,
        label="Every project may use it",
        help_text="Anyone with an account can start a project, and so could read it.",
    )
    projects = serializers.ListField(
        child=serializers.SlugField(max_length=50),
        required=False,
        max_length=MOST_PICKED,
        help_text="The slugs of those that may use it.",
    )

    def validate(self, asked: dict[str, Any]) -> dict[str, Any]:
        return asked  # A blank hint takes back an earlier one.


class CorpusInput(CorpusChange):
    name = serializers.SlugField(
        max_length=50, help_text="What owners see. Letters, digits, hyphens and underscores."
    )


class AttachInput(Shape):
    name = serializers.SlugField(max_length=50, label="Corpus")


class IgnoredFields(Shape):
    ignored = _Fields(help_text="The extra fields in which a change makes no judgment stale.")


class StaleFilter(Shape):
    kept = serializers.BooleanField(
        required=False, help_text="Those that have been kept, in place of those that have not."
    )
    topic = serializers.CharField(required=False, allow_blank=True, max_length=255)
    changed = _Fields(required=False, help_text="Those in which just these fields have changed.")


class StalePair(Shape):
    topic = serializers.CharField(max_length=255)
    doc = serializers.CharField(max_length=255)


class StaleDecision(StaleFilter):
    decision = serializers.ChoiceField([each.value for each in Decision])
    pairs = serializers.ListField(
        child=StalePair(),
        required=False,
        min_length=1,
        max_length=MOST_PICKED,
        help_text="By default, all that the other fields leave.",
    )


def decision_in(asked: dict[str, Any]) -> tuple[Decision, Selection]:
    decision = Decision(asked.pop("decision"))
    pairs = [[pair["topic"], pair["doc"]] for pair in asked.pop("pairs", [])]
    return decision, Selection(**{"kept": decision == Decision.UNKEEP, **asked}, pairs=pairs)
