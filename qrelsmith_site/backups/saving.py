"""Writing an installation to an archive, while it is in use."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import IO

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import FileField, Model

from projects.database import snapshot
from qrelsmith.errors import InputError, quoted
from qrelsmith_site import storage
from workflows.archiving import archive, rows
from workflows.archiving.archive import Manifest, Table, Writer
from workflows.archiving.last_ids import last_ids
from workflows.archiving.schema import Schema, is_empty

ATTEMPTS = 5


class _Overtaken(Exception):
    """The installation has changed in a way that the snapshot does not hide."""


def save(file: IO[bytes]) -> tuple[Manifest, list[str]]:
    """Also returns the files that rows name and the storage has lost. It migrates nothing."""
    for _ in range(ATTEMPTS):
        try:
            return _attempt(file)
        except _Overtaken:
            continue
    raise InputError(
        f"files were deleted during each of {ATTEMPTS} attempts, so no backup was made. Try again."
    )


def _attempt(file: IO[bytes]) -> tuple[Manifest, list[str]]:
    schema = Schema()
    schema.refuse_if_newer()
    if is_empty():
        cause = "has no account and no project, so there is nothing to back up"
        raise InputError(cause, file=str(settings.DATA_DIR))
    models = schema.tables(schema.applied)
    # A file that went before the snapshot is no reason to start again.
    lost = {name for name in _files_named(models.values()) if not default_storage.exists(name)}
    with archive.writing(file) as writer:
        with snapshot():
            # Files first, because nothing keeps them as the snapshot keeps the rows.
            for name in sorted(_files_named(models.values()) - lost):
                writer.add(archive.FILES + name, _chunks_of(name))
            given = last_ids(list(models))
            tables = {
                name: _add_table(writer, model, given.get(name, 0))
                for name, model in sorted(models.items())
            }
        if Schema().applied != schema.applied:
            raise _Overtaken
        writer.add(archive.SECRET_KEY, [settings.SECRET_KEY.encode()])
        manifest = writer.finish(schema.applied, tables)
    # Where the row has followed its file meanwhile, it was a deletion under way.
    return manifest, sorted(lost and lost & _files_named(models.values()))


def _files_named(models: Iterable[type[Model]]) -> set[str]:
    return {
        name
        for model in models
        for field in rows.columns_of(model).values()
        if isinstance(field, FileField)
        for name in model._base_manager.values_list(field.attname, flat=True)
        if name
    }


def _chunks_of(name: str) -> Iterator[bytes]:
    try:
        with default_storage.open(name, "rb") as stored:
            yield from stored.chunks()
    except FileNotFoundError:
        raise _Overtaken from None
    except OSError as error:
        cause = f"the stored file {quoted(name)} cannot be read ({error.strerror or error})"
        raise storage.refusal(cause) from error


def _add_table(writer: Writer, model: type[Model], last_id: int) -> Table:
    # After a failed write, the cursor must close before the snapshot does.
    with closing(rows.dump(model)) as batches:
        count = writer.add_table(model._meta.db_table, batches)
    return Table(list(rows.columns_of(model)), count, last_id)
