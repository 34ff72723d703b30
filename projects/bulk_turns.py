"""Transactions of thousands of rows that come one after another, with judging between them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from projects.topic_turns import beside_judging

# Rows with random keys change a page each. By default SQLite would spill those from its cache,
# copy them to a file for each statement, and make a checkpoint while the next writer waits.
_IN_BULK = {"cache_size": -32_000, "temp_store": 2, "wal_autocheckpoint": 0}
_turn = threading.Lock()


@contextmanager
def in_bulk() -> Iterator[None]:
    """As `beside_judging`. On SQLite, another writer waits for one of these at most."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        with beside_judging():
            yield
        return
    with _turn:
        usual = {name: _pragma(name)[0] for name in _IN_BULK}
        try:
            _set(_IN_BULK)
            with beside_judging():
                yield
            # The second takes what others wrote during the first, so that the WAL can start over.
            _pragma("wal_checkpoint")
            _pragma("wal_checkpoint")
        finally:
            _set(usual)


def _set(pragmas: dict[str, int]) -> None:
    for name, value in pragmas.items():
        _pragma(f"{name} = {value}")


def _pragma(text: str) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {text}")
        return [row[0] for row in cursor.fetchall()]
