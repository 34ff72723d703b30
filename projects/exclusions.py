"""Reading which topics and documents are excluded. `judging.excluding` changes that."""

from typing import NamedTuple

from django.db.models import QuerySet

from projects.models import Exclusion, Project


class Excluded(NamedTuple):
    """Reasons, by the ids that files use."""

    topics: dict[str, str]
    pairs: dict[tuple[str, str], str]

    def reason_for(self, topic: str, doc: str = "") -> str | None:
        return self.topics.get(topic) or self.pairs.get((topic, doc))

    def manifest_entry(self) -> list[dict[str, str | None]]:
        whole = [(topic, None, reason) for topic, reason in self.topics.items()]
        single = [(topic, doc, reason) for (topic, doc), reason in self.pairs.items()]
        return [{"topic": topic, "doc": doc, "reason": why} for topic, doc, why in whole + single]


def exclusions_of(project: Project) -> QuerySet[Exclusion]:
    return Exclusion.objects.filter(topic__project=project).order_by("topic__key", "doc")


def excluded_in(project: Project) -> Excluded:
    rows = list(exclusions_of(project).values_list("topic__key", "doc", "reason"))
    return Excluded(
        {topic: reason for topic, doc, reason in rows if not doc},
        {(topic, doc): reason for topic, doc, reason in rows if doc},
    )
