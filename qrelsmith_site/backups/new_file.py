"""The file that a command writes an archive to."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from qrelsmith.errors import InputError
from qrelsmith_site.data_folder import flush_to_disk


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """A private file that gets its name only when it is whole and on the disk."""
    taken = InputError("already exists, and is left as it is. Choose another name.", file=str(path))
    if os.path.lexists(path):
        raise taken
    try:
        handle, draft = tempfile.mkstemp(".partial", f"{path.name[:50]}.", path.parent)
        try:
            with os.fdopen(handle, "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            try:
                os.link(draft, path)  # Unlike a rename, it never replaces.
            except OSError:
                if os.path.lexists(path):
                    raise taken from None
                Path(draft).rename(path)  # Some drives have no links.
            flush_to_disk(path.parent)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror})", file=str(path)) from error
