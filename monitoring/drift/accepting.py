"""Taking a drift for the new normal."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from monitoring.drift import alerting
from monitoring.drift.latest import real_reports, standing_drift
from monitoring.drift.settings import settings_of
from monitoring.models.drift import DriftKind, DriftReport, DriftState, OnlineDetector
from monitoring.schedules.telling import moment
from projects import audit
from projects.access import Member, Permission
from projects.consequences import Consequences
from projects.errors import Conflict
from projects.models import Project


def consequences_of_accepting(by: Member, kind: str) -> Consequences:
    since = _first_found(_streak(by.project, kind))
    return Consequences.of(
        [
            f"Nothing from before {moment(since)} will serve as a reference for "
            f"{kind} drift, and its alert is resolved.",
            kind != DriftKind.CONCEPT
            and "Until the new normal is a week old, further drift is shown but raises no alert.",
        ],
        ["The log, the labels and the other kinds of drift stay as they are."],
    )


@transaction.atomic
def accept_new_normal(by: Member, kind: str) -> None:
    by.require(Permission.SET_UP_MONITORING)
    streak, settings = _streak(by.project, kind), settings_of(by.project)[kind]
    # The first window that drifted may begin with the old normal, so the new one follows it.
    settings.normal_since = _first_found(streak)
    settings.save()
    real_reports(by.project, kind).filter(
        state=DriftState.DRIFT, at__gte=settings.normal_since
    ).update(state=DriftState.ACCEPTED)
    OnlineDetector.objects.filter(project=by.project, kind=kind).delete()
    since = settings.normal_since.isoformat()
    audit.record(by.project, by.user, "drift accepted as normal", kind=kind, since=since)
    alerting.bring_alert_up_to_date(settings)


def _streak(project: Project, kind: str) -> QuerySet[DriftReport]:
    if (standing := standing_drift(project, kind)) is None:
        raise Conflict(f"There is no {kind} drift to accept.")
    reports = real_reports(project, kind).filter(online=standing.online)
    calm = reports.exclude(state__in=[DriftState.DRIFT, DriftState.TOO_LITTLE]).first()
    return reports.filter(state=DriftState.DRIFT, **({"pk__gt": calm.pk} if calm else {}))


def _first_found(streak: QuerySet[DriftReport]) -> datetime:
    return streak.earliest("at").at
