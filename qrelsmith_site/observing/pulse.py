"""Signs of life for health checks: files that a process touches while it can reach Redis."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from celery import Celery, bootsteps
from celery.signals import after_task_publish, beat_init
from django.conf import settings

PULSE_SECONDS = 5


def install(app: Celery) -> None:
    if settings.PULSE_DIR:
        app.steps["consumer"].add(_WorkerPulse)
        beat_init.connect(_start_beats_pulse)


class _WorkerPulse(bootsteps.StartStopStep):
    """It runs in the loop that takes messages, so a long job does not stop it."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    _timer: Any = None

    def start(self, parent: Any) -> None:
        lane = parent.hostname.partition("@")[0]
        _touch(lane)
        self._timer = parent.timer.call_repeatedly(PULSE_SECONDS, _touch, (lane,))

    def stop(self, parent: Any) -> None:
        if self._timer is not None:
            self._timer.cancel()


def _start_beats_pulse(**_: Any) -> None:
    after_task_publish.connect(_note_a_sweep)


def _note_a_sweep(**_: Any) -> None:
    _touch("beat")


def _touch(name: str) -> None:
    # The health check then fails, which says enough. The work must go on.
    with suppress(OSError):
        Path(settings.PULSE_DIR).mkdir(parents=True, exist_ok=True)
        Path(settings.PULSE_DIR, name).touch()
