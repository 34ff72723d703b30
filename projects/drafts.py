"""Storing and removing files so that a crash leaves none behind that no row names.

An empty note is stored first, and removed once the file and its row agree. Only files with a note
are ever cleared away, so a server that is started on the wrong database destroys nothing.
"""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote, unquote

from django.apps import apps
from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.db import Error, transaction
from django.db.models import FileField
from django.db.models.fields.files import FieldFile

from projects.outages import Outage, outage_behind

ABANDONED_AFTER_SECONDS = 3600
_NOTE = re.compile(r"draft\.(?P<since>\d+)\.(?P<file>.+)")


class _Note:
    def __init__(self, file: str, since: int | None = None) -> None:
        self.file = file
        self.name = f"draft.{int(time.time()) if since is None else since}.{quote(file, safe='')}"

    def leave(self) -> None:
        if not default_storage.exists(self.name):  # Or the storage would pick another name.
            default_storage.save(self.name, ContentFile(b""))

    def remove(self, *, with_its_file: bool) -> None:
        if with_its_file:
            default_storage.delete(self.file)
        default_storage.delete(self.name)

    def settle(self) -> None:
        self.remove(with_its_file=not _is_named_by_a_row(self.file))


class Drafts:
    def __init__(self) -> None:
        self.notes: list[_Note] = []

    def save(self, file: FieldFile, filename: str, content: "File[Any]") -> None:
        """The row itself is not saved. Each field makes names that are new."""
        note = _Note(file.field.generate_filename(file.instance, filename))
        self.notes.append(note)
        note.leave()
        setattr(file.instance, file.field.attname, default_storage.save(note.file, content))


@contextmanager
def drafting() -> Iterator[Drafts]:
    """Commit the rows inside the block. If it fails, their files go."""
    drafts = Drafts()
    try:
        yield drafts
    except Exception as error:
        # A commit may still go through after its connection is lost.
        if outage_behind(error) != Outage.DATABASE_AWAY:
            with suppress(Error, OSError):
                for note in drafts.notes:
                    note.settle()
        raise
    with suppress(OSError):
        for note in drafts.notes:
            note.remove(with_its_file=False)


@contextmanager
def removing(file: FieldFile) -> Iterator[None]:
    """Delete the file's row inside the block."""
    note = _note_a_removal(file)
    yield
    note.remove(with_its_file=True)


def remove_on_commit(file: FieldFile) -> None:
    """Call it in the transaction that deletes the file's row."""
    note = _note_a_removal(file)
    transaction.on_commit(lambda: note.remove(with_its_file=True))


def clear_abandoned() -> None:
    try:
        names = default_storage.listdir("")[1]
    except FileNotFoundError:
        return
    for found in filter(None, map(_NOTE.fullmatch, names)):
        if int(found["since"]) < time.time() - ABANDONED_AFTER_SECONDS:
            _Note(unquote(found["file"]), int(found["since"])).settle()


def _note_a_removal(file: FieldFile) -> _Note:
    note = _Note(str(file))
    with suppress(OSError):  # Removing things must work on a full disk.
        note.leave()
    return note


def _is_named_by_a_row(name: str) -> bool:
    return any(
        model._base_manager.filter(**{field.name: name}).exists()
        for model in apps.get_models()
        for field in model._meta.concrete_fields
        if isinstance(field, FileField)
    )
