from celery import shared_task

from projects import documents, mistaken_files, topic_import, traits
from projects.job_execution import RunningJob, run_job


@shared_task(name=topic_import.IMPORT_TOPICS.name)
def import_topics(job_id: int) -> None:
    run_job(job_id, topic_import.import_topics)


@shared_task(name=traits.IMPORT_TRAITS.name)
def import_traits(job_id: int) -> None:
    run_job(job_id, traits.import_traits)


@shared_task(name=documents.IMPORT_DOCUMENTS.name)
def import_documents(job_id: int) -> None:
    run_job(job_id, _import_documents)


def _import_documents(job: RunningJob) -> None:
    mistaken_files.check(job, mistaken_files.DOCUMENTS)
    documents.import_documents(job)
