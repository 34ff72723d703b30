"""Filling an empty installation from an archive. One commit, after the files, makes it count."""

import io
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.models import Model

from projects.models import Job, JobState
from qrelsmith.errors import InputError
from qrelsmith_site.backups import stored_files
from qrelsmith_site.backups.upgrading import migrate, setting_up_alone
from qrelsmith_site.data_folder import database_in_words, keep_secret_key
from workflows.archiving import rows
from workflows.archiving.archive import SECRET_KEY, Archive, member_of
from workflows.archiving.fitting import blaming, refuse_if_newer, require_tables
from workflows.archiving.last_ids import go_on_after
from workflows.archiving.schema import Schema, is_empty

Models = dict[str, type[Model]]


def restore(archive: Archive) -> list[str]:
    """Returns what its user should be warned of."""
    with setting_up_alone():
        schema = Schema()
        schema.refuse_if_newer()
        refuse_if_newer(archive, schema)
        models = schema.tables(archive.manifest.migrations)
        require_tables(archive, models)
        if not is_empty():
            raise _refusal(
                "is not empty: it has accounts or projects. "
                "Restore into a new data folder or, on PostgreSQL, a new database."
            )
        with _only_connection():
            stored_files.clear_unfinished_restore()
            files = stored_files.files_to_add(archive)
            if schema.applied and set(schema.applied) != set(archive.manifest.migrations):
                schema.drop()
            Schema().migrate_to(archive.manifest.migrations)
            try:
                warnings = fill(archive, models, files)
            finally:
                # If the database or the storage cannot be asked now, the next start does it.
                with suppress(DatabaseError, OSError):
                    stored_files.clear_unfinished_restore()
            migrate()
            Job.objects.filter(state=JobState.RUNNING).update(state=JobState.QUEUED, progress=0)
    chosen = os.environ.get("QRELSMITH_SECRET_KEY")
    if chosen and settings.SECRET_KEY.encode() != archive.zipped.read(SECRET_KEY):
        warnings += ["QRELSMITH_SECRET_KEY is not the archive's key, so everyone signs in again"]
    return warnings


def fill(archive: Archive, models: Models, files: list[str]) -> list[str]:
    # Keys are checked once all rows are in, so tables that point at each other need no order.
    with connection.constraint_checks_disabled(), transaction.atomic():
        _execute(connection.ops.sql_flush(no_style(), list(models)))  # Migrations may add rows.
        warnings = [warning for name in models for warning in _load(archive, models[name])]
        _execute(connection.ops.sequence_reset_sql(no_style(), list(models.values())))
        go_on_after({name: table.last_id for name, table in archive.manifest.tables.items()})
        if connection.vendor == "postgresql":
            # Until autovacuum came by, queries would be planned for empty tables.
            _execute([f"ANALYZE {connection.ops.quote_name(name)}" for name in models])
        with blaming(archive, "its rows do not fit together"):
            connection.check_constraints()
        stored_files.add_files(archive, files)
        if SECRET_KEY in archive.kind.needs:
            keep_secret_key(settings.DATA_DIR, archive.zipped.read(SECRET_KEY))
    return warnings


def _load(archive: Archive, model: type[Model]) -> list[str]:
    name = model._meta.db_table
    table = archive.manifest.tables[name]
    with (
        blaming(archive, f"its table {name} cannot be loaded"),
        archive.zipped.open(member_of(name)) as member,
    ):
        mended = rows.load(model, table.columns, io.BufferedReader(member))  # type: ignore[type-var]
        if (count := model._base_manager.count()) != table.rows:
            raise ValueError(f"it has {count:,} rows and should have {table.rows:,}")
    return rows.mendings(name, mended)


@contextmanager
def _only_connection() -> Iterator[None]:
    """A server or worker keeps its connections open, on whatever machine it runs."""
    in_use = _refusal("is in use. Stop the server and its workers, then restore.")
    if connection.vendor == "postgresql":
        if _others_are_connected():
            raise in_use
        yield
        return
    try:
        # With a write-ahead log, this lock is granted only to the sole connection.
        _execute(["PRAGMA busy_timeout=500", "PRAGMA locking_mode=EXCLUSIVE"])
        _execute(["BEGIN EXCLUSIVE", "COMMIT"])
    except DatabaseError as error:
        if "locked" in str(error):
            raise in_use from error
        raise
    try:
        yield
    finally:
        connection.close()


def _others_are_connected() -> bool:
    with connection.cursor() as cursor:
        # A process that has just been stopped takes a moment to leave the list.
        for _ in range(10):
            cursor.execute(
                "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
                "AND usename = session_user AND backend_type = 'client backend' "
                "AND pid <> pg_backend_pid()"
            )
            if not cursor.fetchone():
                return False
            time.sleep(0.1)
    return True


def _execute(statements: list[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def _refusal(cause: str) -> InputError:
    return InputError(cause, file=database_in_words())
