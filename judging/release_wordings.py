"""The wordings that a release has frozen in its manifest."""

import json
from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple

import polars as pl

from judging.models import Release
from judging.releases import qrels_of
from projects.access import Member
from qrelsmith.formats.qrels import format_qrels
from qrelsmith.wordings import repeated_for_wordings


class FrozenWordings(NamedTuple):
    """Both are by the wording's id."""

    topics: dict[str, str]
    queries: dict[str, str]


def wordings_in(release: Release, topics: Collection[str]) -> FrozenWordings:
    """Given the topics of its qrels. An id that has grades of its own is no wording."""
    graded, found = set(topics), FrozenWordings({}, {})
    for topic in _worded_topics(release, release.manifest.name):
        # Uploaded qrels may know the topic by an earlier id.
        ids = [each for each in (topic["id"], *topic["earlier_ids"]) if each in graded]
        for wording in topic["wordings"]:
            if ids and wording["id"] not in graded:
                found.topics[wording["id"]] = ids[0]
                found.queries[wording["id"]] = wording["query"]
    return found


def has_wordings(release: Release) -> bool:
    return bool(_worded_topics(release, release.manifest.name))


def qrels_for_wordings(member: Member, release: Release) -> bytes:
    """For tools that know no wordings: each topic's lines again under each of its wordings' ids."""
    qrels = qrels_of(release).cast({"topic": pl.String})
    wordings = wordings_in(release, qrels["topic"].unique().to_list())
    unsealed = qrels.filter(~pl.col("topic").is_in(list(member.sealed_topics)))
    return format_qrels(repeated_for_wordings(unsealed, wordings.topics))


@lru_cache(maxsize=256)
def _worded_topics(release: Release, file: str) -> list[dict[str, Any]]:
    """Every page of scores asks. `file` is unique, where a row's id may recur."""
    with release.manifest.open("rb") as stored:
        return [topic for topic in json.load(stored.file)["topics"] if topic.get("wordings")]
