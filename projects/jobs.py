"""Asking for background work. The job table is the source of truth; a wake-up only saves time."""

import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from projects.access import Member, Permission
from projects.drafts import drafting
from projects.models import Job, JobState, Lane, Project, Upload
from projects.prepared import prepared
from projects.topic_turns import beside_judging, hold_lane

WAKE_UPS = {lane: threading.Event() for lane in Lane}
FAILURES_SHOWN_FOR = timedelta(days=1)


@dataclass(frozen=True)
class JobKind:
    name: str
    title: str
    seen_with: Permission = Permission.MANAGE
    lane: Lane = Lane.CHANGES


def request(
    kind: JobKind,
    by: Member,
    *,
    subject: str = "",
    file: "File[Any] | None" = None,
    arguments: dict[str, Any] | None = None,
    along_with: Callable[[Job], object] | None = None,
) -> Job:
    """Queue work that a person asked for, with the file that it is to read.

    `along_with` is called in the job's transaction, which runs beside judging.
    """
    upload = None
    with drafting() as drafts:
        if file is not None:
            upload = Upload(project=by.project, filename=(file.name or "upload")[-255:])
            # Copying a large file must not hold the write lock.
            drafts.save(upload.file, "upload", file)
            subject = subject or upload.filename
        title = f"{kind.title}: {subject}" if subject else kind.title
        fields = {"upload": upload, "arguments": arguments or {}, "created_by": by.user}
        with beside_judging():
            if upload is not None:
                upload.save()
            job = queue(kind, by.project, title, **fields)
            if along_with is not None:
                along_with(job)
    return job


def request_import(kind: JobKind, by: Member, *, file: "File[Any]", **arguments: Any) -> Job:
    """For what an upload form gives: a file, perhaps `hints`, and the import's own options."""
    return request(kind, by, file=file, arguments=arguments)


def hand_over(finishing: Job, heir: Job, *, progress: float = 0) -> None:
    """The heir takes the job's id, so whoever follows that sees it end only with the whole work."""
    Job.objects.filter(pk=finishing.pk).update(public_id=uuid.uuid4())
    Job.objects.filter(pk=heir.pk).update(public_id=finishing.public_id, progress=progress)


def announce(project: Project, event: str) -> None:
    """Queue the jobs that follow an event or a job. Call it in the transaction of the change.

    A follower catches up on all that is outstanding, so one that still waits serves for many.
    """
    followers: tuple[JobKind, ...] = import_string(settings.JOB_TABLE).get(event, ())
    for kind in followers:
        # Or a job that waits could begin before the change that counts on it is committed.
        hold_lane(project.pk, kind.lane)
        if _queued(project.pk, kind.name):
            transaction.on_commit(WAKE_UPS[kind.lane].set)  # The burst is not over.
        else:
            queue(kind, project, kind.title, automatic=True)


def pending(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(state__in=[JobState.QUEUED, JobState.RUNNING])


def recent(member: Member, *kinds: JobKind) -> list[Job]:
    """What a page shows of its own jobs: the last few, and all since the oldest unfinished one.

    Failures stay for a while, or a refused file among many would never be seen.
    """
    shown = member.visible_jobs().filter(kind__in=[kind.name for kind in kinds])
    listed = shown.select_related("upload", "undoing").order_by("-pk")[:500]
    newest = [job for job in listed if not job.is_answered]
    unfinished = [place for place, job in enumerate(newest, 1) if job.is_pending]
    last, since = max([3, *unfinished]), timezone.now() - FAILURES_SHOWN_FOR
    failed = [
        job
        for job in newest[last:]
        if job.open_question or (job.state == JobState.FAILED and job.created > since)
    ]
    return newest[:last] + failed


@prepared
def _queued(project: int, kind: str) -> QuerySet[Job, int]:
    waiting = Job.objects.filter(project=project, state=JobState.QUEUED, kind=kind)
    return waiting.values_list("pk", flat=True)[:1]


def queue(kind: JobKind, project: Project, title: str, **fields: Any) -> Job:
    """Write the job's row, and wake its lane once that is committed."""
    transaction.on_commit(WAKE_UPS[kind.lane].set)
    return project.jobs.create(
        kind=kind.name, lane=kind.lane, title=title, permission=kind.seen_with, **fields
    )
