"""The periods that can be shown. Each has about a hundred steps, however much data there is."""

import math
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db.models import Max

from monitoring import clock
from monitoring.log.logs import queries_of
from monitoring.models.schedules import Check
from monitoring.schedules.status import is_simulated
from projects.models import Project

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)


class Period(NamedTuple):
    words: str
    length: timedelta
    step: timedelta

    def start(self, now: datetime) -> datetime:
        """Steps keep their places as time passes, so the last one may still be filling."""
        seconds = self.step.total_seconds()
        end = datetime.fromtimestamp(math.ceil(now.timestamp() / seconds) * seconds, UTC)
        return end - self.length


PERIODS = {
    "24h": Period("24 hours", DAY, 15 * MINUTE),
    "7d": Period("7 days", 7 * DAY, 2 * HOUR),
    "30d": Period("30 days", 30 * DAY, 6 * HOUR),
    "90d": Period("90 days", 90 * DAY, DAY),
    "1y": Period("A year", 366 * DAY, 3 * DAY),
}


def present_of(project: Project) -> datetime:
    """Now, unless the history is simulated and has long ended."""
    now = clock.now()
    if not is_simulated(project):
        return now
    rows = Check.objects.filter(schedule__project=project), queries_of(project)
    ends = [end for each in rows if (end := each.aggregate(end=Max("at"))["end"])]
    return max(ends) if ends and max(ends) < now - DAY / 2 else now
