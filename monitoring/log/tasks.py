from celery import shared_task

from monitoring.log import forgetting, importing
from projects.job_execution import run_job


@shared_task(name=importing.IMPORT_LOG.name)
def import_log(job_id: int) -> None:
    run_job(job_id, importing.import_log)


@shared_task(name=forgetting.FORGET.name)
def forget_queries(job_id: int) -> None:
    run_job(job_id, forgetting.forget)
