from celery import shared_task

from judging.agreement import hours, people, report
from projects.job_execution import run_job


@shared_task(name=report.MEASURE.name)
def measure_agreement(job_id: int) -> None:
    run_job(job_id, report.measure)


@shared_task(name=hours.WORK.kind.name)
def work_out_hours(job_id: int) -> None:
    run_job(job_id, hours.WORK.keep)


@shared_task(name=people.PACES.kind.name)
def work_out_paces(job_id: int) -> None:
    run_job(job_id, people.PACES.keep)
