from celery import shared_task

from monitoring.schedules import checking, pushing, reviewing
from monitoring.schedules.requests import CHECK, PUSH
from projects.job_execution import run_job


@shared_task(name=CHECK.name)
def check_endpoint(job_id: int) -> None:
    run_job(job_id, checking.check_endpoint)


@shared_task(name=PUSH.name)
def score_pushed(job_id: int) -> None:
    run_job(job_id, pushing.score_pushed)


@shared_task(name=reviewing.REVIEW_SCHEDULES.name)
def review_schedules(job_id: int) -> None:
    run_job(job_id, reviewing.review_schedules)
