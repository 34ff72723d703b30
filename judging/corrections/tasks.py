from celery import shared_task

from judging.corrections import reopening, taking_back
from projects.job_execution import run_job


@shared_task(name=reopening.REOPEN_TOPIC.name)
def reopen_topic(job_id: int) -> None:
    run_job(job_id, reopening.reopen_topic)


@shared_task(name=taking_back.TAKE_BACK.name)
def take_back_reopening(job_id: int) -> None:
    run_job(job_id, taking_back.take_back_topic)
