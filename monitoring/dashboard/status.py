"""How things stand, in one line."""

from typing import NamedTuple

from monitoring.alerts.patterns import Severity
from monitoring.dashboard.figures import Figures
from monitoring.models.drift import DriftState
from monitoring.slos.budgets import ObjectiveState
from qrelsmith.wording import count_of


class Status(NamedTuple):
    tone: str
    """well, warning, critical or unknown"""
    text: str


def status_of(figures: Figures) -> Status:
    """The gravest thing that is so. Only fresh observations can say that all is well."""
    alerts, check = figures.real_alerts, figures.last_check
    standings = [each for each in figures.standings if each.readings]
    troubles = [
        f"{each.objective.label}: {each.state.label.lower()}."
        for each in standings
        if each.state in (ObjectiveState.SPENT, ObjectiveState.BURNING)
    ]
    if alerts:
        tone = "critical" if any(a.severity == Severity.CRITICAL for a in alerts) else "warning"
        are = "is" if len(alerts) == 1 else "are"
        return Status(tone, " ".join([f"{count_of(len(alerts), 'alert')} {are} open.", *troubles]))
    if troubles:
        return Status("warning", " ".join(troubles))
    if check and (check.outage or check.fault):
        return Status("warning", "The last check failed.")
    if check and check.is_stale:
        return Status("warning", "The golden set is stale.")
    if all(each.long_burn is None for each in standings):
        return Status("unknown", "No objective has recent observations.")
    met = sum(each.state == ObjectiveState.MET for each in standings)
    told = f"{met} of {count_of(len(standings), 'objective')} met, and no open alert."
    if any(report.state == DriftState.DRIFT for report in figures.drift):
        return Status("well", f"{told} Drift has been found.")
    is_well = met == len(standings) and not (check and check.bad)
    return Status("well", f"All is well: {told}") if is_well else Status("unknown", told)
