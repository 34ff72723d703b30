"""What drift keeps of users' queries, and for how long."""

from datetime import datetime, timedelta

from monitoring import clock
from monitoring.drift.latest import standing_drift
from monitoring.models.drift import CachedEmbedding, DriftKind, OnlineDetector
from projects.models import Project

REPORTS_KEPT = timedelta(days=400)
EMBEDDINGS_KEPT = timedelta(days=45)


def forget_queries(project: Project) -> None:
    """After an erasure. Reports hold no query, and the rest is made again from the log."""
    CachedEmbedding.objects.filter(project=project).delete()
    OnlineDetector.objects.filter(project=project).delete()


def forget_old(project: Project, *, log_begins: datetime) -> None:
    now = clock.now()
    standing = [report.pk for kind in DriftKind if (report := standing_drift(project, kind))]
    project.drift_reports.filter(at__lt=now - REPORTS_KEPT).exclude(pk__in=standing).delete()
    oldest = max(log_begins, now - EMBEDDINGS_KEPT)
    CachedEmbedding.objects.filter(project=project, asked__lt=oldest).delete()
