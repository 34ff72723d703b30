"""What drift keeps of users' queries, and for how long."""

from datetime import datetime, timedelta

from monitoring import clock
from monitoring.drift.latest import standing_drift
from monitoring.models.drift import CachedEmbedding, DriftKind, OnlineDetector
from projects.models import Project
from projects.topic_turns import beside_judging

REPORTS_KEPT = timedelta(days=400)
EMBEDDINGS_KEPT = timedelta(days=45)
DETECTORS_KEPT = timedelta(days=8)


def forget_queries(project: Project) -> None:
    """After an erasure. Reports hold no query, and the rest is made again from the log."""
    CachedEmbedding.objects.filter(project=project).delete()
    OnlineDetector.objects.filter(project=project).delete()


def forget_old(project: Project, *, log_begins: datetime) -> None:
    now = clock.now()
    reports = project.drift_reports.filter(at__lt=now - REPORTS_KEPT)
    if reports.exists():
        standing = [report.pk for kind in DriftKind if (report := standing_drift(project, kind))]
        reports = reports.exclude(pk__in=standing)
    oldest = max(log_begins, now - EMBEDDINGS_KEPT)
    vectors = CachedEmbedding.objects.filter(project=project, asked__lt=oldest)
    detectors = OnlineDetector.objects.filter(project=project, calibrated__lt=now - DETECTORS_KEPT)
    for rows in (reports, vectors, detectors):
        if rows.exists():  # The usual tick takes no lock.
            with beside_judging():
                rows.delete()
