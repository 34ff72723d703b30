"""Asking for a pool from a button, which may be pressed twice."""

from dataclasses import asdict

from django.db import transaction

from projects import jobs
from projects.access import Member
from projects.models import Job
from workflows.pool_choice import PoolChoice
from workflows.pool_jobs import BUILD_POOL, request_pool


@transaction.atomic
def request_once(by: Member, choice: PoolChoice) -> Job:
    waiting = jobs.pending(by.project).filter(kind=BUILD_POOL.name, created_by=by.user)
    same = next((job for job in waiting if job.arguments == asdict(choice)), None)
    return same or request_pool(by, choice)
