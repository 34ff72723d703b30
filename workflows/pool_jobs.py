"""Building a pool."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from pooling import pools
from pooling.chunking import Pin
from pooling.items import Key, ask_for_text
from pooling.models import Item, Pool, PoolItem, PoolState
from projects import audit, jobs
from projects.access import Member, Permission
from projects.corpora.attached import warning_about
from projects.corpora.fetching import Fetched, fetch
from projects.corpora.source import Unavailable
from projects.database import BATCH_SIZE, refresh_statistics
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Job, Lane, Topic, Unit
from projects.rubrics import current_rubric, require_open
from projects.topics import topic_ids
from qrelsmith.wording import count_of
from workflows.pool_choice import PoolChoice, find_contributors
from workflows.pool_plan import Plan, plan_pool
from workflows.pool_preview import preview_of

BUILD_POOL = JobKind("workflows.build_pool", "Build a pool", Permission.POOL)


def request_pool(by: Member, choice: PoolChoice) -> Job:
    require_open(current_rubric(by.project).rubric)
    # While uploads are still queued, the runs that the choice names may be among them.
    if not jobs.pending(by.project).filter(lane=Lane.CHANGES).exists():
        find_contributors(by.project, choice)
    return jobs.request(BUILD_POOL, by, subject=f"depth {choice.depth}", arguments=asdict(choice))


def build_pool(job: RunningJob) -> None:
    project = job.project
    plan = plan_pool(project, PoolChoice(**job.arguments))
    try:
        fetched = fetch(job, plan.items["doc"].unique())
        about_text = fetched.notes
    except Unavailable as fault:
        # The pool is made all the same. Its items wait, as for any text.
        fetched, about_text = Fetched(), [] if warning_about(project) else [str(fault)]
    if fetched.count and plan.choice.chunks:
        plan = plan_pool(project, plan.choice)
    preview = preview_of(project, plan, has_fetched=True)
    pool = pools.start_pool(job.row, job.arguments, plan.runs)
    topics, rubric, done = topic_ids(project), current_rubric(project).rubric, 0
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
    notes = [*preview.warnings, *about_text]
    if fetched.count:
        notes.append(f"Fetched from the corpus {fetched.corpus}: {fetched.count:,}.")
    if plan.already_graded:
        notes.append(f"Not queued, as uploaded qrels grade them: {plan.already_graded:,}.")
    if preview.items_without_text:
        notes.append(f"Waiting for their document's text: {preview.items_without_text:,}.")
    with job.finishing() as result:
        Pool.objects.filter(pk=pool.pk).update(state=PoolState.OPEN)
        ask_for_text(project)  # For earlier items that the corpus could not serve then.
        audit.record(project, job.user, "pool made", pool=pool.number, items=plan.size)
        result.update(
            pool=str(pool.number),
            items=plan.size,
            new_items=plan.new_items,
            already_graded=plan.already_graded,
            fetched=fetched.count,
            without_text=preview.items_without_text,
            notes=notes,
            summary=f"Pool {pool.number} has {count_of(plan.size, 'item')}, "
            f"{plan.new_items:,} of them new.",
        )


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
