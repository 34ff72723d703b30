"""Building a pool."""

from dataclasses import asdict

from django.db import transaction

from pooling import pools
from pooling.models import Pool, PoolState
from projects import audit, jobs
from projects.access import Member, Permission
from projects.drafts import drafting
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Job, Lane
from projects.rubrics import current_rubric, require_open
from qrelsmith.wording import count_of
from workflows.pool_by_library import require_guiding_measure
from workflows.pool_choice import PoolChoice, with_topics_drawn
from workflows.pool_filling import close_batch, draft_batch, fetch_text, fill
from workflows.pool_plan import Plan, contributors_to, plan_pool, plan_resumed
from workflows.pool_preview import NO_PURPOSE, preview_of
from workflows.pool_strategies import STRATEGIES

BUILD_POOL = JobKind("workflows.build_pool", "Build a pool", Permission.POOL)


def request_pool(by: Member, choice: PoolChoice) -> Job:
    require_open(current_rubric(by.project).rubric)
    require_guiding_measure(by.project, choice)
    # While uploads are still queued, the runs that the choice names may be among them.
    if not jobs.pending(by.project).filter(lane=Lane.CHANGES).exists():
        contributors_to(by.project, with_topics_drawn(by.project, choice))
    return jobs.request(BUILD_POOL, by, subject=_subject(choice), arguments=asdict(choice))


@transaction.atomic
def request_pool_once(by: Member, choice: PoolChoice) -> Job:
    """For a button, which may be pressed twice."""
    waiting = jobs.pending(by.project).filter(kind=BUILD_POOL.name, created_by=by.user)
    same = next((job for job in waiting if job.arguments == asdict(choice)), None)
    return same or request_pool(by, choice)


def build_pool(job: RunningJob) -> None:
    project, choice = job.project, PoolChoice(**job.arguments)
    begun = Pool.objects.filter(job=job.row).exclude(picked="").first()
    plan = plan_resumed(begun) if begun else plan_pool(project, choice)
    fetched, about_text = fetch_text(job, plan)
    if fetched.count and choice.chunks and not begun:
        plan = plan_pool(project, choice)
    preview = preview_of(project, plan, has_fetched=True)
    pool = begun or _start(job, plan)
    fill(job, pool, plan)
    # Every preview says it, and the jobs of all pools are listed together.
    notes = [each for each in preview.warnings if each != NO_PURPOSE or pool.number == 1]
    notes += about_text
    if fetched.count:
        notes.append(f"Fetched from the corpus {fetched.corpus}: {fetched.count:,}.")
    if plan.already_graded:
        notes.append(f"Not queued, as uploaded qrels grade them: {plan.already_graded:,}.")
    if preview.items_without_text:
        notes.append(f"Waiting for their document's text: {preview.items_without_text:,}.")
    size, new = (pool.entries.count(),) * 2 if begun else (plan.size, plan.new_items)
    with job.finishing() as result:
        Pool.objects.filter(pk=pool.pk).update(state=PoolState.OPEN)
        close_batch(pool)
        audit.record(project, job.user, "pool made", pool=pool.number, items=size)
        result.update(
            pool=str(pool.number),
            items=size,
            new_items=new,
            already_graded=plan.already_graded,
            fetched=fetched.count,
            without_text=preview.items_without_text,
            notes=notes,
            summary=f"Pool {pool.number} has {count_of(size, 'item')}, {new:,} of them new.",
        )


def _start(job: RunningJob, plan: Plan) -> Pool:
    with drafting() as drafts:
        batch = draft_batch(drafts, Pool(project=job.project), plan)
        with transaction.atomic():
            job.require_still_mine()
            pool = pools.start_pool(job.row, asdict(plan.choice), plan.runs)
            Pool.objects.filter(pk=pool.pk).update(**batch)
    return pool


def _subject(choice: PoolChoice) -> str:
    if choice.is_whole_depth:
        return f"depth {choice.depth}"
    budget = "" if choice.budget is None else f", {count_of(choice.budget, 'judgment')}"
    return STRATEGIES[choice.strategy].label + budget
