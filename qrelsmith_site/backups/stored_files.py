"""Putting an archive's files into the storage, and taking them out if the restore never ends."""

import hashlib
import json
from pathlib import Path

from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import connection

from qrelsmith.errors import InputError, quoted
from qrelsmith_site.backups.archive import FILES, Archive, flush_to_disk, sha256_of
from qrelsmith_site.backups.schema import is_empty
from qrelsmith_site.data_folder import write_privately


def files_to_add(archive: Archive) -> list[str]:
    """Some may be there already, when an installation changes its database and keeps its folder."""
    lacking = []
    for name, sha256 in archive.manifest.files.items():
        if not default_storage.exists(name):
            lacking.append(name)
            continue
        with default_storage.open(name, "rb") as stored:
            if sha256_of(stored) != sha256:
                cause = f"holds another file named {quoted(name)}. Restore into a new folder."
                raise InputError(cause, file=str(settings.DATA_DIR))
    return lacking


def add_files(archive: Archive, names: list[str]) -> None:
    write_privately(_journal(), json.dumps(names).encode())
    for name in names:
        with archive.zipped.open(FILES + name) as member:
            content = File(member)
            content.size = archive.zipped.getinfo(FILES + name).file_size
            if (saved := default_storage.save(name, content)) != name:
                default_storage.delete(saved)
                raise SuspiciousFileOperation(f"The storage renamed {quoted(name)}")
        if isinstance(default_storage, FileSystemStorage):
            flush_to_disk(Path(default_storage.path(name)))


def clear_unfinished_restore() -> None:
    """The rows are committed last, so files without rows are those of a restore that failed."""
    journal = _journal()
    if journal.exists():
        if is_empty():
            for name in json.loads(journal.read_bytes()):
                default_storage.delete(name)
        journal.unlink()


def _journal() -> Path:
    """One for each database, since another's emptiness says nothing of these files."""
    database = [str(connection.settings_dict[key]) for key in ("HOST", "PORT", "NAME")]
    digest = hashlib.sha256(json.dumps(database).encode()).hexdigest()
    return Path(settings.DATA_DIR, f"restoring-{digest[:12]}.json")
