"""What people do with an alert."""

from datetime import timedelta
from uuid import UUID

from django.shortcuts import get_object_or_404

from monitoring import clock
from monitoring.alerts import raising
from monitoring.models.alerts import Alert, Happening
from projects.access import Member
from projects.errors import Conflict
from projects.topic_turns import beside_judging

QUIET_FOR = timedelta(days=1)


def find_alert(by: Member, id: UUID) -> Alert:
    return get_object_or_404(by.project.alerts, public_id=id)


@beside_judging()
def acknowledge(by: Member, id: UUID, *, note: str = "") -> Alert:
    alert = _unresolved(by, id)
    if note or not alert.acknowledged:
        alert.acknowledged = alert.acknowledged or clock.now()
        alert.save(update_fields=["acknowledged"])
        alert.timeline.create(kind=Happening.ACKNOWLEDGED, by=by.user, note=note)
    return alert


@beside_judging()
def resolve(by: Member, id: UUID, *, note: str = "") -> Alert:
    """A cause that persists would open a new alert at once, or be forgotten. So it gets a day."""
    alert = _unresolved(by, id)
    alert.quiet_until = clock.now() + QUIET_FOR
    raising.close(alert, "By hand. Its cause may still be there.", by=by.user, note=note)
    return alert


def _unresolved(by: Member, id: UUID) -> Alert:
    if (alert := find_alert(by, id)).resolved:
        raise Conflict("This alert is resolved already.")
    return alert
