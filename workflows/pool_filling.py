"""Queueing what was planned. A job that is run again queues the same pairs, and none twice."""

from collections.abc import Iterator
from typing import Any

from django.db.models import F

from pooling import pools
from pooling.chunking import Pin
from pooling.items import Key, ask_for_text
from pooling.models import Item, Pool, PoolItem
from pooling.samples import store_frame
from projects.corpora.attached import warning_about
from projects.corpora.fetching import Fetched, fetch
from projects.corpora.source import Unavailable
from projects.database import BATCH_SIZE, refresh_statistics
from projects.drafts import Drafts, remove_on_commit
from projects.errors import Refusal
from projects.job_execution import RunningJob
from projects.models import Topic, Unit
from projects.rubrics import current_rubric
from projects.topics import topic_ids
from qrelsmith.wording import some_of
from workflows.pool_plan import Plan


def fetch_text(job: RunningJob, plan: Plan) -> tuple[Fetched, list[str]]:
    """From the project's corpus, with what there is to say of it."""
    try:
        fetched = fetch(job, plan.items["doc"].unique())
    except Unavailable as fault:
        # The pool is made all the same. Its items wait, as for any text.
        return Fetched(), [] if warning_about(job.project) else [str(fault)]
    return fetched, fetched.notes


def draft_batch(drafts: Drafts, pool: Pool, plan: Plan) -> dict[str, Any]:
    """Store what a strategy picked, and return the changes to the pool's row that pay for it.

    Asked again, a strategy would pick other pairs, since some of these would be queued.
    """
    if plan.picked is None:
        return {}
    if plan.choice.chunks and plan.choice.budget and plan.items["unit_id"].has_nulls():
        lacking = plan.items.filter(plan.items["unit_id"].is_null())["doc"].unique().sort()
        raise Refusal(
            "Chunks cannot be counted against a budget until their documents have text. Upload "
            f"that of {some_of(lacking.to_list())}, and plan a pool again."
        )
    store_frame(drafts, pool.picked, plan.picked)
    if plan.sample is not None:
        store_frame(drafts, pool.sample, plan.sample)
    return {
        "picked": pool.picked.name,
        "sample": pool.sample.name or "",
        "batch": F("batch") + 1,
        "spent": F("spent") + plan.judgments,
        "stopped": plan.stop,
    }


def fill(job: RunningJob, pool: Pool, plan: Plan) -> None:
    topics, rubric, done = topic_ids(job.project), current_rubric(job.project).rubric, 0
    for batch in _batches_of(plan):
        asks, pins = {}, {}
        for row in batch:
            key = Key(topics[row["topic"]], row["doc"], row["round"])
            if plan.choice.chunks:
                key = key._replace(start=row["start"], end=row["end"])
                pins[key] = Pin(*(row[name] for name in Pin._fields))
            asks[key] = row["asks"]
        pools.add_to_pool(pool, rubric, asks, pins)
        done += len(batch)
        job.report_progress(done / plan.items.height)
    if done >= BATCH_SIZE:
        refresh_statistics(Item, PoolItem, Topic, Unit)


def close_batch(pool: Pool) -> None:
    """Call it in a transaction, once the pool is filled."""
    pool.refresh_from_db()
    if pool.picked:
        remove_on_commit(pool.picked)
        Pool.objects.filter(pk=pool.pk).update(picked="", goes_on=not pool.stopped)
    ask_for_text(pool.project)  # For earlier items that the corpus could not serve then.


def stop_picking(pool: Pool, why: str) -> None:
    """Call it in a transaction."""
    Pool.objects.filter(pk=pool.pk).update(goes_on=False, stopped=why)
    close_batch(pool)


def _batches_of(plan: Plan) -> Iterator[list[dict[str, Any]]]:
    """A document's chunks stay in one batch, so that a job that fails leaves all or none."""
    batch: list[dict[str, Any]] = []
    for row in plan.items.iter_rows(named=True):
        if len(batch) >= BATCH_SIZE and row.get("chunk_number", 1) == 1:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
