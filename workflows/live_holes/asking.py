"""What queueing the holes would cost, and the job that asks for their pool."""

from dataclasses import asdict

from django.db import transaction

from monitoring.schedules.holes import request_holes
from pooling.models import ItemStatus, PoolState
from projects import jobs
from projects.access import Member, Permission
from projects.consequences import Consequences
from projects.errors import Conflict, Refusal
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Job, Project
from projects.rubrics import current_rubric, require_open
from qrelsmith.wording import count_of, some_of
from workflows.live_holes.picking import LIVE_HOLES, STRATEGY
from workflows.pool_choice import PoolChoice
from workflows.pool_chunks import about_usual_chunks, usual_chunking
from workflows.pool_jobs import BUILD_POOL
from workflows.pool_plan import SPENT, Plan, plan_pool
from workflows.pool_preview import preview_of

QUEUE_HOLES = JobKind("workflows.queue_live_holes", "Queue the live holes", Permission.POOL)
MOST_JUDGMENTS = 500


def plan_for(project: Project) -> Plan:
    """One such pool at a time, or a runbook could add to the work without end."""
    require_open(current_rubric(project).rubric)
    building = jobs.pending(project).filter(kind=BUILD_POOL.name, arguments__strategy=LIVE_HOLES)
    if building.exists():
        raise Conflict("A pool for the holes is being built.")
    pools = project.pools.filter(choice__strategy=LIVE_HOLES).exclude(state=PoolState.CANCELLED)
    if pool := pools.filter(entries__item__status=ItemStatus.OPEN).first():
        raise Conflict(f"Pool {pool.number} has holes to be judged. Finish or cancel it first.")
    choice = PoolChoice(strategy=LIVE_HOLES, budget=MOST_JUDGMENTS, **usual_chunking(project))
    return plan_pool(project, choice)


def consequences_of_queueing(project: Project) -> Consequences:
    plan = plan_for(project)
    preview = preview_of(project, plan)
    lacking = count_of(preview.documents_without_text, "document")
    return Consequences.of(
        [
            f"A new pool queues {count_of(plan.queued_pairs, 'hole')} in "
            f"{count_of(preview.topics, 'topic')}: {count_of(preview.judgments, 'judgment')}, or "
            f"about {count_of(max(1, round(preview.hours * 60)), 'minute')} of work.",
            plan.stop == SPENT
            and f"It stops at {MOST_JUDGMENTS} judgments, with stale topics and top ranks first.",
            preview.documents_without_text
            and f"The project lacks the text of {lacking} ({some_of(preview.lacking_text)}). "
            "Those wait until you upload it, or query the endpoint on its own page, which brings "
            "the text of what it finds.",
            about_usual_chunks(plan.choice),
            *preview.warnings,
        ],
        ["Every release. Make a new one when the pool is judged, and checks use its grades."],
    )


def queue_for(by: Member) -> Job:
    """What the job would decline is refused at once."""
    plan_for(by.project)
    with transaction.atomic():
        request_holes(by.project, by)
        return jobs.pending(by.project).filter(kind=QUEUE_HOLES.name).latest("pk")


def queue_holes(job: RunningJob) -> None:
    choice, summary = None, "A pool for the holes is being built."
    try:
        choice = plan_for(job.project).choice
    except Refusal as refusal:
        summary = f"Nothing was queued. {refusal}"
    with job.finishing() as result:
        if choice:
            title = f"{BUILD_POOL.title}: {STRATEGY.label}"
            building = jobs.queue(BUILD_POOL, job.project, title, arguments=asdict(choice))
            jobs.hand_over(job.row, building)
        result["summary"] = summary
