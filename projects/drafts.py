"""Storing and removing files so that a crash leaves none behind that no row names.

An empty note is stored first, and removed once the file and its row agree. Only files with a note
are ever cleared away, so a server that is started on the wrong database destroys nothing.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any
from urllib.parse import quote, unquote

from django.apps import apps
from django.core.files.base import ContentFile, File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import Error, transaction
from django.db.models import FileField
from django.db.models.fields.files import FieldFile
from django.utils import timezone

from projects.outages import Outage, outage_behind

ABANDONED_AFTER = timedelta(hours=1)
_NOTE = "draft."


class Drafts:
    def __init__(self) -> None:
        self.names: list[str] = []

    def save(self, file: FieldFile, filename: str, content: "File[Any]") -> None:
        """The row itself is not saved. Each field makes names that are new."""
        name = file.field.generate_filename(file.instance, filename)
        self.names.append(name)
        _leave_note(name)
        stored = default_storage.save(name, content)
        if isinstance(default_storage, FileSystemStorage):
            # Or a power cut could keep the row and lose the file.
            with default_storage.open(stored, "r+b") as written:
                os.fsync(written.fileno())
        setattr(file.instance, file.field.attname, stored)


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
                for name in drafts.names:
                    _settle(name)
        raise
    with suppress(OSError):
        for name in drafts.names:
            default_storage.delete(_note_of(name))


@contextmanager
def removing(file: FieldFile) -> Iterator[None]:
    """Delete the file's row inside the block."""
    name = _note_a_removal(file)
    yield
    _remove(name)


def remove_on_commit(file: FieldFile) -> None:
    """Call it in the transaction that deletes the file's row."""
    name = _note_a_removal(file)
    transaction.on_commit(lambda: _remove(name))


def clear_abandoned() -> None:
    try:
        notes = [name for name in default_storage.listdir("")[1] if name.startswith(_NOTE)]
    except FileNotFoundError:
        return
    for note in notes:
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(note) < timezone.now() - ABANDONED_AFTER:
                _settle(unquote(note.removeprefix(_NOTE)))


def _note_of(name: str) -> str:
    return _NOTE + quote(name, safe="")


def _leave_note(name: str) -> None:
    default_storage.delete(_note_of(name))  # Or the storage would pick another name.
    default_storage.save(_note_of(name), ContentFile(b""))


def _note_a_removal(file: FieldFile) -> str:
    with suppress(OSError):  # Removing things must work on a full disk.
        _leave_note(str(file))
    return str(file)


def _settle(name: str) -> None:
    if _is_named_by_a_row(name):
        default_storage.delete(_note_of(name))
    else:
        _remove(name)


def _remove(name: str) -> None:
    default_storage.delete(name)
    default_storage.delete(_note_of(name))


def _is_named_by_a_row(name: str) -> bool:
    return any(
        model._base_manager.filter(**{field.name: name}).exists()
        for model in apps.get_models()
        for field in model._meta.concrete_fields
        if isinstance(field, FileField)
    )
