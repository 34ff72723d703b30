"""The periods that can be shown. Each has about a hundred steps, however much data there is."""

import math
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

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
