"""Filling a release's holes with one model's labels, when its owner asks for that."""

from typing import Any, NamedTuple

import polars as pl

from judging.assistant.labels import labels_of
from judging.models.assistant import Labeller
from judging.models.releases import FILLED
from judging.provenance import Contents
from judging.releases import labeller_called
from pooling.runs import ranking_if_kept, runs_of
from projects.errors import Conflict
from projects.exclusions import Excluded
from projects.models import Project
from projects.other_ids import wording_ids
from qrelsmith.selection.depth import depth_pool
from qrelsmith.wording import count_of
from qrelsmith.wordings import under_topics


class Filling(NamedTuple):
    labeller: Labeller
    depth: int
    tops: pl.DataFrame
    """The pairs that any run has within the depth, each with its label or with nulls."""


def filling_for(project: Project, name: str, depth: int) -> Filling:
    """Call it inside the release's snapshot."""
    labeller = labeller_called(project, name)
    rankings = (ranking_if_kept(run, depth=depth) for run in runs_of(project))
    tops = depth_pool((each for each in rankings if each is not None), depth=depth)
    tops = under_topics(tops.cast(pl.String), wording_ids(project)).unique()
    labels = labels_of(labeller, provenance=True)
    return Filling(labeller, depth, tops.join(labels, on=["topic", "doc"], how="left"))


def fill_holes(contents: Contents, filling: Filling, excluded: Excluded) -> dict[str, Any]:
    """Call it last, and put what it returns in the manifest.

    It adds no topic, so that the scores can be set beside those from people's grades alone.
    """
    labeller, topics = filling.labeller, list({topic for topic, _ in contents.lines})
    holes = 0
    for row in filling.tops.filter(pl.col("topic").is_in(topics)).iter_rows(named=True):
        pair = row["topic"], row["doc"]
        # People have begun on a document with some graded chunks, though it has no line yet.
        if pair in contents.lines or pair in contents.chunks or excluded.reason_for(*pair):
            continue
        holes += 1
        if row["grade"] is not None:
            contents.add(*pair, row["grade"], FILLED, **_account(labeller, row))
    filled = sum(line.basis == FILLED for line in contents.lines.values())
    if not filled:
        where = f"in the runs' top {filling.depth:,}"
        why = f"“{labeller.name}” has no label for the {count_of(holes, 'hole')} {where}"
        raise Conflict(f"Nothing can be filled: {why if holes else f'there is no hole {where}'}.")
    return {
        "labeller": labeller.name,
        "kind": labeller.kind,
        "model": labeller.model,
        "depth": filling.depth,
        "holes_left": holes - filled,
    }


def what_is_left(contents: Contents, filling: Filling, holes: int) -> list[str]:
    labelled = set(filling.tops.drop_nulls("grade")["topic"])
    topics = len(labelled - {topic for topic, _ in contents.lines})
    left = {
        f"Not filled, for lack of a label that holds: {count_of(holes, 'hole')}.": holes,
        f"Not filled, as no person's grade is released there: {count_of(topics, 'topic')}.": topics,
    }
    return [note for note, count in left.items() if count]


def _account(labeller: Labeller, label: dict[str, Any]) -> dict[str, Any]:
    return {
        "labeller": labeller.name,
        "model": label["model"],
        "prompt_sha256": label["prompt_sha256"],
        # Nobody knows which wording an imported label was made under.
        "rubric_version": label["prompt_sha256"] and label["rubric_version"],
        "content_sha256": label["digest"],
        "text_was_cut": label["cut"],
    }
