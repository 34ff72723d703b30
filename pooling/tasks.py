from celery import shared_task

from pooling import items, late_text, pools, run_import, runs
from projects.job_execution import run_job


@shared_task(name=runs.IMPORT_RUN.name)
def import_run(job_id: int) -> None:
    run_job(job_id, run_import.import_run)


@shared_task(name=runs.RECHECK_RUNS.name)
def recheck_runs(job_id: int) -> None:
    run_job(job_id, runs.recheck_runs)


@shared_task(name=items.ATTACH_TEXT.name)
def attach_text(job_id: int) -> None:
    run_job(job_id, late_text.attach_text)


@shared_task(name=items.FETCH_TEXT.name)
def fetch_text(job_id: int) -> None:
    run_job(job_id, late_text.fetch_text)


@shared_task(name=pools.COUNTS.kind.name)
def count_pools(job_id: int) -> None:
    run_job(job_id, pools.COUNTS.keep)
