from celery import shared_task

from pooling.endpoints import querying_job
from pooling.endpoints.queryings import QUERY
from projects.job_execution import run_job


@shared_task(name=QUERY.name)
def query_endpoint(job_id: int) -> None:
    run_job(job_id, querying_job.query_endpoint)
