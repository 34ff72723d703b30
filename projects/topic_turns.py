"""Transactions that keep to one topic, so that a project's assessors need not queue for each other.

On PostgreSQL such a one shares the project's lock and takes the topic's. It runs beside those of
other topics, and never beside one that may touch anything. SQLite has one writer in any case.
"""

from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, TypeVar

from django.db import transaction

from projects.database import LOCKS, lock_project

T = TypeVar("T")

_topic_in_hand: ContextVar[int | None] = ContextVar("topic_in_hand", default=None)


class _BeyondTheTopic(Exception):
    pass


def atomic_in(topic: int | None, work: Callable[[], T]) -> T:
    """If `work` turns out to need more than the topic, it is undone and done again."""
    if topic is not None:
        token = _topic_in_hand.set(topic)
        try:
            with suppress(_BeyondTheTopic), transaction.atomic():
                return work()
        finally:
            _topic_in_hand.reset(token)
    with transaction.atomic():
        return work()


def touching(topic: int | None) -> None:
    """Call it before a write to the topic's rows, or with None before one to any others."""
    if _topic_in_hand.get() not in (None, topic):
        raise _BeyondTheTopic


def take_turn(project: int, database: Any) -> None:
    """At the start of a transaction on PostgreSQL."""
    if (topic := _topic_in_hand.get()) is None:
        lock_project(project, database)
        return
    with database.cursor() as cursor:
        cursor.execute(
            "SELECT pg_advisory_xact_lock_shared(%s, %s), pg_advisory_xact_lock(%s, %s)",
            [LOCKS, project, LOCKS + 1, topic % 2**31],
        )
