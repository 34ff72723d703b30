"""Opening a project's archive as this version would have written it, and reading its rows."""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import IO, Any
from uuid import UUID

from projects.database import BATCH_SIZE
from qrelsmith.errors import InputError
from qrelsmith.formats.limits import MIB
from workflows.archiving import rows
from workflows.archiving.archive import PROJECT, Archive, member_of, verified, verify
from workflows.archiving.fitting import blaming, refuse_if_newer, require_tables
from workflows.archiving.schema import Schema
from workflows.moving import tables
from workflows.moving.tables import Table

MOST_ROWS = 100_000_000
MOST_IN_A_ROW = 128 * MIB
_BYTES_AT_ONCE = 4 * MIB
_SETTINGS = ("QRELSMITH_", "DATABASE_URL", "REDIS_URL")
# SQLite would store anything in any column. Other kinds of field hold text.
_TYPES: dict[str, set[type]] = {
    "Boolean": {bool, int},
    "Integer": {int},
    "Auto": {int},
    "Float": {float, int},
    "Decimal": {float, int, str},
    "Binary": {bytes},
}
_PARSERS: dict[str, Callable[[Any], object]] = {
    "DateTimeField": datetime.fromisoformat,
    "DateField": date.fromisoformat,
    "DecimalField": Decimal,
    "UUIDField": UUID,
    "JSONField": json.loads,
}


@contextmanager
def opened(file: IO[bytes], name: str) -> Iterator[Archive]:
    archive, schema = verify(file, name, PROJECT), Schema()
    refuse_if_newer(archive, schema)
    if sum(abs(table.rows) for table in archive.manifest.tables.values()) > MOST_ROWS:
        raise InputError(f"has more than the {MOST_ROWS:,} rows that it may have", file=name)
    if set(archive.manifest.migrations) >= set(tables.migrations_among(schema.applied)):
        require_tables(archive, tables.in_an_archive())
        yield archive
        return
    with (
        tempfile.TemporaryDirectory() as folder,
        verified(_upgraded(archive, file, Path(folder)), PROJECT) as now,
    ):
        then = archive.manifest
        as_made = replace(now.manifest, made=then.made, version=then.version)
        yield replace(now, name=name, manifest=as_made)


def batches_in(
    archive: Archive, model: Table, mended: Counter[str] | None = None
) -> Iterator[list[dict[str, Any]]]:
    """Rows by column, with values as `archiving.rows` has them."""
    table = model._meta.db_table
    columns, mended = (
        archive.manifest.tables[table].columns,
        Counter() if mended is None else mended,
    )
    with blaming_table(archive, model):
        for lines in _lines(archive, table):
            parsed = rows.parsed(model, columns, lines, mended)
            yield [dict(zip(columns, row, strict=True)) for row in parsed]


def sound_batches_in(archive: Archive, model: Table) -> Iterator[list[dict[str, Any]]]:
    with blaming_table(archive, model):
        for batch in batches_in(archive, model):
            for column, field in rows.columns_of(model).items():
                _check(column, field, [row[column] for row in batch])
            yield batch


def rows_in(archive: Archive, model: Table) -> list[dict[str, Any]]:
    """Of a small table."""
    return [row for batch in sound_batches_in(archive, model) for row in batch]


def blaming_table(archive: Archive, model: Table) -> AbstractContextManager[None]:
    return blaming(archive, f"its table {model._meta.db_table} cannot be loaded")


def _check(column: str, field: Any, values: list[Any]) -> None:
    while field.is_relation:
        null, field = field.null, field.target_field
        values = [value for value in values if value is not None] if null else values
    kind = field.get_internal_type()
    allowed = next((types for word, types in _TYPES.items() if word in kind), {str})
    if set(map(type, values)) - allowed - ({type(None)} if field.null else set()):
        raise ValueError(f"{column} holds a value of the wrong type")
    if parse := _PARSERS.get(kind):
        for value in set(values) - {None}:
            parse(value)


def _lines(archive: Archive, table: str) -> Iterator[list[bytes]]:
    """Few enough at a time for one short transaction."""
    lines: list[bytes] = []
    size, left = 0, archive.manifest.tables[table].rows
    with io.BufferedReader(archive.zipped.open(member_of(table))) as member:  # type: ignore[type-var]
        while left >= 0 and (line := member.readline(MOST_IN_A_ROW + 1)):
            if len(line) > MOST_IN_A_ROW:
                raise ValueError(f"a row is longer than the limit of {MOST_IN_A_ROW // MIB} MiB")
            lines.append(line)
            size, left = size + len(line), left - 1
            if len(lines) == BATCH_SIZE or size > _BYTES_AT_ONCE:
                yield lines
                lines, size = [], 0
    if left:
        raise ValueError("it does not have the number of rows that the archive states")
    if lines:
        yield lines


def _upgraded(archive: Archive, file: IO[bytes], folder: Path) -> Path:
    """In a process with an installation of its own, so that no migration can reach this one."""
    with blaming(archive, "a table cannot be loaded"):
        for table in archive.manifest.tables:
            for _ in _lines(archive, table):
                pass
    old, new = folder / "old.zip", folder / "new.zip"
    file.seek(0)
    with old.open("wb") as copy:
        shutil.copyfileobj(file, copy)
    command = [sys.executable, "-P", "-m", "qrelsmith_site.backups.older_project"]
    environment = {key: text for key, text in os.environ.items() if not key.startswith(_SETTINGS)}
    ended = subprocess.run([*command, old, new], env=environment, capture_output=True, text=True)
    if ended.returncode:
        why = (ended.stderr.strip().splitlines() or ["it was stopped"])[-1]
        raise InputError(f"cannot be brought up to this version: {why}", file=archive.name)
    return new
