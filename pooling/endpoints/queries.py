"""The queries that an endpoint is asked: each topic's, and each wording's."""

from typing import NamedTuple

from django.db.models import QuerySet

from projects.access import Member
from projects.errors import Refusal
from projects.exclusions import exclusions_of
from projects.models import Project, Split, Topic
from qrelsmith.errors import quoted


class Query(NamedTuple):
    id: str
    """What a run lists its results under."""
    values: dict[str, str]
    """By the name of a placeholder."""
    is_excluded: bool = False


def queries_of(project: Project) -> list[Query]:
    """Those of a sealed split too. Last come excluded topics, which earlier releases may hold."""
    queries, included = [], set(_topics(project).values_list("pk", flat=True))
    for topic in project.topics.order_by("pk").prefetch_related("wordings"):
        asked = [(topic.key, topic.query), *((w.key, w.query) for w in topic.wordings.all())]
        is_excluded = topic.pk not in included
        queries += [_query(topic, *each)._replace(is_excluded=is_excluded) for each in asked]
    return sorted(queries, key=lambda query: query.is_excluded)


def query_to_try(by: Member, *, topic: str = "", query: str = "") -> Query:
    """By default the first topic outside the test split. Typed words stand in for its query."""
    topics = _topics(by.project)
    if by.is_under_seal:  # Trying is tuning.
        topics = topics.filter(split=Split.DEV)
    if topic:
        found = topics.filter(key=topic).first()
    else:
        found = topics.exclude(split=Split.TEST).exclude(query="").first()
    if topic and found is None:
        where = "the dev split" if by.is_under_seal else "the project"
        raise Refusal(f"There is no topic {quoted(topic)} in {where}.", field="topic")
    if found is None and not query:
        raise Refusal("There is no topic to try it with. Type a query.", field="query")
    found = found or Topic(key="typed")
    return _query(found, found.key, query or found.query)


def _topics(project: Project) -> QuerySet[Topic]:
    excluded = exclusions_of(project).filter(doc="").values("topic")
    return project.topics.exclude(pk__in=excluded).order_by("pk")


def _query(topic: Topic, id: str, query: str) -> Query:
    values = {f"parameters.{name}": str(text) for name, text in topic.parameters.items()}
    values.update(
        query=query, topic=topic.key, description=topic.description, narrative=topic.narrative
    )
    return Query(id, values)
