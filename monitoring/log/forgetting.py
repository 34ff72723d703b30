"""How queries leave the log: by age, with their user, with their import, or all at once."""

import time
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet

from monitoring import clock
from monitoring.alerts.history import forget_examples
from monitoring.drift.forgetting import forget_queries
from monitoring.log import logs
from monitoring.log.counting import COUNTS_KEPT, FINE_COUNTS_KEPT
from monitoring.log.importing import IMPORT_LOG
from monitoring.models.log import EarlyRating, LogCount, LoggedQuery, LogSource, QueryLog
from monitoring.watching import is_simulated
from projects import audit, jobs
from projects.access import Member, Permission
from projects.bulk_turns import in_bulk
from projects.consequences import Consequences
from projects.database import batches
from projects.job_endings import discard_upload
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import JobState, Lane, Project
from projects.topic_turns import beside_judging
from qrelsmith.wording import count_of

FORGET = JobKind("monitoring.forget_queries", "Tidy the query log", Permission.MONITOR, Lane.WATCH)
OUTDATED = "monitoring.log_outdated"
IN_BACKUPS = "Backups that were made before, which still hold them."

_ROWS_AT_ONCE, _TURN_SECONDS = 1000, 20
_FILES_WAIT = timedelta(days=1)
_ERASED = {
    "erased": True, "query": "", "segment_lines": "", "error": False, "rating": 0,
    **dict.fromkeys(("user_hash", "session_hash", "features", "embedding", "latency_ms", "rated")),
}  # fmt: skip


def forget(job: RunningJob) -> None:
    """What one turn leaves, the next tick takes."""
    log, until = logs.log_of(job.project), time.monotonic() + _TURN_SECONDS
    if log.pk:
        _discard_files(job.project)
        for _ in _forget_rows(job.project, log):
            if time.monotonic() > until:
                break
    with job.finishing():
        pass


def consequences_of_erasing(by: Member, user: str) -> Consequences:
    count, log = _queries_by(by.project, user).count(), logs.log_of(by.project)
    is_rekeyed = log.salt and not logs.has_its_key(log)
    since = clock.now() - timedelta(days=log.keep_days)
    return Consequences.of(
        [
            f"The log loses {count_of(count, 'query', 'queries')} of this user."
            if count
            else "The log has no query of this user. The id must be spelled as it was sent."
        ],
        [
            (is_rekeyed or (log.key_changed and log.key_changed > since))
            and "Queries from before the installation's secret key was changed, which cannot be "
            "found by user. Clear the log to be rid of them.",
            "The counts, and topics that were made from the queries.",
            count and IN_BACKUPS,
        ],
    )


def erase_user(by: Member, user: str) -> int:
    erased = 0
    for found in batches(_queries_by(by.project, user).values_list("pk", flat=True)):
        with beside_judging():
            erased += LoggedQuery.objects.filter(pk__in=found).update(**_ERASED)
    with beside_judging():
        if erased:
            _forget_copies(by.project)
        audit.record(by.project, by.user, "logged queries erased", queries=erased)
    return erased


def consequences_of_clearing(by: Member) -> Consequences:
    count = logs.queries_of(by.project).count()
    return Consequences.of(
        [
            f"The log loses {count_of(count, 'query', 'queries')}, and all its counts.",
            "Objectives on latency, availability and satisfaction start again from nothing.",
        ],
        ["Topics that were made from the queries.", IN_BACKUPS],
    )


@beside_judging()
def clear(by: Member) -> None:
    withdraw(by.project, LogSource.objects.filter(project=by.project))
    QueryLog.objects.filter(project=by.project).update(
        embedding_length=None, closed_before=None, key_changed=None
    )
    EarlyRating.objects.filter(project=by.project).delete()
    audit.record(by.project, by.user, "query log cleared")


def withdraw(project: Project, sources: QuerySet[LogSource]) -> None:
    """Out of sight at once. A job then deletes the rows."""
    sources.update(published=False)
    _forget_copies(project)
    jobs.announce(project, OUTDATED)


def _queries_by(project: Project, user: str) -> QuerySet[LoggedQuery]:
    hashed = logs.hasher_of(logs.log_of(project))(user.strip(), logs.USER)
    return LoggedQuery.objects.filter(project=project, user_hash=hashed)


def _forget_copies(project: Project) -> None:
    forget_examples(project)
    forget_queries(project)


def _discard_files(project: Project) -> None:
    """Those that wait for an answer or a retry, or that a crash has left, hold users' ids."""
    given_up = Q(state=JobState.FAILED, heartbeat__lt=clock.now() - _FILES_WAIT)
    ended = project.jobs.filter(given_up | Q(state=JobState.DONE), kind=IMPORT_LOG.name)
    for job in ended.exclude(upload=None).select_related("upload"):
        if job.upload and ended.filter(pk=job.pk).update(retryable=False, question=None):
            discard_upload(job.upload)


def _forget_rows(project: Project, log: QueryLog) -> Iterator[None]:
    """Pauses after each batch."""
    for source in logs.hidden_sources(project).exclude(job__in=jobs.pending(project)):
        yield from _delete(source.queries.all())
        yield from _delete(source.counts.all())
        with beside_judging():
            source.delete()
        _free_segments(project)
    if is_simulated(project):
        return
    now = clock.now()
    cutoff = now - timedelta(days=log.keep_days)
    old = LoggedQuery.objects.filter(project=project, at__lt=cutoff)
    if old.exists():
        with beside_judging():
            QueryLog.objects.filter(pk=log.pk).update(closed_before=logs.oldest_accepted(log))
        yield from _delete(old)
    forget_examples(project, logged_before=cutoff)
    yield from _delete(EarlyRating.objects.filter(project=project, at__lt=cutoff))
    counts = LogCount.objects.filter(project=project, segment__in=["", *log.segments])
    fine_since, since = ((now - kept).timestamp() for kept in (FINE_COUNTS_KEPT, COUNTS_KEPT))
    yield from _delete(counts.filter(grain=logs.FIVE_MINUTES, start__lt=fine_since))
    if (coarse := counts.filter(grain__in=logs.GRAINS[1:], start__lt=since - logs.DAY)).exists():
        yield from _delete(coarse)
        _free_segments(project)


def _delete(rows: QuerySet[Any]) -> Iterator[None]:
    while found := list(rows.values_list("pk", flat=True)[:_ROWS_AT_ONCE]):
        with in_bulk():
            rows.model.objects.filter(pk__in=found).delete()
        yield


@beside_judging()
def _free_segments(project: Project) -> None:
    log = logs.log_of(project)
    counts = LogCount.objects.filter(project=project, segment__in=log.segments, grain=logs.DAY)
    log.segments = sorted(counts.values_list("segment", flat=True).distinct())
    log.save(update_fields=["segments"])
