from celery import shared_task

from projects import wording_import
from projects.job_execution import run_job


@shared_task(name=wording_import.IMPORT_WORDINGS.name)
def import_wordings(job_id: int) -> None:
    run_job(job_id, wording_import.import_wordings)
