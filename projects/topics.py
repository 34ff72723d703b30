"""Advising on and finding topics."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import Http404

from projects import audit, examples
from projects.access import Member
from projects.errors import Refusal
from projects.models import Project, Split, Topic
from qrelsmith.errors import quoted

WORDING = ("query", "description", "narrative")
ADVICE = ("guidance", "warning")
LONGEST_SEARCH = 1000


def find_topic(project: Project, key: str) -> Topic:
    topic = project.topics.filter(key=key).first()
    if topic is None:
        raise Http404(f"There is no topic {quoted(key)}.")
    return topic


@transaction.atomic
def advise(by: Member, key: str, **advice: str) -> Topic:
    """Set a topic's guidance, its warning, or both."""
    topic = find_topic(by.project, key)
    earlier = {name: getattr(topic, name) for name in advice}
    if earlier := {name: text for name, text in earlier.items() if text != advice[name]}:
        by.project.topics.filter(pk=topic.pk).update(**advice)
        audit.record(by.project, by.user, "topics reworded", earlier_wording={key: earlier})
        examples.withdraw_warned(by.project, by.user)
        topic.refresh_from_db()
    return topic


def search_topics(project: Project, words: str = "") -> QuerySet[Topic]:
    # SQLite's LIKE fails on very long text, and reads only as far as a NUL.
    if len(words) > LONGEST_SEARCH or "\0" in words:
        raise Refusal(f"Search for plain text of up to {LONGEST_SEARCH:,} characters.", field="q")
    topics = project.topics.order_by("pk")
    return topics.filter(Q(key=words) | Q(query__icontains=words)) if words else topics


def listed_topics(project: Project, asked: Mapping[str, Any]) -> "QuerySet[Topic] | list[Topic]":
    """Those that fit `q`, `split` and `segment`, where these are given."""
    topics = search_topics(project, asked.get("q", "").strip())
    if split := asked.get("split"):
        if split not in Split.values:
            raise Refusal("The split is dev or test.", field="split")
        topics = topics.filter(split=split)
    # In Python, because SQLite cannot look into a JSON list.
    segment = asked.get("segment")
    return [topic for topic in topics if segment in topic.segments] if segment else topics


def topic_ids(project: Project) -> dict[str, int]:
    """From a topic's id in files to its row, in the order of upload."""
    return dict(project.topics.order_by("pk").values_list("key", "pk"))
