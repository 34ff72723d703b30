from celery import shared_task

from projects.job_execution import run_job
from workflows.undoing import clearing, documents, imports


@shared_task(name=imports.UNDO.name)
def undo_import(job_id: int) -> None:
    run_job(job_id, imports.undo)


@shared_task(name=documents.DISCARD_TEXTS.name)
def discard_texts(job_id: int) -> None:
    run_job(job_id, documents.discard_texts)


@shared_task(name=clearing.CLEAR.name)
def clear_project(job_id: int) -> None:
    run_job(job_id, clearing.clear)
