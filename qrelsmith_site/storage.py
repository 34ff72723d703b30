"""Stored files, in whichever Django storage is chosen. Backends differ, and this evens them out."""

import errno
import logging
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.exceptions import SuspiciousOperation
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, Storage, default_storage
from django.utils.module_loading import import_string

from projects.outages import StorageFault
from qrelsmith.errors import InputError
from qrelsmith_site.data_folder import flush_to_disk

logger = logging.getLogger(__name__)

_SECRET_OPTION = re.compile("key|secret|token|password|credential|connection", re.IGNORECASE)
_PASSWORD_IN_ADDRESS = re.compile(r"(?<=://)[^/@\s]+@")


class Files(Storage):
    """A saved file is durable and replaces no other, and every fault is an OSError."""

    @cached_property
    def backend(self) -> Storage:
        chosen = settings.CHOSEN_STORAGE
        if not chosen:
            return FileSystemStorage()
        with _plain_faults():
            try:
                kind = import_string(chosen["BACKEND"])
            except ImportError as error:
                if chosen["BACKEND"].startswith("storages.") and not find_spec("storages"):
                    raise StorageFault("install qrelsmith with its extra `s3`") from error
                raise
            if not (isinstance(kind, type) and issubclass(kind, Storage)) or kind is Files:
                raise StorageFault(f"{chosen['BACKEND']} is not a Django storage backend")
            return kind(**chosen.get("OPTIONS", {}))

    def _save(self, name: str, content: "File[Any]") -> str:
        with _plain_faults():
            if isinstance(self.backend, FileSystemStorage):
                return _save_to_disk(self.backend, name, content)
            # Bare, or the backend would store the media type that the sender claimed.
            bare = File(content.file, name)
            bare.size = content.size
            return self.backend.save(name, bare)

    def _open(self, name: str, mode: str = "rb") -> "File[Any]":
        return _Opened(self.backend, name).open(mode)

    def delete(self, name: str) -> None:
        with _plain_faults():
            self.backend.delete(name)

    def exists(self, name: str) -> bool:
        with _plain_faults():
            return self.backend.exists(name)

    def listdir(self, path: str) -> tuple[list[str], list[str]]:
        with _plain_faults():
            return self.backend.listdir(path)

    def size(self, name: str) -> int:
        with _plain_faults():
            return self.backend.size(name)

    def get_modified_time(self, name: str) -> datetime:
        with _plain_faults():
            # S3 tells of a missing file in its own words here, but not when asked for a size.
            self.backend.size(name)
            return self.backend.get_modified_time(name)

    def path(self, name: str) -> str:
        return self.backend.path(name)


class _Opened(File):  # type: ignore[type-arg]
    """Fetched as it is opened, so that no fault comes half-way through a reader or a download."""

    name: str

    def __init__(self, backend: Storage, name: str) -> None:
        super().__init__(None, name)
        self._backend = backend

    def open(self, mode: str | None = None, *args: Any, **kwargs: Any) -> "_Opened":
        with _plain_faults():
            if self.closed:
                self._stored = self._backend.open(self.name, mode or "rb")
                self.file = self._stored.file
            self.seek(0)
        return self

    def close(self) -> None:
        if not self.closed:
            self._stored.close()
        self.file = None

    @cached_property
    def size(self) -> int:
        with _plain_faults():
            return self._stored.size


def _save_to_disk(disk: FileSystemStorage, name: str, content: "File[Any]") -> str:
    """The row that names a file outlives a power cut, so the file must too."""
    try:
        name = disk.save(name, content)
        for each in (Path(name), *Path(name).parents):
            flush_to_disk(Path(disk.path(str(each))))
        flush_to_disk(Path(disk.location).parent)
    except OSError:
        with suppress(OSError):  # Half a file would only take up the room that is lacking.
            disk.delete(name)
        raise
    return name


@contextmanager
def _plain_faults() -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, StorageFault, SuspiciousOperation):
        raise
    except Exception as error:
        no_room = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        if no_room or not settings.CHOSEN_STORAGE:
            raise
        cause = " ".join(_without_secrets(str(error)).split())
        raise StorageFault(cause or type(error).__name__) from None


def _without_secrets(text: str) -> str:
    for option, value in settings.CHOSEN_STORAGE.get("OPTIONS", {}).items():
        if _SECRET_OPTION.search(option) and isinstance(value, str) and value:
            text = text.replace(value, "***")
    return _PASSWORD_IN_ADDRESS.sub("***@", text)


def try_out(*, writing: bool = True) -> None:
    """A bad setting then stops the command, and not someone's upload."""
    if not settings.CHOSEN_STORAGE:
        return
    with suppress(FileNotFoundError):
        default_storage.listdir("trials")
    if not writing:
        return
    written = uuid.uuid4().hex
    try:
        name = default_storage.save(f"trials/{written}", ContentFile(written.encode()))
        with default_storage.open(name) as stored:
            read = stored.read()
        default_storage.get_modified_time(name)
    except FileNotFoundError as error:
        raise StorageFault("it does not keep what is written to it") from error
    default_storage.delete(name)
    if read != written.encode():
        raise StorageFault("it changes what is written to it")


def warn_if_files_are_elsewhere() -> None:
    """As with a worker that lacks the setting. Judging needs no file, so it is no refusal."""
    uploads = apps.get_model("projects.Upload").objects.filter(published=True).exclude(file="")
    names = list(uploads.order_by("-pk").values_list("file", flat=True)[:3])
    if names and not any(map(default_storage.exists, names)):
        cause = "lacks the files that the database names. All processes need the same storage."
        logger.warning("%s", refusal(cause))


def refusal(cause: str) -> InputError:
    """It names the place where the files are kept."""
    place = "QRELSMITH_STORAGE" if settings.CHOSEN_STORAGE else str(settings.DATA_DIR)
    return InputError(cause, file=place)
