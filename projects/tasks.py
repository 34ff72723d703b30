from celery import shared_task

from projects import documents, topic_import, traits
from projects.job_execution import run_job


@shared_task(name=topic_import.IMPORT_TOPICS.name)
def import_topics(job_id: int) -> None:
    run_job(job_id, topic_import.import_topics)


@shared_task(name=traits.IMPORT_TRAITS.name)
def import_traits(job_id: int) -> None:
    run_job(job_id, traits.import_traits)


@shared_task(name=documents.IMPORT_DOCUMENTS.name)
def import_documents(job_id: int) -> None:
    run_job(job_id, documents.import_documents)
