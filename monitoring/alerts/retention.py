"""How long resolved alerts are kept."""

from datetime import timedelta

from django.db.models import QuerySet

from monitoring import clock
from monitoring.models.alerts import Alert, AlertSettings
from projects import audit
from projects.access import Member
from projects.consequences import Consequences
from projects.models import Project
from projects.topic_turns import beside_judging
from qrelsmith.wording import count_of


def settings_of(project: Project) -> dict[str, int]:
    row = AlertSettings.objects.filter(project=project).first() or AlertSettings()
    return {"retention_days": row.retention_days}


@beside_judging()
def change_settings(by: Member, **values: int) -> None:
    if changes := audit.changes(settings_of(by.project), values):
        AlertSettings.objects.update_or_create(project=by.project, defaults=values)
        audit.record(by.project, by.user, "alert settings changed", **changes)


def consequences_of(project: Project, *, retention_days: int) -> Consequences:
    lost = _older(project, retention_days).count()
    return Consequences.of(
        [lost and f"This deletes {count_of(lost, 'resolved alert')}, with the timelines."],
        ["Alerts that are not resolved stay, however old."],
    )


def delete_old_alerts(project: Project) -> None:
    if (old := _older(project, settings_of(project)["retention_days"])).exists():
        with beside_judging():
            old.delete()


def _older(project: Project, days: int) -> QuerySet[Alert]:
    return project.alerts.filter(resolved__lt=clock.now() - timedelta(days=days))
