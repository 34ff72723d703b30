from celery import shared_task

from monitoring.slos import review
from projects.job_execution import run_job


@shared_task(name=review.REVIEW_OBJECTIVES.name)
def review_objectives(job_id: int) -> None:
    run_job(job_id, review.review_objectives)
