"""Transactions that keep to a few topics, so that a project's assessors need not queue for them.

On PostgreSQL such a one shares the project's lock and takes the topics'. It runs beside those of
other topics, and never beside one that may touch anything. SQLite has one writer in any case.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar
from zlib import crc32

from django.db import connection, transaction

from projects.database import LOCKS, lock_project

T = TypeVar("T")

_TOPIC_LOCKS, _BOOKKEEPING_LOCKS = LOCKS + 1, LOCKS + 2
_topics_in_hand: ContextVar[frozenset[int] | None] = ContextVar("topics_in_hand", default=None)


class _BeyondTheTopics(Exception):
    pass


def atomic_in(topics: Collection[int], work: Callable[[], T]) -> T:
    """If `work` turns out to need more than these topics, it is undone and done again."""
    if topics:
        with suppress(_BeyondTheTopics), _keeping_to(frozenset(topics)):
            return work()
    with transaction.atomic():
        return work()


@contextmanager
def beside_judging() -> Iterator[None]:
    """A transaction that touches nothing that grading and dealing do. They queue for each other."""
    with _keeping_to(frozenset()):
        yield


def touching(topic: int | None) -> None:
    """Call it before a write to the topic's rows, or with None before one to any others."""
    if (topics := _topics_in_hand.get()) is not None and topic not in topics:
        raise _BeyondTheTopics


def hold_lane(project: int, lane: str) -> None:
    """No job of the lane begins until this transaction ends. Other kinds keep it out anyway."""
    if _topics_in_hand.get():
        _lock_lane("pg_advisory_xact_lock_shared", project, lane)


def wait_for_lane(project: int, lane: str) -> None:
    """Unlike a row's lock, this one queues, so a stream of answers cannot keep a job waiting."""
    _lock_lane("pg_advisory_xact_lock", project, lane)


def _lock_lane(function: str, project: int, lane: str) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s, %s)", [crc32(lane.encode()) % 2**31, project])


def take_turn(project: int, database: Any) -> None:
    """At the start of a transaction on PostgreSQL."""
    if (topics := _topics_in_hand.get()) is None:
        lock_project(project, database)
        return
    keys = sorted((_TOPIC_LOCKS, topic % 2**31) for topic in topics)
    keys = keys or [(_BOOKKEEPING_LOCKS, project)]
    with database.cursor() as cursor:
        cursor.execute(
            "SELECT pg_advisory_xact_lock_shared(%s, %s)"
            + ", pg_advisory_xact_lock(%s, %s)" * len(keys),
            [LOCKS, project, *(part for key in keys for part in key)],
        )


@contextmanager
def _keeping_to(topics: frozenset[int]) -> Iterator[None]:
    token = _topics_in_hand.set(topics)
    try:
        with transaction.atomic():
            yield
    finally:
        _topics_in_hand.reset(token)
