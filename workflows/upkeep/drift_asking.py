"""Asking for a sample to be judged again, and saying first what follows from it."""

from datetime import date

from django.db.models import Q, QuerySet
from django.http import Http404

from pooling.items import items_of_pairs
from pooling.models import Pool
from projects.access import Member
from projects.consequences import Consequences
from projects.members import has_second_assessor
from projects.models import Job, Project, Role
from projects.models.projects import new_seed
from projects.rubrics import current_rubric, require_open
from projects.topics import topic_ids
from qrelsmith.wording import count_of
from workflows.pool_choice import PoolChoice
from workflows.pool_chunks import about_usual_chunks, usual_chunking
from workflows.pool_jobs import request_pool_once
from workflows.pool_plan import Plan, plan_pool, refuse_if_quickly_known
from workflows.pool_preview import preview_of
from workflows.upkeep.drift_sample import LABEL_DRIFT


def drift_pools(project: Project) -> QuerySet[Pool]:
    """Newest first."""
    return project.pools.filter(choice__strategy=LABEL_DRIFT).order_by("-number")


def is_a_draw(job: Job) -> bool:
    """Whether the pool that it builds measures drift."""
    return bool(job.arguments.get("strategy") == LABEL_DRIFT)


def find_drift_pool(project: Project, number: int) -> Pool:
    if (pool := drift_pools(project).filter(number=number).first()) is None:
        raise Http404(f"There is no pool {number} that measures drift.")
    return pool


def usual_judgments(project: Project) -> int:
    """Two measure normal disagreement on the very same pairs."""
    return 2 if has_second_assessor(project) else 1


def choice_of_sample(
    project: Project,
    *,
    size: int,
    judged_before: date | None = None,
    judgments_per_item: int | None = None,
    seed: int | None = None,
) -> PoolChoice:
    rubric = current_rubric(project).rubric
    require_open(rubric)
    day = judged_before.isoformat() if judged_before else None
    return PoolChoice(
        strategy=LABEL_DRIFT,
        rejudge=True,
        judgments_per_item=judgments_per_item or usual_judgments(project),
        seed=new_seed() if seed is None else seed,
        options={"size": size, "judged_before": day, "scale": rubric.scale},
        **usual_chunking(project),
    )


def request_sample(by: Member, choice: PoolChoice) -> Job:
    refuse_if_quickly_known(by.project, choice)
    return request_pool_once(by, choice)


def consequences_of_sample(by: Member, choice: PoolChoice) -> Consequences:
    plan = plan_pool(by.project, choice)
    assert plan.sample is not None
    project, pairs = by.project, plan.sample.height
    preview, uploaded = preview_of(project, plan), plan.sample["uploaded"].count()
    firmer = _firmer_than_asked(project, plan)
    return Consequences.of(
        [
            f"Assessors are asked, blind, for {count_of(preview.judgments, 'judgment')} on "
            f"{count_of(pairs, 'pair')} in {count_of(preview.topics, 'topic')}: about "
            f"{preview.hours:,.1f} hours.",
            pairs < choice.options["size"] and "That is all that can be drawn.",
            about_usual_chunks(choice),
            choice.chunks and "Pairs that were judged otherwise are not drawn.",
            "The new grades replace the old ones in later releases. They are settled like any "
            "others, disputes included, and a final release waits for them.",
            firmer
            and f"That replaces {count_of(firmer, 'grade')} from a ruling, or from more "
            "votes than are asked for now.",
            uploaded and f"That replaces {count_of(uploaded, 'grade')} from uploaded qrels.",
            choice.judgments_per_item == 1
            and "With one judgment each, normal disagreement is known only where a pair had two "
            "votes before.",
            Role.ASSESSOR in by.roles
            and "You know that they are repeats, so have others judge them if you can.",
            *preview.warnings,
        ],
        [
            "Earlier votes, rulings and releases.",
            "Until a pair is settled again, provisional releases keep its old grade.",
            "If you cancel the pool, the pairs that have no new vote keep theirs for good.",
        ],
    )


def _firmer_than_asked(project: Project, plan: Plan) -> int:
    topics = topic_ids(project)
    last = {
        (topics[topic], doc, number - 1)
        for topic, doc, number in plan.items.select("topic", "doc", "round").iter_rows()
    }
    items = items_of_pairs(current_rubric(project).rubric, [each[:2] for each in last])
    is_firmer = Q(dispute__ruling__isnull=False) | Q(votes__gt=plan.choice.judgments_per_item)
    return len(last.intersection(items.filter(is_firmer).values_list("topic", "doc", "round")))
