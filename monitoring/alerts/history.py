"""Alerts as they stand and as they were, and how long they are kept."""

from datetime import datetime

from django.db.models import Q, QuerySet

from monitoring.models.alerts import Alert
from projects.models import Project
from projects.topic_turns import beside_judging


def open_alerts(project: Project) -> QuerySet[Alert]:
    """Acknowledged ones too. Real before drills, critical before warnings, then the newest."""
    return project.alerts.filter(resolved=None).order_by("drill", "severity", "-opened", "-pk")


def incidents(project: Project, since: datetime, until: datetime) -> QuerySet[Alert]:
    """The alerts that were open at any time in the period, oldest first, without drills."""
    lasting = Q(resolved=None) | Q(resolved__gt=since)
    return project.alerts.filter(lasting, opened__lte=until, drill=False).order_by("opened", "pk")


def forget_examples(project: Project, *, logged_before: datetime | None = None) -> None:
    """Drop the examples that quote the query log, or those that may quote what it no longer has."""
    quoting = project.alerts.exclude(quotes_since=None)
    if logged_before:
        quoting = quoting.filter(quotes_since__lt=logged_before)
    if quoting.exists():
        with beside_judging():
            quoting.update(examples=[], quotes_since=None)
