"""Reading and changing all of a project's objectives, in the form of `SloSettings`."""

from typing import Any

from monitoring.models.slos import BurnPolicy, Objective, ObjectiveKind
from monitoring.slos.inputs import SloSettings
from monitoring.slos.objectives import objectives_of, policy_of
from monitoring.watching import start_watching
from projects import audit
from projects.access import Member
from projects.errors import Refusal
from projects.models import Project
from projects.topic_turns import beside_judging

ALERTING = "error_budget"


def settings_of(project: Project) -> dict[str, dict[str, Any]]:
    """As they are written: 30d, 200ms."""
    return _written(_rows_of(project))


def change_settings(by: Member, **sections: dict[str, Any]) -> None:
    """Any change could open the release gate, so each goes on the audit trail."""
    with beside_judging():
        rows = _rows_of(by.project)
        before = _written(rows)
        for name, values in sections.items():
            for field, value in values.items():
                setattr(rows[name], field, value)
        _check(rows[ALERTING])
        for name, after in _written(rows).items():
            if changes := audit.changes(before[name], after):
                rows[name].save()
                audit.record(by.project, by.user, "objective changed", objective=name, **changes)
                start_watching(by.project)


def _rows_of(project: Project) -> dict[str, Objective | BurnPolicy]:
    return {**objectives_of(project), ALERTING: policy_of(project)}


def _written(rows: dict[str, Objective | BurnPolicy]) -> dict[str, dict[str, Any]]:
    written = dict(SloSettings(rows).data)
    written[ObjectiveKind.COVERAGE]["metric"] = "recall_at_k"  # The only one, so it is not stored.
    return written


def _check(policy: Any) -> None:
    if policy.critical_burn_rate < policy.burn_rate_alert:
        raise Refusal(
            f"The critical burn rate ({policy.critical_burn_rate:g}) must not be under "
            f"the one that warns ({policy.burn_rate_alert:g})."
        )
    if policy.long_window < policy.short_window:
        raise Refusal("The long window must not be shorter than the short one.")
