"""The job that puts disputes in the order that matters to the ranking of the runs."""

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from evaluation.scores import SCORE_RUNS
from evaluation.standing_grades import standing_grades
from judging import priorities
from judging.disputes import open_disputes
from judging.models.disputes import Ordering
from projects import audit, jobs
from projects.access import Member, Permission
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.kept_figures import end_of_pause, is_large
from projects.models import Lane, Project
from projects.rubrics import current_rubric
from qrelsmith.measures import Measure, parse_measure
from qrelsmith.stats.stakes import in_batches, stakes
from qrelsmith.stats.yardstick import Yardstick
from qrelsmith.wording import count_of

ORDER_DISPUTES = JobKind(
    "evaluation.order_disputes", "Order the disputes", Permission.RELEASE, Lane.FIGURES
)


def order_disputes(job: RunningJob) -> None:
    """In a large project it then pauses, or a deadline's many runs would keep it going."""
    project, began = job.project, timezone.now()
    ordering = Ordering.objects.filter(project=project)
    at_first, gives_way = priorities.ordering_of(project), _would_hold_up_scores(project)
    if at_first.is_paused or gives_way:
        with job.finishing() as result:
            # The first vote or ruling to decide an item after the pause then asks again.
            ordering.update(behind=F("items"))
            if gives_way:
                jobs.announce(project, priorities.ORDER_OUTDATED)
            result["summary"] = "The disputes keep their order for now."
        return
    batch_of = _batches(project)
    priorities.place(project, batch_of)
    with job.finishing() as result:
        if batch_of and is_large(project):
            # Not if the owner has chosen another measure meanwhile.
            ordering.filter(measure=at_first.measure).update(paused_until=end_of_pause(began))
        result["summary"] = f"{count_of(len(batch_of), 'dispute')} could move the runs apart."


def ordering_measure(project: Project) -> Measure:
    return parse_measure(priorities.ordering_of(project).measure)


@transaction.atomic
def order_by(by: Member, name: str) -> None:
    """Choose the measure. The disputes are ordered again even if it is the same."""
    project, measure = by.project, parse_measure(name)
    Yardstick.of(measure, current_rubric(project).rubric.scale)
    if measure != (earlier := ordering_measure(project)):
        Ordering.objects.update_or_create(project=project, defaults={"measure": measure.name})
        change = {"from": earlier.name, "to": measure.name}
        audit.record(project, by.user, "order of disputes changed", measure=change)
    Ordering.objects.filter(project=project).update(paused_until=None)
    jobs.announce(project, priorities.ORDER_OUTDATED)


def forget_scale(project: Project) -> None:
    """A measure's options, such as `rel=2`, were chosen for the old scale's grades."""
    default = Ordering._meta.get_field("measure").default
    Ordering.objects.filter(project=project, measure__contains="(").update(measure=default)


def _would_hold_up_scores(project: Project) -> bool:
    return jobs.pending(project).filter(kind=SCORE_RUNS.name).exists() and is_large(project)


def _batches(project: Project) -> dict[int, int]:
    if project.runs.count() < 2 or not open_disputes(project).exists():
        return {}
    standing = standing_grades(project, ordering_measure(project))
    if standing is None:
        return {}
    numbers = in_batches(stakes(standing.grades)).tolist()
    rows = zip(standing.disputes, numbers, strict=True)
    return {dispute: batch for disputes, batch in rows for dispute in disputes if batch}
