"""Bringing a database up to this version when a command starts."""

import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from filelock import FileLock

from qrelsmith.errors import InputError
from qrelsmith_site.backups.stored_files import clear_unfinished_restore
from qrelsmith_site.data_folder import flush_to_disk
from workflows.archiving.last_ids import go_on_after, last_ids
from workflows.archiving.schema import Schema

COPIES_KEPT = 3
# "qrlsmigr". Locks with one key never meet the projects' locks, which have two.
SETUP_LOCK = 0x71726C736D696772
_POLLS_BEFORE_TELLING, _POLL_SECONDS = 30, 0.1


def bring_up_to_date() -> None:
    with setting_up_alone():
        schema = Schema()
        schema.refuse_if_newer()
        clear_unfinished_restore()
        if schema.pending():
            if schema.applied and connection.vendor == "sqlite":
                copy = _copy_database(len(schema.applied))
                print(f"Upgrading the database. A copy from before is {copy}", file=sys.stderr)
            migrate()


def migrate() -> None:
    # To alter a table SQLite makes a new one, which knows only the ids that are still in use.
    tables = connection.introspection.table_names() if connection.vendor == "sqlite" else []
    given = last_ids(tables) if tables else {}
    try:
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    finally:
        if given:
            go_on_after(given)


@contextmanager
def setting_up_alone() -> Iterator[None]:
    """Other commands that start, on any machine, wait until the block ends."""
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migration.lock"):
            yield
        return
    # Asked for again and again, since a wait would run into the timeout for locks.
    polls = 0
    while not _ask("pg_try_advisory_lock"):
        if (polls := polls + 1) == _POLLS_BEFORE_TELLING:
            print("Waiting for another process to migrate or restore ...", file=sys.stderr)
        time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        with suppress(DatabaseError):  # A broken connection has let go already.
            _ask("pg_advisory_unlock")


def _ask(function: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [SETUP_LOCK])
        return bool(cursor.fetchone()[0])


def _copy_database(migrations: int) -> Path:
    folder: Path = settings.DATA_DIR / "before-upgrade"
    folder.mkdir(mode=0o700, exist_ok=True)
    ending = f"-at-{migrations}.sqlite3"
    draft, copy = folder / "partial", folder / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S}{ending}"
    try:
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with closing(sqlite3.connect(draft)) as target:
            target.execute("PRAGMA journal_mode=OFF")
            connection.connection.backup(target)
        flush_to_disk(draft)
        draft.replace(copy)
        flush_to_disk(folder)
    except sqlite3.Error as error:
        cause = f"the database is not upgraded, because it cannot be copied first ({error})"
        raise InputError(cause, file=str(folder)) from error
    finally:
        draft.unlink(missing_ok=True)
    earlier = sorted(set(folder.glob("*-at-*.sqlite3")) - {copy}, reverse=True)
    # An upgrade that fails at every start must not push out the copies of other versions.
    kept = [each for each in earlier if not each.name.endswith(ending)][: COPIES_KEPT - 1]
    for each in set(earlier) - set(kept):
        each.unlink()
    return copy
