"""One alert for each kind of drift, and one for the drill."""

from datetime import timedelta

from monitoring import clock
from monitoring.alerts import raising
from monitoring.alerts.patterns import Pattern, Severity
from monitoring.drift.latest import standing_drift
from monitoring.drift.quotes import examples_of
from monitoring.models.drift import DriftKind, DriftReport, DriftSettings, DriftState
from projects.models import Project

DRILL_LASTS = timedelta(minutes=15)
_MOVE = "{value} went from {before:.0%} to {now:.0%}"
_DRILL = "drift:drill"
_TITLES: dict[str, str] = {
    DriftKind.COVARIATE: "The mix of queries has changed",
    DriftKind.REPRESENTATION: "What people search for has changed",
    DriftKind.CONCEPT: "What counts as relevant has changed",
}


def bring_alert_up_to_date(settings: DriftSettings) -> None:
    alerts = settings.enabled and settings.alert_on_drift
    report = standing_drift(settings.project, settings.kind) if alerts else None
    raising.report(settings.project, f"drift:{settings.kind}", _finding(report) if report else None)


def raise_drill(report: DriftReport, settings: DriftSettings) -> bool:
    """It ends the drill before it, so that each is sent. Says whether it raised an alert."""
    raising.report(report.project, _DRILL, None)
    alerts = report.state == DriftState.DRIFT and settings.alert_on_drift
    return alerts and raising.report(report.project, _DRILL, _finding(report)) is not None


def end_drill(project: Project) -> None:
    if not project.drift_reports.filter(drill=True, at__gt=clock.now() - DRILL_LASTS).exists():
        raising.report(project, _DRILL, None)


def _finding(report: DriftReport) -> raising.Finding:
    examples, quotes = [], examples_of(report)
    for each, texts in zip(report.account["comparisons"], quotes, strict=True):
        where = f" in {each['segment']}" if each["segment"] else ""
        examples += [
            f"{test['feature']}{where}: " + _MOVE.format(**move)
            for test in each["tests"]
            for move in test["moved"][:2]
        ]
        examples += [f"For example{where}: {text}" for text in texts[:3]]
    return raising.Finding(
        Severity.WARNING,
        Pattern.CONCEPT_DRIFT if report.kind == DriftKind.CONCEPT else Pattern.DRIFT,
        _TITLES[report.kind],
        report.summary,
        examples,
        drill=report.drill,
        quotes_since=report.since if any(quotes) else None,
    )
