"""Faults of the machine that pass: a full disk, and a database or storage that is away."""

import errno
import sqlite3
from enum import Enum

from django.db import DatabaseError, OperationalError


class Outage(Enum):
    """Each value is what people are told."""

    NO_ROOM = "The server's disk is full, or takes no more writing."
    DATABASE_AWAY = "The server cannot reach its database."
    DATABASE_BUSY = "The server's database is busy."
    STORAGE_AWAY = "The server cannot reach its stored files."


class StorageFault(OSError):
    """The storage of QRELSMITH_STORAGE has failed."""


_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# SQLite says FULL only of some writes that find no room.
_SQLITE_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
# By the start of the SQLSTATE: https://www.postgresql.org/docs/current/errcodes-appendix.html
_POSTGRESQL = {
    Outage.NO_ROOM: ("53100",),
    Outage.DATABASE_AWAY: ("08", "57P", "53300"),
    Outage.DATABASE_BUSY: ("55P03", "40P01"),
}


def outage_behind(error: BaseException | None) -> Outage | None:
    """None for any other fault. Clearing up after an outage often raises a second error."""
    while error is not None:
        if outage := _outage_of(error):
            return outage
        error = error.__cause__ or error.__context__
    return None


def _outage_of(error: BaseException) -> Outage | None:
    if isinstance(error, StorageFault):
        return Outage.STORAGE_AWAY
    if isinstance(error, OSError):
        return Outage.NO_ROOM if error.errno in _NO_ROOM else None
    if not isinstance(error, DatabaseError):
        return None
    if getattr(error.__cause__, "sqlite_errorcode", None) in _SQLITE_NO_ROOM:
        return Outage.NO_ROOM
    if str(error) == "database is locked":
        return Outage.DATABASE_BUSY
    state = getattr(error.__cause__, "sqlstate", "")
    if state is None:  # It is psycopg's own: PostgreSQL did not answer.
        return Outage.DATABASE_AWAY if isinstance(error, OperationalError) else None
    return next((each for each, starts in _POSTGRESQL.items() if state.startswith(starts)), None)
