"""How each kind of drift is watched."""

from typing import Any

from django.db import transaction

from monitoring import embedding
from monitoring.drift import alerting
from monitoring.drift.inputs import INPUTS, DriftSettingsInput
from monitoring.models.drift import DriftKind, DriftSettings, OnlineDetector
from monitoring.watching import start_watching
from projects import audit
from projects.access import Member, Permission
from projects.models import Project


def settings_of(project: Project) -> dict[str, DriftSettings]:
    """By kind. Those that were never stored have the defaults."""
    stored = {each.kind: each for each in project.drift_settings.all()}
    return {
        kind: stored.get(kind) or DriftSettings(project=project, kind=kind)
        for kind in DriftKind.values
    }


def written_settings(project: Project) -> dict[str, Any]:
    """As `DriftSettingsInput` takes them."""
    return dict(DriftSettingsInput(settings_of(project)).data)


@transaction.atomic
def change_settings(by: Member, **kinds: dict[str, Any]) -> None:
    """Takes the values of `DriftSettingsInput`."""
    by.require(Permission.SET_UP_MONITORING)
    project = by.project
    for kind, settings in settings_of(project).items():
        before = INPUTS[kind](settings).data
        for name, value in kinds.get(kind, {}).items():
            setattr(settings, name, value)
        if not (changed := audit.changes(before, INPUTS[kind](settings).data)):
            continue
        if "local_model" in changed and settings.local_model:
            embedding.require_usable(settings.local_model)
        settings.due = None
        settings.save()
        OnlineDetector.objects.filter(project=project, kind=kind).delete()
        audit.record(project, by.user, "drift settings changed", kind=kind, **changed)
        alerting.bring_alert_up_to_date(settings)
        start_watching(project)
