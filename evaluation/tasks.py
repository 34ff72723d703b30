from celery import shared_task

from evaluation import dispute_order, holes_report, outlook, scores
from evaluation.estimates.figures import ESTIMATES
from evaluation.trust.reports import REPORTS
from projects.job_execution import run_job


@shared_task(name=scores.SCORE_RUNS.name)
def score_runs(job_id: int) -> None:
    run_job(job_id, scores.score_runs)


@shared_task(name=dispute_order.ORDER_DISPUTES.name)
def order_disputes(job_id: int) -> None:
    run_job(job_id, dispute_order.order_disputes)


@shared_task(name=REPORTS.kind.name)
def work_out_trust(job_id: int) -> None:
    run_job(job_id, REPORTS.keep)


@shared_task(name=outlook.OUTLOOK.kind.name)
def work_out_outlook(job_id: int) -> None:
    run_job(job_id, outlook.OUTLOOK.keep)


@shared_task(name=ESTIMATES.kind.name)
def estimate_scores(job_id: int) -> None:
    run_job(job_id, ESTIMATES.keep)


@shared_task(name=holes_report.HOLES.kind.name)
def weigh_holes(job_id: int) -> None:
    run_job(job_id, holes_report.HOLES.keep)
