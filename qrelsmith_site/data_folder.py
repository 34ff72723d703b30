"""The folder that holds one installation: its database, files and secret key."""

import errno
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from qrelsmith.errors import InputError

# Django and the like are imported inside the functions, so that file commands start quickly.

_SECRET_KEY = "secret-key"
SQLITE_FILE = "qrelsmith.sqlite3"


def default_folder(name: str = "qrelsmith") -> Path:
    from platformdirs import user_data_path

    return Path(os.environ.get("QRELSMITH_DATA") or user_data_path(name, appauthor=False))


def resolved(folder: Path) -> Path:
    # Unlike Path's own methods, these raise nothing for an unknown ~name or a loop of links.
    return Path(os.path.realpath(os.path.expanduser(folder)))  # noqa: PTH111


def secret_key(folder: Path) -> str:
    """The installation's secret, made together with the folder on first use."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / _SECRET_KEY
    if not path.exists() or not path.stat().st_size:
        keep_secret_key(folder, secrets.token_urlsafe(50).encode())
    return path.read_text()


def keep_secret_key(folder: Path, key: bytes) -> None:
    write_whole(folder / _SECRET_KEY, key)


def write_whole(path: Path, content: bytes, *, mode: int = 0o600) -> None:
    """After a crash the file holds either this or what it held before."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        draft.touch(mode=mode)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    # Not every system lets a folder be opened or flushed.
    with suppress(*([OSError] if path.is_dir() else [])):
        handle = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def open_installation(folder: Path) -> None:
    """Set Django up on the folder, creating and migrating it where needed."""
    folder = resolved(folder)
    with told_plainly(folder):
        set_up_django(folder)
        from qrelsmith_site.backups.upgrading import bring_up_to_date
        from qrelsmith_site.storage import warn_if_files_are_elsewhere

        bring_up_to_date()
        warn_if_files_are_elsewhere()


def set_up_django(folder: Path, *, create: bool = True) -> None:
    """It leaves the database alone. Without `create`, the storage is only read."""
    import django
    from filelock import FileLock

    holds_nothing = os.environ.get("DATABASE_URL") and os.environ.get("QRELSMITH_STORAGE")
    if not (create or holds_nothing or folder.is_dir()):
        raise InputError("there is no such data folder", file=str(folder))
    if not (create or os.environ.get("DATABASE_URL") or (folder / SQLITE_FILE).exists()):
        raise InputError("holds no database, and DATABASE_URL is not set", file=str(folder))
    os.environ["QRELSMITH_DATA"] = str(folder)
    os.environ["DJANGO_SETTINGS_MODULE"] = "qrelsmith_site.settings"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # `serve` and `user add` may start on a new folder at the same moment, and need one key.
    with FileLock(folder / "setup.lock"):
        django.setup()
    from qrelsmith_site.storage import try_out

    try_out(writing=create)


@contextmanager
def told_plainly(folder: Path) -> Iterator[None]:
    """Turn a fault of the folder, the storage or the database into one line."""
    from django.db import Error, connection

    from projects.outages import StorageFault

    try:
        yield
    except StorageFault as error:
        raise InputError(f"the storage of QRELSMITH_STORAGE cannot be used ({error})") from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            # A backup may be on another disk than the folder, so neither is blamed.
            raise InputError(f"there is no room to write ({error.strerror})") from error
        cause = f"cannot be used as the data folder ({error.strerror})"
        raise InputError(cause, file=str(folder)) from error
    except Error as error:
        cause = cause_of(error)
        if connection.vendor == "sqlite":
            raise InputError(f"its database cannot be opened ({cause})", file=str(folder)) from None
        if password := connection.settings_dict["PASSWORD"]:
            cause = cause.replace(password, "***")
        if "permission denied for schema" in cause:
            cause = "its role may not create tables; make that role the database's owner"
        raise InputError(f"the database of DATABASE_URL cannot be used ({cause})") from None


def database_in_words() -> str:
    from django.db import connection

    name = connection.settings_dict["NAME"]
    return str(name) if connection.vendor == "sqlite" else f"the PostgreSQL database {name}"


def cause_of(error: Exception) -> str:
    """PostgreSQL's further lines hold hints, and may quote a row."""
    return " ".join(str(error).strip().partition("\n")[0].split())
