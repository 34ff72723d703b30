"""A system's ranked lists, and keeping them once however many checks get the same."""

import hashlib
import json
import zlib
from collections.abc import Mapping

import polars as pl

from monitoring.models.schedules import Ranking
from projects.models import Project
from qrelsmith.wordings import answered

Lists = dict[str, list[str]]
"""By topic, the best document first. An empty list is an answer; a topic that failed has none."""


def lists_in(ranking: pl.DataFrame, depth: int) -> Lists:
    top = ranking.filter(pl.col("rank") <= depth).sort("topic", "rank")
    return dict(top.group_by("topic").agg("doc").rows())


def by_present_id(lists: Lists, other_ids: Mapping[str, str]) -> Lists:
    """One list for each topic: that of its own id, or else of an earlier id or a wording."""
    return {topic: lists[ids[0]] for topic, ids in answered(lists, other_ids).items()}


def as_frame(lists: Lists, depth: int) -> pl.DataFrame:
    rows = [(t, doc, n) for t, docs in lists.items() for n, doc in enumerate(docs[:depth], 1)]
    return pl.DataFrame(
        rows, {"topic": pl.String, "doc": pl.String, "rank": pl.Int32}, orient="row"
    )


def packed(project: Project, lists: Lists) -> Ranking:
    """Not yet saved."""
    text = json.dumps(lists, sort_keys=True, separators=(",", ":")).encode()
    digest = hashlib.sha256(text).hexdigest()
    return Ranking(project=project, digest=digest, packed=zlib.compress(text, 3))


def stored(ranking: Ranking) -> Ranking:
    """Call it in the transaction that points to it, or it could be cleared away as unused."""
    twins = Ranking.objects.filter(project=ranking.project_id, digest=ranking.digest)
    if twin := twins.defer("packed").first():
        return twin
    ranking.save()
    return ranking


def unpacked(ranking: Ranking) -> Lists:
    return dict(json.loads(zlib.decompress(ranking.packed)))
