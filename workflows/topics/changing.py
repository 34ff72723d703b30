"""Editing a topic: its text, its segments and its id."""

from typing import Any

from django.db import transaction

from projects import topic_writing, topics
from projects.access import Member
from projects.consequences import Consequences
from projects.free_ids import Ids
from projects.models import Topic
from qrelsmith.wording import count_of
from workflows.topics import renaming, uses


def consequences_of_editing(by: Member, topic: Topic, **sent: Any) -> Consequences:
    """No change to tell of, unless it is renamed, or reworded after it was judged."""
    changes = topic_writing.changes_to(topic, **sent)
    parts = [_of_rewording(topic, [name for name in topics.WORDING if name in changes])]
    if "id" in changes:
        parts.append(renaming.consequences_of_renaming(by, topic, changes["id"]))
    return Consequences.of(
        (each for part in parts for each in part.changes),
        (each for part in parts for each in part.stays),
    )


@transaction.atomic
def edit_topic(by: Member, key: str, **sent: Any) -> Topic:
    """`sent` is any of the editable fields, and the `revision` that they were edited from."""
    Ids.lock(by.project)
    # Its row too, since the answer to a question adds to the guidance.
    topic = Topic.objects.select_for_update().get(pk=topics.find_topic(by.project, key).pk)
    changes = topic_writing.changes_to(topic, **sent)
    topic_writing.apply_changes(by, topic, changes)
    if "id" in changes:
        renaming.rename(by, topic, changes["id"])
    return topics.as_listed(topic)


def _of_rewording(topic: Topic, reworded: list[str]) -> Consequences:
    # Labels on a topic with no query were made elsewhere, for the one that it now gets.
    judgments = uses.judgments_in(topic) if reworded and topic.query else 0
    if not judgments:
        return Consequences([], [])
    return Consequences.of(
        [
            f"Assessors and later releases get the new {' and '.join(reworded)}.",
            f"The topic has {count_of(judgments, 'judgment')} made under the present wording. "
            "If the need itself has changed, reopen the topic to have it judged again.",
        ],
        [
            "Its judgments and rulings go on counting.",
            "The present wording, on the audit trail and in the manifests made so far.",
        ],
    )
