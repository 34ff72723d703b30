"""What a runbook does by itself, once for each alert."""

from django.db.models import Exists, OuterRef

from monitoring.alerts import outbox
from monitoring.models.alerts import Alert, Happening, Runbook
from monitoring.schedules.holes import request_holes
from projects.models import Project
from projects.topic_turns import beside_judging


def take_first_steps(project: Project) -> None:
    acting = project.runbooks.exclude(first_step=Runbook.Step.NONE)
    due = project.alerts.filter(
        Exists(acting.filter(pattern=OuterRef("pattern"))), resolved=None, first_step_taken=False
    )
    if due.exists():
        with beside_judging():
            for alert in due.order_by("pk"):
                told = _take(acting.get(pattern=alert.pattern), alert)
                alert.timeline.create(kind=Happening.FIRST_STEP, text=told)
            due.update(first_step_taken=True)


def _take(runbook: Runbook, alert: Alert) -> str:
    # A webhook may roll a deploy back, so a drill does not call one either.
    if alert.drill:
        return f"Skipped in a drill: {runbook.get_first_step_display().lower()}."
    if runbook.channel:
        outbox.post(alert, Happening.FIRST_STEP, alert.summary, [runbook.channel])
        return f"Asked for a call to the webhook {runbook.channel.name}."
    request_holes(alert.project, None)
    return "Asked for the holes to be queued for judging."
