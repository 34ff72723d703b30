"""The moment at which a project's figures are read."""

from datetime import datetime, timedelta

from django.db.models import Max

from monitoring import clock
from monitoring.log.logs import queries_of
from monitoring.models.schedules import Check
from monitoring.watching import is_simulated
from projects.models import Project

ENDED_AFTER = timedelta(hours=12)


def present_of(project: Project) -> datetime:
    """Now, unless the history is simulated and has ended. Its windows would only run empty."""
    now = clock.now()
    if not is_simulated(project):
        return now
    rows = Check.objects.filter(schedule__project=project), queries_of(project)
    ends = [end for each in rows if (end := each.aggregate(end=Max("at"))["end"])]
    return max(ends) if ends and max(ends) < now - ENDED_AFTER else now
