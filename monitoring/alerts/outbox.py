"""Writing down who is to hear of an alert, in the transaction that changes it."""

from collections.abc import Iterable

from monitoring.alerts.patterns import Severity
from monitoring.models.alerts import Alert, Channel, Delivery, Happening
from projects import jobs
from projects.access import Permission
from projects.models import Lane

ALERTS_CHANGED = "monitoring.alerts_changed"
FOLLOW_UP_ALERTS = jobs.JobKind(
    "monitoring.follow_up_alerts", "Send alerts", Permission.MONITOR, Lane.WATCH
)


def tell(alert: Alert, event: Happening, summary: str) -> None:
    """Whoever heard of an alert hears of its end, and nobody else does."""
    channels = alert.project.channels.order_by("pk")
    if event == Happening.RESOLVED:
        told = alert.deliveries.exclude(event=Happening.FIRST_STEP)
        channels = channels.filter(pk__in=told.values("channel"))
        channels = channels.exclude(least_severity=Channel.Least.NONE)
    else:
        channels = channels.filter(least_severity__in=[Severity.WARNING, alert.severity])
    post(alert, event, summary, channels)
    jobs.announce(alert.project, ALERTS_CHANGED)


def post(alert: Alert, event: Happening, summary: str, channels: Iterable[Channel]) -> None:
    said = {"severity": alert.severity, "pattern": alert.pattern, "title": alert.title}
    Delivery.objects.bulk_create(
        Delivery(alert=alert, channel=channel, event=event, summary=summary, **said)
        for channel in channels
    )
