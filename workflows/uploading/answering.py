"""Reading a kept file again, with what a person has said of it."""

from typing import Any

from django.db import transaction

from projects.access import Member
from projects.errors import Conflict, Refusal
from projects.models import Job, JobState
from workflows.job_control import retrying
from workflows.job_control.rights import has_a_say, require_a_say

_MOST_AT_ONCE = 1000


def question_of(by: Member, job: Job) -> dict[str, Any]:
    require_a_say(by, job)
    if job.open_question is None:
        raise Conflict("This job has no open question, so its file is no longer kept.")
    return job.open_question


def answer(by: Member, job: Job, hints: dict[str, Any]) -> Job:
    """The hints join those that the job had."""
    about = question_of(by, job)["about"]
    if not hints:
        raise Refusal(f"Send “{about}”, which the job asks about.", field=about)
    earlier = job.arguments.get("hints", {})
    hints = earlier | hints
    if "grades" in earlier:
        hints["grades"] = earlier["grades"] | hints["grades"]
    return retrying.retry(by, job, hints=hints)


@transaction.atomic
def answer_all(by: Member, jobs: list[Job], hints: dict[str, Any]) -> dict[Job, Job]:
    """In the order in which the files were sent."""
    return {job: answer(by, job, hints) for job in sorted(jobs, key=lambda job: job.pk)}


def start_over(by: Member, job: Job) -> Job:
    question_of(by, job)
    return retrying.retry(by, job, hints={})


def asking_the_same(by: Member, job: Job) -> list[Job]:
    """The sender's other files that this job's answer would fit, such as the rest of an archive."""
    assert job.question is not None
    asking = by.visible_jobs().filter(
        state=JobState.FAILED, kind=job.kind, created_by=job.created_by_id, question__isnull=False
    )
    others = asking.exclude(pk=job.pk).select_related("upload").order_by("pk")[:_MOST_AT_ONCE]
    return [each for each in others if has_a_say(by, each) and _fits(job.question, each.question)]


def _fits(asked: dict[str, Any], other: Any) -> bool:
    if asked["about"] == other["about"] == "topic_ids":
        return bool(other["guess"].items() <= asked["guess"].items())
    # Of two tables, only the first rows have to be alike.
    first, second = (each | {"rows": each.get("rows", [])[:1]} for each in (asked, other))
    return bool(first == second)
