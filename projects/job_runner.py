"""Getting jobs run. One thread a lane applies the Celery tasks, or sends them to workers."""

import logging
import threading
import time
from collections.abc import Callable

from celery import Celery
from django.db import connection
from kombu.exceptions import OperationalError

from projects.job_queue import due_jobs, requeue_overdue
from projects.jobs import WAKE_UPS
from projects.models import Job, Lane
from projects.outages import outage_behind
from projects.prepared import first
from projects.recovery import recover_now_and_then
from projects.ticking import tick_now_and_then

logger = logging.getLogger(__name__)

# Other processes queue jobs without waking anyone here.
POLL_SECONDS = 1.0
# Jobs and requests share one interpreter, so a burst of judgments gathers into one job: it starts
# after a lull of this many seconds, or when the burst has gone on for too long.
LULL_SECONDS = dict.fromkeys(Lane, 0.0) | {Lane.CONSENSUS: 0.1, Lane.FIGURES: 0.1}
LONGEST_BURST_SECONDS = 4.0
# By then a sweep has sent a newer one.
MESSAGE_SECONDS = 60


Apart = Callable[[Job], bool]
"""May run a job in another process. False if it does not, or if that has died."""


def run_next(app: Celery, lane: Lane, apart: Apart | None = None) -> bool:
    """Run the lane's oldest job, and say whether there was one."""
    requeue_overdue(lane)
    if (job := first(due_jobs(lane))) is None:
        return False
    if apart and apart(job):
        for wake_up in WAKE_UPS.values():  # For its followers.
            wake_up.set()
    else:
        # If the other process has died, this finds the job claimed, or else stands in for it.
        app.tasks[job.kind].apply(args=(job.pk,), throw=True)
    return True


def send_due(app: Celery, lane: Lane) -> None:
    """Wake workers for the lane's jobs. A message that comes twice, or never, does no harm."""
    for job in due_jobs(lane):
        app.send_task(job.kind, [job.pk], queue=lane.value, expires=MESSAGE_SECONDS, retry=False)


def sweep(app: Celery) -> None:
    """What beat asks for. It makes up for lost messages and dead workers."""
    for lane in Lane:
        requeue_overdue(lane)
        send_due(app, lane)
    recover_now_and_then()


def run_until_idle(app: Celery) -> None:
    while any(run_next(app, lane) for lane in Lane):
        pass


class JobRunner:
    """Runs jobs for as long as its `with` block lasts."""

    _poll_seconds: float | None = POLL_SECONDS
    _lulls = LULL_SECONDS

    def __init__(self, app: Celery, apart: Apart | None = None) -> None:
        self._app, self._apart = app, apart
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._work, args=[lane], name=f"jobs-{lane}", daemon=True)
            for lane in Lane
        ]

    def __enter__(self) -> None:
        for thread in self._threads:
            thread.start()

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        for wake_up in WAKE_UPS.values():
            wake_up.set()
        for thread in self._threads:
            # A longer job is cut short, and runs again at the next start.
            thread.join(timeout=2)

    def _work(self, lane: Lane) -> None:
        while self._wait_for_a_lull(lane):
            try:
                found = self._take_a_turn(lane)
            except Exception as error:
                if outage := outage_behind(error):
                    logger.warning("The %s lane waits. %s", lane, outage.value)
                else:
                    logger.exception("The %s lane could not start its next job", lane)
                connection.close()  # It may be broken.
                found = False
            if not found:
                WAKE_UPS[lane].wait(self._poll_seconds)
        connection.close()

    def _take_a_turn(self, lane: Lane) -> bool:
        if lane == Lane.FIGURES:  # Nobody waits for this lane, should it be held up.
            recover_now_and_then()
        tick_now_and_then()  # In every lane, so that no long job stops the clock.
        return run_next(self._app, lane, self._apart)

    def _wait_for_a_lull(self, lane: Lane) -> bool:
        """False if the runner is stopping."""
        deadline = time.monotonic() + LONGEST_BURST_SECONDS
        while True:
            WAKE_UPS[lane].clear()
            if self._stopping.wait(self._lulls[lane]):
                return False
            if not WAKE_UPS[lane].is_set() or time.monotonic() > deadline:
                return True


class JobSender(JobRunner):
    """Tells workers of the jobs that this process queues, so that no request waits for Redis."""

    _poll_seconds = None
    # A process sees only its share of a burst, and each settling makes every assessor wait.
    _lulls = LULL_SECONDS | {Lane.CONSENSUS: 0.3}

    def _take_a_turn(self, lane: Lane) -> bool:
        connection.close_if_unusable_or_obsolete()
        try:
            send_due(self._app, lane)
        except OperationalError as error:
            logger.warning("Redis cannot be reached, so jobs wait for beat (%s)", error)
        return False
