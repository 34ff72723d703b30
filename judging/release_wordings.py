"""The wordings that a release has frozen in its manifest."""

import json
from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from judging.models import Release
from judging.releases import qrels_of
from projects.access import Member
from qrelsmith.formats.qrels import format_qrels
from qrelsmith.wordings import repeated_for_wordings


class FrozenWording(NamedTuple):
    topic: str
    query: str


def wordings_in(release: Release, topics: Collection[str]) -> dict[str, FrozenWording]:
    """By id, given the topics of its qrels. An id that has grades of its own is no wording."""
    with release.manifest.open("rb") as stored:
        listed = json.load(stored.file)["topics"]
    graded, wordings = set(topics), {}
    for topic in listed:
        # Uploaded qrels may know the topic by an earlier id.
        ids = [each for each in (topic["id"], *topic.get("earlier_ids", ())) if each in graded]
        for wording in topic.get("wordings", ()) if ids else ():
            if wording["id"] not in graded:
                wordings[wording["id"]] = FrozenWording(ids[0], wording["query"])
    return wordings


def has_wordings(release: Release) -> bool:
    with release.manifest.open("rb") as stored:
        return any(topic.get("wordings") for topic in json.load(stored.file)["topics"])


def qrels_for_wordings(member: Member, release: Release) -> bytes:
    """For tools that know no wordings: each topic's lines again under each of its wordings' ids."""
    qrels = qrels_of(release).cast({"topic": pl.String})
    wordings = wordings_in(release, qrels["topic"].unique().to_list())
    unsealed = qrels.filter(~pl.col("topic").is_in(list(member.sealed_topics)))
    topic_of = {key: wording.topic for key, wording in wordings.items()}
    return format_qrels(repeated_for_wordings(unsealed, topic_of))
