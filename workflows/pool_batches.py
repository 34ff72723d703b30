"""Queueing the next batch of the pools whose last one has been judged."""

from django.db import transaction

from pooling.batches import due_pools
from pooling.models import Pool
from projects import audit
from projects.access import Permission
from projects.drafts import drafting
from projects.errors import Refusal
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.rubrics import current_rubric
from qrelsmith.wording import count_of
from workflows.pool_filling import close_batch, draft_batch, fetch_text, fill
from workflows.pool_plan import plan_next_batch, plan_resumed

NEXT_BATCH = JobKind("workflows.next_batch", "Pick the next batch", Permission.POOL)


def queue_next_batches(job: RunningJob) -> None:
    # A change of scale ends by having its items settled, which brings this job back.
    is_open = not current_rubric(job.project).rubric.closed
    told = [_go_on(job, pool) for pool in due_pools(job.project)] if is_open else []
    with job.finishing() as result:
        result["summary"] = " ".join(told) or "No batch was due."


def _go_on(job: RunningJob, pool: Pool) -> str:
    try:
        plan = plan_resumed(pool) if pool.picked else plan_next_batch(pool)
        fetched, notes = fetch_text(job, plan)
        if fetched.count and plan.choice.chunks and not pool.picked:
            plan = plan_next_batch(pool)
    except Refusal as why:
        return _stop(job, pool, str(why))
    job.notes += notes
    if not pool.picked:
        with drafting() as drafts:
            batch = draft_batch(drafts, pool, plan)
            with transaction.atomic():
                job.require_still_mine()
                Pool.objects.filter(pk=pool.pk).update(**batch)
    fill(job, pool, plan)
    with transaction.atomic():
        job.require_still_mine()
        close_batch(pool)
    return f"Batch {pool.batch} of pool {pool.number} has {count_of(plan.size, 'item')}."


@transaction.atomic
def _stop(job: RunningJob, pool: Pool, why: str) -> str:
    job.require_still_mine()
    Pool.objects.filter(pk=pool.pk).update(goes_on=False, stopped=why)
    close_batch(pool)
    audit.record(job.project, job.user, "pool stopped", pool=pool.number)
    return f"Pool {pool.number} has stopped. {why}"
