"""Queueing the next batch of the pools whose last one has been judged, and stopping them."""

from django.db import transaction

from judging.leases import ITEMS_CHANGED
from pooling.batches import due_pools, pools_going_on
from pooling.models import Pool, PoolState
from pooling.pools import find_pool
from projects import audit, jobs
from projects.access import Member, Permission
from projects.consequences import Consequences
from projects.drafts import drafting
from projects.errors import Conflict, Refusal
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Job
from projects.rubrics import current_rubric, require_open
from qrelsmith.wording import count_of
from workflows.pool_filling import close_batch, draft_batch, fetch_text, fill, stop_picking
from workflows.pool_plan import Plan, plan_next_batch, plan_resumed

NEXT_BATCH = JobKind("workflows.next_batch", "Pick the next batch", Permission.POOL)
STOP_POOL = JobKind("workflows.stop_pool", "Stop a pool", Permission.POOL)


def request_next_batch(by: Member, pool: Pool) -> Job:
    """For a batch that nobody can finish. Asked for twice, it still comes once."""
    _require_going_on(pool)
    if pool.state == PoolState.PAUSED:
        raise Conflict(f"Pool {pool.number} is paused. Resume it first.")
    require_open(current_rubric(by.project).rubric)
    arguments = {"number": pool.number, "batch": pool.batch}
    return jobs.request(NEXT_BATCH, by, subject=f"pool {pool.number}", arguments=arguments)


def queue_next_batches(job: RunningJob) -> None:
    due = due_pools(job.project)
    if job.arguments:
        asked = pools_going_on(job.project).filter(state=PoolState.OPEN, **job.arguments)
        due += [pool for pool in asked if pool not in due]
    # A change of scale ends by having its items settled, which brings this job back.
    told = [] if current_rubric(job.project).rubric.closed else [_go_on(job, each) for each in due]
    with job.finishing() as result:
        result["summary"] = " ".join(told) or "No batch was due."


def consequences_of_stopping(pool: Pool) -> Consequences:
    _require_going_on(pool)
    return Consequences.of(
        [
            f"It picks no batch after batch {pool.batch}.",
            pool.left and f"Of its budget, {count_of(pool.left, 'judgment')} will not be spent.",
        ],
        ["Its items, judged or not. A new pool can go on from their grades."],
    )


def request_stop(by: Member, pool: Pool) -> Job:
    _require_going_on(pool)
    subject, arguments = f"pool {pool.number}", {"number": pool.number}
    return jobs.request(STOP_POOL, by, subject=subject, arguments=arguments)


def stop_pool(job: RunningJob) -> None:
    pool = find_pool(job.project, job.arguments["number"])
    with job.finishing() as result:
        if pool.goes_on:
            stop_picking(pool, "An owner stopped it.")
            audit.record(job.project, job.user, "pool stopped", pool=pool.number)
        result["summary"] = f"Pool {pool.number} picks no more batches."


def _require_going_on(pool: Pool) -> None:
    if not pool.goes_on:
        raise Conflict(f"Pool {pool.number} has no more batches to come.")


def _go_on(job: RunningJob, pool: Pool) -> str:
    try:
        plan = plan_resumed(pool) if pool.picked else _pick(job, pool)
    except Refusal as why:
        with transaction.atomic():
            job.require_still_mine()
            stop_picking(pool, str(why))
        return f"Pool {pool.number} picks no more batches. {why}"
    fill(job, pool, plan)
    with transaction.atomic():
        job.require_still_mine()
        close_batch(pool)
        # Settling also finds out if the batch asks for nothing, so that another is due.
        jobs.announce(job.project, ITEMS_CHANGED)
    return f"Batch {pool.batch} of pool {pool.number} has {count_of(plan.size, 'item')}."


def _pick(job: RunningJob, pool: Pool) -> Plan:
    plan = plan_next_batch(pool)
    fetched, notes = fetch_text(job, plan)
    job.notes += notes
    if fetched.count and plan.choice.chunks:
        plan = plan_next_batch(pool)
    with drafting() as drafts:
        batch = draft_batch(drafts, pool, plan)
        with transaction.atomic():
            job.require_still_mine()
            Pool.objects.filter(pk=pool.pk).update(**batch)
    return plan
