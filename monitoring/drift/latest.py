"""Where each kind of drift stands. Drills are only in the history."""

from uuid import UUID

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from monitoring.models.drift import DriftKind, DriftReport, DriftState
from projects.models import Project


def history(project: Project) -> QuerySet[DriftReport]:
    return project.drift_reports.defer("account").order_by("-at", "-pk")


def find_report(project: Project, public_id: UUID) -> DriftReport:
    return get_object_or_404(project.drift_reports, public_id=public_id)


def real_reports(project: Project, kind: str) -> QuerySet[DriftReport]:
    """The newest first."""
    return project.drift_reports.filter(kind=kind, drill=False).order_by("-at", "-pk")


def standing_drift(project: Project, kind: str) -> DriftReport | None:
    """The newest report of a drift that is not over. A lack of data ends none."""
    decisive = real_reports(project, kind).exclude(state=DriftState.TOO_LITTLE)
    scheduled = decisive.filter(online=False).first()
    if scheduled and scheduled.state == DriftState.DRIFT:
        return scheduled
    # A day's window can hide a drift of the last hour, so it does not overrule that.
    early = decisive.filter(online=True).first()
    if early is None or early.state != DriftState.DRIFT:
        return None
    taken_over = Q(state=DriftState.DRIFT, at__gte=early.at) | Q(since__gt=early.at)
    return None if decisive.filter(taken_over, online=False).exists() else early


def latest_report(project: Project, kind: str) -> DriftReport | None:
    return standing_drift(project, kind) or real_reports(project, kind).filter(online=False).first()


def latest_reports(project: Project) -> list[DriftReport]:
    """One for each kind that is on and has been checked."""
    found = (latest_report(project, kind) for kind in _kinds_on(project))
    return [report for report in found if report]


def representation_drifts(project: Project) -> bool:
    kind = DriftKind.REPRESENTATION
    return kind in _kinds_on(project) and standing_drift(project, kind) is not None


def _kinds_on(project: Project) -> list[DriftKind]:
    off = set(project.drift_settings.filter(enabled=False).values_list("kind", flat=True))
    return [kind for kind in DriftKind if kind not in off]
