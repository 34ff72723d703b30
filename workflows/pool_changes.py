"""Pausing, resuming and cancelling a pool, and changing its overlap.

Each is a job that can be run again, and takes its turn behind the one that builds the pool.
"""

from collections.abc import Iterator
from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Greatest
from rest_framework import serializers

from judging import leases
from pooling import pools
from pooling.batches import announce_due
from pooling.models import Item, ItemStatus, Pool, PoolItem, PoolState
from projects import audit, jobs
from projects.access import Member, Permission
from projects.database import BATCH_SIZE, batches, update_rows
from projects.errors import Conflict
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Job, Project
from projects.rubrics import current_rubric, require_open
from qrelsmith.wording import count_of
from workflows.inputs import MOST_JUDGMENTS, OverlapInput
from workflows.pool_choice import PoolChoice
from workflows.pool_filling import stop_picking
from workflows.pool_items import PAIR, with_asks

CANCEL_POOL = JobKind("workflows.cancel_pool", "Cancel a pool", Permission.POOL)
PAUSE_POOL = JobKind("workflows.pause_pool", "Pause a pool", Permission.POOL)
RESUME_POOL = JobKind("workflows.resume_pool", "Resume a pool", Permission.POOL)
CHANGE_OVERLAP = JobKind("workflows.change_overlap", "Change the overlap", Permission.POOL)
KINDS = (CANCEL_POOL, PAUSE_POOL, RESUME_POOL, CHANGE_OVERLAP)

OVERLAP = ("judgments_per_item", "overlap_share", "overlap_of", "overlap_judgments")
_ENTRY_COLUMNS = {"entry": pl.Int64, "topic": pl.String, "doc": pl.String}


class NewOverlapInput(OverlapInput):
    """With no default, so that an empty or misspelt request lowers nothing."""

    judgments_per_item = serializers.IntegerField(min_value=1, max_value=MOST_JUDGMENTS)


def request_change(kind: JobKind, by: Member, pool: Pool, **overlap: Any) -> Job:
    (require_cancellable if kind == CANCEL_POOL else require_adjustable)(pool)
    arguments = {"number": pool.number, **overlap}
    return jobs.request(kind, by, subject=f"pool {pool.number}", arguments=arguments)


def require_cancellable(pool: Pool) -> None:
    if pool.by_hand:
        why = f"Pool {pool.number} holds what owners have reopened or added."
        raise Conflict(f"{why} Take those corrections back, and their earlier grades hold again.")


def require_adjustable(pool: Pool) -> None:
    if pool.state == PoolState.CANCELLED:
        raise Conflict(f"Pool {pool.number} is cancelled. Plan a new one: judgments carry over.")
    if pool.has_failed:
        raise Conflict(f"Pool {pool.number} was not built whole. Cancel it, and plan it again.")
    require_open(current_rubric(pool.project).rubric)


def cancel_pool(job: RunningJob) -> None:
    pool = pools.find_pool(job.project, job.arguments["number"])
    with transaction.atomic():
        Pool.objects.filter(pk=pool.pk).update(state=PoolState.CANCELLED)
        if pool.goes_on or pool.picked:
            stop_picking(pool, "It was cancelled.")
    dropped = 0
    for entries in _entries(job, pool):
        with transaction.atomic():
            items = _items_of(entries)
            live = [item for item in items if item.status != ItemStatus.DROPPED]
            _retarget(job.project, items)
        dropped += sum(item.status == ItemStatus.DROPPED for item in live)
    with job.finishing() as result:
        audit.record(job.project, job.user, "pool cancelled", pool=pool.number, dropped=dropped)
        result["dropped"] = dropped
        result["summary"] = (
            f"Pool {pool.number} is cancelled, and {count_of(dropped, 'unjudged item')} dropped."
        )


def pause_pool(job: RunningJob) -> None:
    _set_state(job, PoolState.PAUSED, "paused")


def resume_pool(job: RunningJob) -> None:
    _set_state(job, PoolState.OPEN, "resumed")


def change_overlap(job: RunningJob) -> None:
    pool = _adjustable(job)
    overlap = overlap_in(job.arguments)
    rows = pool.entries.values_list("pk", "item__topic__key", "item__doc")
    pairs = pl.DataFrame(list(rows), schema=_ENTRY_COLUMNS, orient="row")
    asks = dict(with_new_asks(pool, pairs, overlap).select("entry", "asks").iter_rows())
    for entries in _entries(job, pool):
        with transaction.atomic():
            update_rows([PoolItem(pk=pk, asks=asks[pk]) for pk in entries if pk in asks], ["asks"])
            items = _items_of(entries)
            before = _made_or_asked(items)
            _retarget(job.project, items)
            if pool.batch:
                spent = F("spent") + _made_or_asked(items) - before
                Pool.objects.filter(pk=pool.pk).update(spent=Greatest(spent, 0))
    with job.finishing() as result:
        choice = pool.choice | overlap | _seed_of(pool) | _raised_budget(pool)
        Pool.objects.filter(pk=pool.pk).update(choice=choice)
        detail = audit.changes(overlap_in(pool.choice), overlap_in(pool.choice | overlap))
        audit.record(job.project, job.user, "overlap changed", pool=pool.number, **detail)
        total = count_of(sum(asks.values()), "judgment")
        result["summary"] = f"Pool {pool.number} now asks for {total} in all."


def _made_or_asked(items: list[Item]) -> int:
    """A vote that was given stays spent, though nothing asks for it any more."""
    return sum(max(item.asked, item.votes) for item in items)


def _raised_budget(pool: Pool) -> dict[str, Any]:
    """An owner who asks for more than the budget has been told that it rises."""
    pool.refresh_from_db(fields=["spent"])
    budget = pool.choice.get("budget")
    return {"budget": pool.spent, "hours": None} if budget and pool.spent > budget else {}


def overlap_in(choice: dict[str, Any]) -> dict[str, Any]:
    """What is not stated takes its default."""
    return {name: choice.get(name, getattr(PoolChoice, name)) for name in OVERLAP}


def with_new_asks(pool: Pool, items: pl.DataFrame, overlap: dict[str, Any]) -> pl.DataFrame:
    """All of the pool's items, with what it would ask of each under this overlap.

    The pool's seed draws the share, so a larger one holds the smaller.
    """
    return with_asks(items.sort(PAIR), PoolChoice(**overlap, **_seed_of(pool)))


def _seed_of(pool: Pool) -> dict[str, Any]:
    """Items picked by hand came without a draw."""
    return {"seed": pool.choice.get("seed", pool.number)}


def _adjustable(job: RunningJob) -> Pool:
    pool = pools.find_pool(job.project, job.arguments["number"])
    require_adjustable(pool)
    return pool


def _set_state(job: RunningJob, state: PoolState, done: str) -> None:
    pool = _adjustable(job)
    Pool.objects.filter(pk=pool.pk).update(state=state)
    for entries in _entries(job, pool):
        item_ids = list(PoolItem.objects.filter(pk__in=entries).values_list("item", flat=True))
        with transaction.atomic():
            _hold_back(job.project, item_ids)
    with job.finishing() as result:
        audit.record(job.project, job.user, f"pool {done}", pool=pool.number)
        announce_due(job.project)
        result["summary"] = f"Pool {pool.number} is {done}."


def _entries(job: RunningJob, pool: Pool) -> Iterator[list[int]]:
    entries = list(pool.entries.values_list("pk", flat=True))
    for done, batch in enumerate(batches(entries), 1):
        yield batch
        job.report_progress(done * BATCH_SIZE / len(entries))


def _items_of(entries: list[int]) -> list[Item]:
    return list(Item.objects.select_for_update().filter(entries__in=entries))


def _retarget(project: Project, items: list[Item]) -> None:
    pools.follow_pools(items)
    leases.revoke_excess(items)
    update_rows(items, ["asked", "extra", "leases", "status", "changed"])
    _hold_back(project, [item.pk for item in items])


def _hold_back(project: Project, item_ids: list[int]) -> None:
    """What only paused pools ask for is not dealt, and is taken from those who hold it."""
    pools.set_ceilings(item_ids)
    beyond = leases.held(project).filter(item__ceiling__lt=F("item__votes") + F("item__leases"))
    leases.expire(project, beyond)
