"""Working out what a pool would hold, before anything is created."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from django.db.models import F

from judging.releases import base_grades, bases_of, qrels_of
from pooling.items import items_of_pairs
from pooling.models import KNOWN_ANSWER_ROUND, ItemStatus, Run
from pooling.runs import ranking_if_kept
from projects.errors import Refusal
from projects.exclusions import excluded_in
from projects.models import Project
from projects.other_ids import under_present_ids, wording_ids
from projects.rubrics import current_rubric
from projects.topics import topic_ids
from qrelsmith.selection.depth import depth_pool
from qrelsmith.wordings import under_topics
from workflows.pool_choice import PoolChoice, find_contributors
from workflows.pool_chunks import chunks_of_pairs

PAIR = ["topic", "doc"]
_TOPIC_COLUMNS = {"topic": pl.String, "pk": pl.Int64}
_ITEM_COLUMNS = {
    "pk": pl.Int64,
    "doc": pl.String,
    "round": pl.Int64,
    "target": pl.Int64,
    "status": pl.String,
    "end": pl.Int64,
}


@dataclass(frozen=True, eq=False)
class Plan:
    runs: list[Run]
    pairs: int
    """All that the contributors bring, with or without a grade."""
    items: pl.DataFrame
    """What the pool asks for: topic, doc, round and asks, with the present target.

    A chunk also has its start, its end and its `Pin`.
    """
    choice: PoolChoice

    @property
    def queued_pairs(self) -> int:
        return self.items.select(PAIR).n_unique()

    @property
    def size(self) -> int:
        return self.items.height + self.already_graded

    @property
    def new_items(self) -> int:
        return self.items.filter(pl.col("target") == 0).height

    @property
    def already_graded(self) -> int:
        return self.pairs - self.queued_pairs


def plan_pool(project: Project, choice: PoolChoice) -> Plan:
    contributors = find_contributors(project, choice)
    rankings = (ranking_if_kept(run, depth=choice.depth) for run in contributors.runs)
    tops = depth_pool((each for each in rankings if each is not None), depth=choice.depth)
    earlier = (under_present_ids(project, qrels_of(each)) for each in contributors.releases)
    parts = [under_topics(tops, wording_ids(project))]
    parts += [each.filter(pl.col("grade") > 0)[PAIR] for each in earlier]
    pairs = pl.concat(parts).unique().filter(pl.col("topic").is_in(contributors.topics))
    pairs = _not_excluded(project, pairs)
    if pairs.is_empty():
        raise Refusal("The contributors have no documents for these topics.")
    queued = pairs.join(_state_of(project, pairs), on=PAIR, how="left").with_columns(
        pl.col("latest", "target").fill_null(0)
    )
    if not choice.rejudge:
        # An item that exists stays in the pool: its own grade will replace the uploaded one.
        graded = base_grades(bases_of(project)).select(*PAIR, graded=True)
        queued = queued.join(graded, on=PAIR, how="left")
        queued = queued.filter(pl.col("graded").is_null() | (pl.col("latest") > 0))
    queued = queued.sort(PAIR)
    if choice.chunks:
        items = chunks_of_pairs(
            project, queued, size=choice.chunk_size, rule=choice.roll_up, rejudge=choice.rejudge
        )
    else:
        items = _whole_documents(queued, choice.rejudge)
    # Drawn by pair, so that all the chunks of a document get as many votes.
    asks = queued.select(PAIR).with_columns(asks=draw_asks(queued, choice))
    items = items.join(asks, on=PAIR, maintain_order="left")
    return Plan(contributors.runs, pairs.height, items, choice)


def _not_excluded(project: Project, pairs: pl.DataFrame) -> pl.DataFrame:
    excluded = excluded_in(project)
    single = pl.DataFrame(list(excluded.pairs), schema=dict.fromkeys(PAIR, pl.String), orient="row")
    return pairs.filter(~pl.col("topic").is_in(list(excluded.topics))).join(
        single, on=PAIR, how="anti"
    )


def _whole_documents(pairs: pl.DataFrame, rejudge: bool) -> pl.DataFrame:
    latest, last_whole = pl.col("latest"), pl.col("round")
    is_under_way = pl.col("status").ne_missing(ItemStatus.SETTLED.value) & (last_whole == latest)
    is_kept = (is_under_way if rejudge else last_whole.is_not_null()).fill_null(value=False)
    return pairs.select(
        *PAIR,
        round=pl.when(is_kept).then(last_whole).otherwise((latest + int(rejudge)).clip(1)),
        target=pl.col("target") * is_kept,
    )


def _state_of(project: Project, pairs: pl.DataFrame) -> pl.DataFrame:
    """Each pair's `latest` round, with the round, target and status of its last whole item."""
    topics = pl.DataFrame(list(topic_ids(project).items()), schema=_TOPIC_COLUMNS, orient="row")
    listed = pairs.join(topics, on="topic").select("pk", "doc").sort("pk", "doc")
    items = items_of_pairs(current_rubric(project).rubric, listed.rows())
    live = items.exclude(status=ItemStatus.DROPPED).exclude(round=KNOWN_ANSWER_ROUND)
    rows = live.values_list("topic", "doc", "round", F("asked") + F("extra"), "status", "end")
    frame = pl.DataFrame(list(rows), schema=_ITEM_COLUMNS, orient="row")
    frame = frame.join(topics, on="pk").drop("pk")
    whole = frame.filter(pl.col("end") == 0).sort("round").unique(PAIR, keep="last")
    return frame.group_by(PAIR).agg(latest=pl.col("round").max()).join(whole, on=PAIR, how="left")


def draw_asks(items: pl.DataFrame, choice: PoolChoice) -> pl.Series:
    """The votes asked for each item. The overlap is a seeded draw of items or of topics."""
    by_topic = choice.overlap_of == "topics"
    groups = items["topic"].rle_id().to_numpy() if by_topic else np.arange(items.height)
    count = int(groups[-1]) + 1 if len(groups) else 0
    size = min(count, max(1, round(choice.overlap_share * count))) if choice.overlap_share else 0
    drawn = np.random.default_rng(choice.seed).permutation(count)[:size]
    more = np.isin(groups, drawn)
    return pl.Series(np.where(more, choice.judgments_in_overlap, choice.judgments_per_item))
