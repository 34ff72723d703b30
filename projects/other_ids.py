"""The ids that stand for a topic beside its own: its wordings', and those that it had before."""

from collections.abc import Iterable

import polars as pl

from projects.models import NamedTopics, Project, Split, Topic
from qrelsmith.errors import InputError, quoted
from qrelsmith.wording import count_of, some_of
from qrelsmith.wordings import under_topics


def wording_ids(project: Project) -> dict[str, str]:
    """From each wording's id to its topic's. Runs may use these."""
    return dict(project.wordings.order_by("pk").values_list("key", "topic__key"))


def other_ids(project: Project) -> dict[str, str]:
    """From each wording's id and each earlier id to its topic's."""
    return dict(project.earlier_ids.values_list("key", "topic__key")) | wording_ids(project)


def ids_of(topic: Topic) -> list[str]:
    """Every id under which a release may have it, its own first."""
    tables = (topic.earlier_ids, topic.wordings) if topic.pk else ()
    return [topic.key, *(key for table in tables for key in table.values_list("key", flat=True))]


def under_present_ids(project: Project, grades: pl.DataFrame) -> pl.DataFrame:
    """Grades follow their topic, whichever of its ids they were made under."""
    return under_topics(grades, other_ids(project))


def ids_outside_dev(project: Project) -> frozenset[str]:
    """Every id that a release may have grades under, unless it stands for a dev topic."""
    tables = (project.earlier_ids, project.wordings)
    splits = list(project.topics.values_list("key", "split"))
    splits += [row for table in tables for row in table.values_list("key", "topic__split")]
    strangers = NamedTopics.ids_in(project, graded=True).difference(key for key, _ in splits)
    return frozenset(strangers.union(key for key, split in splits if split != Split.DEV))


def refuse_other_ids(project: Project, keys: Iterable[str], *, file: str) -> None:
    """For a file that must call each topic by its own id."""
    others = other_ids(project)
    if key := next((key for key in keys if key in others), None):
        what = "a wording" if key in wording_ids(project) else "an earlier id"
        cause = f"{quoted(key)} is {what} of topic {quoted(others[key])}"
        raise InputError(f"{cause}; use the topic's own id, or leave it out", file=file)


def note_on_other_ids(project: Project, keys: Iterable[str]) -> str:
    """For uploaded qrels with these topics. Empty if there is nothing to say."""
    others = other_ids(project)
    if not (found := [f"{key} for {others[key]}" for key in keys if key in others]):
        return ""
    return (
        f"These qrels have {count_of(len(found), 'id')} of wordings or renamed topics "
        f"({some_of(found)}). In this release each is a topic of its own. Releases that extend "
        "it put their grades under the topic's own id; of two for one document, the last holds."
    )
