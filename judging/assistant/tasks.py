from celery import shared_task

from judging.assistant import importing, labelling_job, labellings
from projects.job_execution import run_job


@shared_task(name=labellings.FETCH.name)
def fetch_for_model(job_id: int) -> None:
    run_job(job_id, labelling_job.fetch_texts)


@shared_task(name=labellings.LABEL.name)
def label_pairs(job_id: int) -> None:
    run_job(job_id, labelling_job.label_pairs)


@shared_task(name=importing.IMPORT.name)
def import_model_labels(job_id: int) -> None:
    run_job(job_id, importing.import_labels)
