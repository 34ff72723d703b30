"""Picking up what a crash or a full disk has left, with nobody having to ask."""

import math
import time
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from projects import drafts
from projects.database import project_in_hand
from projects.job_endings import discard_upload
from projects.job_queue import OVERDUE_AFTER
from projects.models import Job, JobState
from projects.outages import Outage

FILES_KEPT_FOR = timedelta(days=7)
_KEEPS_ITS_FILE = Q(retryable=True) | Q(question__isnull=False)

_next_time = 0.0


def recover_now_and_then() -> None:
    global _next_time
    if time.monotonic() >= _next_time:
        _next_time = math.inf  # A storage that hangs must not take up a second thread.
        try:
            recover()
        finally:
            _next_time = time.monotonic() + OVERDUE_AFTER.total_seconds()


def recover() -> None:
    drafts.clear_abandoned()
    failed = Job.objects.filter(state=JobState.FAILED, project__deleted=False)
    _end_overdue_retries()
    # Also where a crash came between the job's end and the discarding of its file.
    for job in failed.filter(~_KEEPS_ITS_FILE, upload__published=False).select_related("upload"):
        assert job.upload is not None
        project_in_hand.set(job.project_id)
        discard_upload(job.upload)
    # Nobody asked for these, so nobody is watching to retry them.
    passing = Q(error__startswith=Outage.NO_ROOM.value)
    passing |= Q(error__startswith=Outage.STORAGE_AWAY.value)
    stalled = failed.filter(passing, automatic=True, retryable=True)
    for job in stalled.all():
        project_in_hand.set(job.project_id)
        with transaction.atomic():
            stalled.filter(pk=job.pk).update(
                state=JobState.QUEUED, attempts=0, progress=0, error="", retryable=False
            )


def _end_overdue_retries() -> None:
    """A file that is kept for a retry or an answer may be confidential, and forgotten."""
    waiting = Job.objects.filter(_KEEPS_ITS_FILE, state=JobState.FAILED, upload__isnull=False)
    # A job's last beat is when it failed, to within seconds.
    overdue = waiting.alias(ended=Coalesce("heartbeat", "created")).filter(
        ended__lt=timezone.now() - FILES_KEPT_FOR
    )
    for job in overdue.all():
        project_in_hand.set(job.project_id)
        told = f"{job.error} Its file was discarded after {FILES_KEPT_FOR.days} days."
        with transaction.atomic():  # So that a retry comes wholly before this, or is refused.
            overdue.filter(pk=job.pk).update(retryable=False, question=None, error=told)
