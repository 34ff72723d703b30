"""Letting a later app queue work by the clock, through the function that `settings.TICK` names."""

import logging
import threading
import time

from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string

from projects.outages import outage_behind

logger = logging.getLogger(__name__)

TICK_SECONDS = 5.0

_under_way = threading.Lock()
_next_time = 0.0


def tick_now_and_then() -> None:
    """On a thread of its own, and one at a time, so that a tick that hangs holds up no job."""
    if time.monotonic() >= _next_time and _under_way.acquire(blocking=False):
        try:
            threading.Thread(target=_tick, name="tick", daemon=True).start()
        except RuntimeError:
            _under_way.release()
            logger.exception("No thread could be started for a tick")


def _tick() -> None:
    global _next_time
    try:
        import_string(settings.TICK)()
    except Exception as error:
        if outage := outage_behind(error):
            logger.warning("Schedules wait. %s", outage.value)
        else:
            logger.exception("A tick failed")
    finally:
        _next_time = time.monotonic() + TICK_SECONDS
        _under_way.release()
        connection.close()
