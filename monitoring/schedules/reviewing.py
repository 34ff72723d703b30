"""The job that raises alerts when checks are not being made, or the golden set is stale."""

from monitoring.alerts import raising
from monitoring.alerts.patterns import Pattern, Severity
from monitoring.alerts.raising import Finding
from monitoring.models.schedules import STALE_SHARE, Check
from monitoring.schedules.retention import clear_history
from monitoring.schedules.signs import last_scored
from monitoring.schedules.status import looked_over, statuses_of
from monitoring.schedules.telling import examples_of, summary_of
from monitoring.watching import is_simulated
from projects.access import Permission
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Lane

REVIEW_SCHEDULES = JobKind(
    "monitoring.review_schedules", "Review the schedules", Permission.MONITOR, Lane.WATCH
)
_PREFIX = "schedule "


def review_schedules(job: RunningJob) -> None:
    project, statuses = job.project, statuses_of(job.project)
    findings: dict[str, Finding | None] = dict.fromkeys(raising.keys_in_trouble(project, _PREFIX))
    for status in (each for each in statuses if not each.schedule.paused):
        schedule, name, check = status.schedule, status.schedule.name, last_scored(status.schedule)
        if why := looked_over(status).trouble:
            title = f"{name} is not being checked"
            findings[f"{_PREFIX}fault:{name}"] = Finding(
                Severity.WARNING, Pattern.NO_CHECKS, title, why
            )
        if schedule.counts_for_slos and check:
            if check.is_stale:
                findings[f"{_PREFIX}stale:{name}"] = _staleness(name, check)
            elif check.stale_share >= STALE_SHARE / 2:
                # It stays as it is, so that a share which hovers at the mark makes one alert.
                findings.pop(f"{_PREFIX}stale:{name}", None)
    for key, finding in findings.items():
        raising.report(project, key, finding)
    if not is_simulated(project):  # A history that was made up is to stay as it is.
        clear_history(project, [each.schedule for each in statuses])
    with job.finishing() as result:
        result["summary"] = "Reviewed the schedules."


def _staleness(name: str, check: Check) -> Finding:
    severity, title = Severity.WARNING, f"The golden set is stale for {name}"
    if check.judged_gone:
        severity, title = Severity.CRITICAL, f"Nearly nothing that {name} returns is judged"
    return Finding(severity, Pattern.JUDGED_SHARE, title, summary_of(check), examples_of(check))
