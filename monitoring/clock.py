"""The time, for all of monitoring. A simulated history holds it still."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

from django.utils import timezone

_held: ContextVar[datetime | None] = ContextVar("held_time", default=None)


def now() -> datetime:
    return _held.get() or timezone.now()


@contextmanager
def held_at(time: datetime) -> Iterator[None]:
    """Also for the jobs that this thread runs meanwhile."""
    token = _held.set(time)
    try:
        yield
    finally:
        _held.reset(token)
