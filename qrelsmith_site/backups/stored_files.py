"""Putting an archive's files into the storage, and taking them out if the restore never ends."""

import hashlib
import json
from contextlib import suppress

from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from qrelsmith.errors import quoted
from qrelsmith_site import storage
from workflows.archiving.archive import FILES, Archive, sha256_of
from workflows.archiving.schema import is_empty


def files_to_add(archive: Archive) -> list[str]:
    """Some may be there already, when an installation changes its database and keeps its folder."""
    lacking = []
    for name, sha256 in archive.manifest.files.items():
        if not default_storage.exists(name):
            lacking.append(name)
            continue
        with default_storage.open(name, "rb") as stored:
            if sha256_of(stored) != sha256:
                cause = f"holds another file named {quoted(name)}. Restore into an empty one."
                raise storage.refusal(cause)
    return lacking


def add_files(archive: Archive, names: list[str]) -> None:
    default_storage.save(_journal(), ContentFile(json.dumps(names).encode()))
    for name in names:
        with archive.zipped.open(FILES + name) as member:
            content = File(member)
            content.size = archive.zipped.getinfo(FILES + name).file_size
            if (saved := default_storage.save(name, content)) != name:
                default_storage.delete(saved)
                raise SuspiciousFileOperation(f"The storage renamed {quoted(name)}")


def clear_unfinished_restore() -> None:
    """The rows are committed last, so files without rows are those of a restore that failed."""
    journal = _journal()
    if not default_storage.exists(journal):
        return
    if is_empty():
        # A journal that was cut short is of a restore that had not come to its first file.
        with default_storage.open(journal, "rb") as stored, suppress(json.JSONDecodeError):
            for name in json.loads(stored.read()):
                default_storage.delete(name)
    default_storage.delete(journal)


def _journal() -> str:
    """Beside the files, where any machine finds it.

    One for each database, since another's emptiness says nothing of these files.
    """
    database = [str(connection.settings_dict[key]) for key in ("HOST", "PORT", "NAME")]
    digest = hashlib.sha256(json.dumps(database).encode()).hexdigest()
    return f"restoring-{digest[:12]}.json"
