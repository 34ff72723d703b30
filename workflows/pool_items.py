"""The items that a pool's pairs come to, and the votes that it asks for each."""

import numpy as np
import polars as pl
from django.db.models import F

from judging import stale
from judging.releases import base_grades, bases_of
from pooling.items import items_of_pairs
from pooling.models import KNOWN_ANSWER_ROUND, ItemStatus
from projects.exclusions import excluded_in
from projects.models import Project
from projects.rubrics import current_rubric
from projects.topics import topic_ids
from workflows.pool_choice import PoolChoice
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


def marked_again(project: Project, pairs: pl.DataFrame, choice: PoolChoice) -> pl.DataFrame:
    """With `again` for those that are to be judged even if they have a grade."""
    again = pl.lit(choice.rejudge) | (pl.col("again") if "again" in pairs.columns else False)
    if not choice.renew_stale:
        return pairs.with_columns(again=again)
    changed = stale_pairs(project).with_columns(stale=True)
    marked = pairs.join(changed, on=PAIR, how="left", maintain_order="left")
    return marked.with_columns(again=again | pl.col("stale").is_not_null()).drop("stale")


def stale_pairs(project: Project) -> pl.DataFrame:
    keys = {pk: key for key, pk in topic_ids(project).items()}
    rows = [(keys[topic], doc) for topic, doc in stale.selected(project, stale.Selection())]
    return pl.DataFrame(rows, dict.fromkeys(PAIR, pl.String), orient="row")


def items_for(project: Project, pairs: pl.DataFrame, choice: PoolChoice) -> pl.DataFrame:
    """Topic, doc, round and present target, sorted. A chunk also has its start, end and `Pin`.

    `pairs` must say which are to be judged `again`.
    """
    pairs = pairs.select(*PAIR, "again")
    queued = pairs.join(_state_of(project, pairs), on=PAIR, how="left").with_columns(
        pl.col("latest", "target").fill_null(0)
    )
    if not queued["again"].all():
        # An item that exists stays in the pool: its own grade will replace the uploaded one.
        graded = base_grades(bases_of(project)).select(*PAIR, graded=True)
        queued = queued.join(graded, on=PAIR, how="left")
        queued = queued.filter(
            pl.col("graded").is_null() | (pl.col("latest") > 0) | pl.col("again")
        )
    queued = queued.sort(PAIR)
    if choice.chunks:
        return chunks_of_pairs(project, queued, size=choice.chunk_size, rule=choice.roll_up)
    return _whole_documents(queued)


def with_asks(items: pl.DataFrame, choice: PoolChoice) -> pl.DataFrame:
    """They must be sorted. The chunks and rounds of a pair are drawn together."""
    pair = items.select(pl.struct(PAIR).rle_id()).to_series()
    asks = _draw_asks(items.filter(pair.is_first_distinct()), choice)
    return items.with_columns(asks=asks.gather(pair))


def judgments_added(items: pl.DataFrame) -> int:
    return int((items["asks"] - items["target"]).clip(0).sum())


def not_excluded(project: Project, pairs: pl.DataFrame) -> pl.DataFrame:
    excluded = excluded_in(project)
    single = pl.DataFrame(list(excluded.pairs), schema=dict.fromkeys(PAIR, pl.String), orient="row")
    return pairs.filter(~pl.col("topic").is_in(list(excluded.topics))).join(
        single, on=PAIR, how="anti", maintain_order="left"
    )


def _whole_documents(pairs: pl.DataFrame) -> pl.DataFrame:
    latest, last_whole, again = pl.col("latest"), pl.col("round"), pl.col("again")
    is_under_way = pl.col("status").ne_missing(ItemStatus.SETTLED.value) & (last_whole == latest)
    is_kept = last_whole.is_not_null() & (is_under_way | ~again)
    return pairs.select(
        *PAIR,
        round=pl.when(is_kept).then(last_whole).otherwise((latest + again.cast(pl.Int64)).clip(1)),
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


def _draw_asks(items: pl.DataFrame, choice: PoolChoice) -> pl.Series:
    """The votes asked for each item. The overlap is a seeded draw of items or of topics."""
    by_topic = choice.overlap_of == "topics"
    groups = items["topic"].rle_id().to_numpy() if by_topic else np.arange(items.height)
    count = int(groups[-1]) + 1 if len(groups) else 0
    drawn = np.random.default_rng(choice.seed).permutation(count)[: choice.overlap_among(count)]
    more = np.isin(groups, drawn)
    return pl.Series(np.where(more, choice.judgments_in_overlap, choice.judgments_per_item))
