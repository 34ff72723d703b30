from celery import shared_task

from projects.job_execution import run_job
from workflows import pool_batches, pool_changes, pool_jobs, rubric_history, scale_change
from workflows.live_holes import asking as live_holes


@shared_task(name=pool_jobs.BUILD_POOL.name)
def build_pool(job_id: int) -> None:
    run_job(job_id, pool_jobs.build_pool)


@shared_task(name=live_holes.QUEUE_HOLES.name)
def queue_live_holes(job_id: int) -> None:
    run_job(job_id, live_holes.queue_holes)


@shared_task(name=pool_batches.NEXT_BATCH.name)
def next_batch(job_id: int) -> None:
    run_job(job_id, pool_batches.queue_next_batches)


@shared_task(name=pool_batches.STOP_POOL.name)
def stop_pool(job_id: int) -> None:
    run_job(job_id, pool_batches.stop_pool)


@shared_task(name=pool_changes.CANCEL_POOL.name)
def cancel_pool(job_id: int) -> None:
    run_job(job_id, pool_changes.cancel_pool)


@shared_task(name=pool_changes.PAUSE_POOL.name)
def pause_pool(job_id: int) -> None:
    run_job(job_id, pool_changes.pause_pool)


@shared_task(name=pool_changes.RESUME_POOL.name)
def resume_pool(job_id: int) -> None:
    run_job(job_id, pool_changes.resume_pool)


@shared_task(name=pool_changes.CHANGE_OVERLAP.name)
def change_overlap(job_id: int) -> None:
    run_job(job_id, pool_changes.change_overlap)


@shared_task(name=scale_change.CHANGE_SCALE.name)
def change_scale(job_id: int) -> None:
    run_job(job_id, scale_change.change_scale)


@shared_task(name=rubric_history.JUDGMENTS.kind.name)
def count_by_version(job_id: int) -> None:
    run_job(job_id, rubric_history.JUDGMENTS.keep)
