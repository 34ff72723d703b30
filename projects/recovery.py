"""Picking up what a crash or a full disk has left, with nobody having to ask."""

import time

from django.db import transaction

from projects import drafts
from projects.database import project_in_hand
from projects.job_execution import OVERDUE_AFTER, discard_upload
from projects.models import Job, JobState
from projects.outages import Outage

_next_time = 0.0


def recover_now_and_then() -> None:
    global _next_time
    if time.monotonic() >= _next_time:
        _next_time = time.monotonic() + OVERDUE_AFTER.total_seconds()
        recover()


def recover() -> None:
    drafts.clear_abandoned()
    failed = Job.objects.filter(state=JobState.FAILED, project__deleted=False)
    # A crash came between the job's end and the discarding of its file.
    for job in failed.filter(retryable=False, upload__published=False).select_related("upload"):
        assert job.upload is not None
        project_in_hand.set(job.project_id)
        discard_upload(job.upload)
    # Nobody asked for these, so nobody is watching to retry them.
    stalled = failed.filter(automatic=True, retryable=True, error__startswith=Outage.NO_ROOM.value)
    for job in stalled.all():
        project_in_hand.set(job.project_id)
        with transaction.atomic():
            stalled.filter(pk=job.pk).update(
                state=JobState.QUEUED, attempts=0, progress=0, error="", retryable=False
            )
