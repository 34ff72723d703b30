"""Turning what the checks find, again and again, into one alert for each trouble."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet

from monitoring import clock
from monitoring.alerts import outbox
from monitoring.alerts.patterns import Pattern, Severity, is_vaguer
from monitoring.models.alerts import Alert, Happening
from projects import jobs
from projects.models import Project, User
from projects.topic_turns import beside_judging

MOST_EXAMPLES, LONGEST_EXAMPLE = 20, 500


@dataclass(frozen=True)
class Finding:
    """The title and the summary are sent to channels, so only `examples` may quote a query."""

    severity: Severity
    pattern: Pattern
    title: str
    summary: str
    examples: Sequence[str] = ()
    drill: bool = False
    size: float = 0
    """Such as a burn rate. Of two findings of one severity the larger is worse, or the later."""
    quotes_since: datetime | None = None
    """If the examples quote the query log, a time before which none of them was logged."""


def report(project: Project, key: str, finding: Finding | None) -> Alert | None:
    """Open, update or, with None, resolve. Returns the alert that is unresolved afterwards."""
    if finding is None and not _standing(project).filter(key=key).exists():
        return None  # The usual case takes no lock.
    with beside_judging():
        alert = _standing(project).filter(key=key).first()
        if alert and finding and finding.drill and not alert.drill:
            return None if alert.resolved else alert
        if alert and finding and alert.drill == finding.drill:
            if not alert.resolved:
                return _update(alert, finding)
            if _is_hushed(alert, finding):
                return None
        if alert and alert.resolved:
            Alert.objects.filter(pk=alert.pk).update(quiet_until=None)
        elif alert:
            ended = "The drill is over." if alert.drill else "Its cause is no longer found."
            close(alert, ended)
        return _open(project, key, finding) if finding else None


def keys_in_trouble(project: Project, prefix: str) -> set[str]:
    """Report None for those of them that are no longer watched, or they stay open."""
    keys = _standing(project).values_list("key", flat=True)
    return {key for key in keys if key.startswith(prefix)}


def close(alert: Alert, why: str, *, by: User | None = None, note: str = "") -> None:
    alert.resolved = clock.now()
    alert.save(update_fields=["resolved", "quiet_until"])
    alert.timeline.create(kind=Happening.RESOLVED, text=why, by=by, note=note)
    outbox.tell(alert, Happening.RESOLVED, why)


def _standing(project: Project) -> QuerySet[Alert]:
    return project.alerts.filter(Q(resolved=None) | Q(quiet_until__isnull=False))


def _is_hushed(alert: Alert, finding: Finding) -> bool:
    is_quiet = alert.quiet_until is not None and clock.now() < alert.quiet_until
    return is_quiet and not _escalates(alert, finding)


def _escalates(alert: Alert, finding: Finding) -> bool:
    return (alert.severity, finding.severity) == (Severity.WARNING, Severity.CRITICAL)


def _open(project: Project, key: str, finding: Finding) -> Alert:
    alert = Alert(project=project, key=key, drill=finding.drill, latest=finding.summary)
    alert.pattern, alert.severity = finding.pattern, finding.severity
    _keep(alert, finding)
    alert.save()
    alert.timeline.create(kind=Happening.OPENED, text=finding.summary)
    outbox.tell(alert, Happening.OPENED, finding.summary)
    return alert


def _update(alert: Alert, finding: Finding) -> Alert:
    escalates, blurs = _escalates(alert, finding), is_vaguer(finding.pattern, alert.pattern)
    sharpens = finding.pattern != alert.pattern and not blurs
    is_as_bad = finding.severity == alert.severity and finding.size >= alert.size
    if escalates or (is_as_bad and not blurs):
        _keep(alert, finding)
    if sharpens:
        alert.pattern, alert.title = finding.pattern, finding.title
        alert.timeline.create(kind=Happening.SHARPENED, text=f"{Pattern(alert.pattern).label}.")
        jobs.announce(
            alert.project, outbox.ALERTS_CHANGED
        )  # The new runbook may have a first step.
    if escalates:
        # Whoever took on a warning has not yet seen this.
        alert.severity, alert.acknowledged = finding.severity, None
        alert.timeline.create(kind=Happening.ESCALATED, text=finding.summary)
        outbox.tell(alert, Happening.ESCALATED, finding.summary)
    alert.latest = finding.summary
    alert.save()
    return alert


def _keep(alert: Alert, finding: Finding) -> None:
    alert.title, alert.summary, alert.size = finding.title, finding.summary, finding.size
    if finding.examples:
        alert.examples = [each[:LONGEST_EXAMPLE] for each in finding.examples[:MOST_EXAMPLES]]
        alert.quotes_since = finding.quotes_since
