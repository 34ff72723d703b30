from celery import shared_task

from monitoring.drift import drills, watching
from projects.job_execution import run_job


@shared_task(name=watching.REVIEW_DRIFT.name)
def review_drift(job_id: int) -> None:
    run_job(job_id, watching.review_drift)


@shared_task(name=watching.CHECK_DRIFT.name)
def check_drift(job_id: int) -> None:
    run_job(job_id, watching.check_drift)


@shared_task(name=drills.DRILL.name)
def drift_drill(job_id: int) -> None:
    run_job(job_id, drills.run_drill)
