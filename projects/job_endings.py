"""What a job leaves when it ends: its failure, its line in the log, and no needless upload."""

import logging
from typing import Any

from django.db.models import QuerySet

from projects.database import BATCH_SIZE
from projects.drafts import removing
from projects.models import Job, JobState, Unit, Upload
from projects.topic_turns import beside_judging

logger = logging.getLogger("qrelsmith.jobs")

CANCELLED = "It was cancelled."


def fail(
    failing: QuerySet[Job],
    message: str,
    *,
    retryable: bool = False,
    question: dict[str, Any] | None = None,
) -> None:
    """The file is kept for a retry where the fault is not its own, or an answer would end it."""
    for job in failing.select_related("upload"):
        keep = (retryable or question is not None) and not job.cancelled
        ended: dict[str, Any] = {"state": JobState.FAILED, "error": message}
        ended |= {"retryable": keep and retryable, "question": question if keep else None}
        if failing.filter(pk=job.pk).update(**ended) and job.upload is not None:
            (discard_staged if keep else discard_upload)(job.upload)


def log_ending(job: Job, outcome: str, *, duration_ms: float | None) -> None:
    facts = {
        "job_id": str(job.public_id),
        "kind": job.kind,
        "lane": job.lane,
        "attempt": job.attempts,
        "outcome": outcome,
        "duration_ms": duration_ms,
        "project_id": job.project_id,
        "account_id": job.created_by_id,
    }
    logger.info("job", extra={"facts": facts})


def discard_upload(upload: Upload) -> None:
    discard_staged(upload)
    with removing(upload.file), beside_judging():
        upload.delete()


def discard_staged(upload: Upload) -> None:
    while batch := list(upload.units.values_list("pk", flat=True)[:BATCH_SIZE]):
        # Not through the upload, which would fetch each row again, though another may clear it.
        Unit.objects.filter(pk__in=batch).only("pk").delete()
