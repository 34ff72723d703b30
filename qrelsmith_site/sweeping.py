"""Beat's scheduler. Celery's own would log a whole stack for each sweep that Redis misses."""

import logging
from typing import Any

from celery.beat import ScheduleEntry, Scheduler, SchedulingError

logger = logging.getLogger(__name__)


class Sweeper(Scheduler):
    """The schedule is in the code, so it keeps nothing in a file."""

    _is_cut_off = False

    def apply_entry(self, entry: ScheduleEntry, producer: Any = None) -> None:
        try:
            self.apply_async(entry, producer=producer, advance=False)
        except SchedulingError as error:
            if not self._is_cut_off:
                logger.error("Redis takes no sweep, so jobs wait (%s)", error)
            self._is_cut_off = True
        else:
            if self._is_cut_off:
                logger.warning("Redis is back")
            self._is_cut_off = False
