"""Refusing an archive whose rows do not fit this version, or each other."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.db import DataError, IntegrityError
from django.db.models import Model

from qrelsmith.errors import InputError, quoted
from workflows.archiving.archive import Archive, newer
from workflows.archiving.rows import columns_of
from workflows.archiving.schema import Schema

# What a value of the wrong shape can raise, from being parsed to being stored.
_MISFITS = (
    *(DataError, IntegrityError, AttributeError, LookupError, OverflowError, RecursionError),
    *(TypeError, ValueError),
)


def refuse_if_newer(archive: Archive, schema: Schema) -> None:
    if schema.unknown(archive.manifest.migrations):
        raise InputError(newer(archive.manifest.version, archive.kind), file=archive.name)


def require_tables(archive: Archive, models: Mapping[str, type[Model]]) -> None:
    expected = {name: sorted(columns_of(model)) for name, model in models.items()}
    found = {name: sorted(table.columns) for name, table in archive.manifest.tables.items()}
    for name in sorted(expected | found):
        if expected.get(name) != found.get(name):
            cause = f"does not fit this qrelsmith: its table {quoted(name)} has other columns"
            raise InputError(cause, file=archive.name)


@contextmanager
def blaming(archive: Archive, fault: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _MISFITS as error:
        # PostgreSQL's further lines may quote a row.
        why = str(error).strip().partition("\n")[0]
        cause = f"nothing is {archive.kind.loaded}, because {fault} ({why})"
        raise InputError(cause, file=archive.name) from error
