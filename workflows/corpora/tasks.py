from celery import shared_task

from judging import stale
from projects.corpora import fetching
from projects.job_execution import run_job
from workflows.corpora import deciding


@shared_task(name=fetching.UPDATE_TEXTS.name)
def update_texts(job_id: int) -> None:
    run_job(job_id, fetching.update_texts)


@shared_task(name=stale.DECIDE.name)
def decide_stale(job_id: int) -> None:
    run_job(job_id, deciding.decide)


@shared_task(name=stale.LISTED.kind.name)
def list_stale(job_id: int) -> None:
    run_job(job_id, stale.LISTED.keep)
