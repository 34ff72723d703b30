from celery import shared_task

from monitoring.alerts import delivering, first_steps, retention
from monitoring.alerts.outbox import FOLLOW_UP_ALERTS
from projects.job_execution import RunningJob, run_job


@shared_task(name=FOLLOW_UP_ALERTS.name)
def follow_up_alerts(job_id: int) -> None:
    run_job(job_id, _follow_up)


def _follow_up(job: RunningJob) -> None:
    first_steps.take_first_steps(job.project)
    delivering.deliver(job.project)
    retention.delete_old_alerts(job.project)
    with job.finishing():
        pass
