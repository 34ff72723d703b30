"""The job that raises alerts when checks are not being made, or the golden set is stale."""

from monitoring import clock
from monitoring.alerts import raising
from monitoring.alerts.patterns import Pattern, Severity
from monitoring.alerts.raising import Finding
from monitoring.models.schedules import Schedule
from monitoring.models.watch import Watch
from monitoring.schedules.checking import require_callable, summary_of
from monitoring.schedules.golden import release_for
from monitoring.schedules.retention import clear_history
from monitoring.schedules.schedules import schedules_of
from monitoring.schedules.signs import examples_of, last_scored
from monitoring.spans import in_words
from projects.access import Permission
from projects.errors import Refusal
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Lane

REVIEW_SCHEDULES = JobKind(
    "monitoring.review_schedules", "Review the schedules", Permission.MONITOR, Lane.WATCH
)
_PREFIX = "schedule "


def review_schedules(job: RunningJob) -> None:
    project, schedules = job.project, list(schedules_of(job.project))
    # A history that was made up has nothing new to tell, and is to stay as it is.
    is_simulated = Watch.objects.filter(project=project, simulated=True).exists()
    findings: dict[str, Finding | None] = dict.fromkeys(raising.keys_in_trouble(project, _PREFIX))
    for schedule in (each for each in schedules if not each.paused):
        name, check = schedule.name, last_scored(schedule)
        if why := trouble_of(schedule, is_simulated=is_simulated):
            title = f"{name} is not being checked"
            findings[f"{_PREFIX}fault:{name}"] = Finding(
                Severity.WARNING, Pattern.NO_CHECKS, title, why
            )
        if schedule.counts_for_slos and check and check.is_stale:
            title, examples = f"The golden set is stale for {name}", examples_of(check)
            findings[f"{_PREFIX}stale:{name}"] = Finding(
                Severity.WARNING, Pattern.JUDGED_SHARE, title, summary_of(check), examples
            )
    for key, finding in findings.items():
        raising.report(project, key, finding)
    if not is_simulated:
        clear_history(project, schedules)
    with job.finishing() as result:
        result["summary"] = "Reviewed the schedules."


def trouble_of(schedule: Schedule, *, is_simulated: bool) -> str:
    """Why it tells nothing of its system, if that is so. An outage does tell something."""
    if schedule.paused:
        return ""
    try:
        if not schedule.pushed:
            require_callable(schedule.endpoint)
        release_for(schedule)
    except Refusal as refusal:
        return str(refusal)
    if not is_simulated and clock.now() > schedule.heard + 2 * schedule.every:
        since = f"since {schedule.heard.day} {schedule.heard:%b %Y, %H:%M} UTC"
        what = "No pushed run has been scored" if schedule.pushed else "No check has been made"
        due = f"though one is due every {in_words(schedule.every).removeprefix('1 ')}"
        return f"{what} {since}, {due}. The Jobs page shows any that failed or wait."
    last = schedule.checks.order_by("at", "pk").last()
    if last and last.fault:
        return last.problem
    if last and last.unrated and schedule.baseline_id is None:
        return (
            "There is no baseline, since no check has both answered every topic and found "
            "something relevant. See that its document ids are the release's, or pin one."
        )
    return ""
