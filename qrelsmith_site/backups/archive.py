"""The archive: a ZIP file of tables, stored files and the secret key, with a manifest."""

import hashlib
import json
import os
import re
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from qrelsmith.errors import InputError, quoted
from qrelsmith_site.data_folder import flush_to_disk

FORMAT = 1
MANIFEST, SECRET_KEY, FILES = "qrelsmith-backup.json", "secret-key", "files/"
_LARGEST_MANIFEST = 256 * 1024**2
_PART_OF_A_PATH = re.compile(r"(?!\.{1,2}$)[^\\:\x00-\x1f\x7f\ud800-\udfff]+")
# What zipfile raises for a wrong byte depends on where it lies.
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: int
    last_id: int
    """The highest ever given, perhaps to a row that is gone. 0 if there is none."""


@dataclass(frozen=True)
class Manifest:
    version: str
    made: str
    migrations: list[str]
    tables: dict[str, Table]
    sha256: dict[str, str]

    @property
    def files(self) -> dict[str, str]:
        """The checksum of each stored file, by its name in the storage."""
        stored = (member for member in self.sha256 if member.startswith(FILES))
        return {member.removeprefix(FILES): self.sha256[member] for member in stored}

    @property
    def summary(self) -> str:
        rows, files = sum(table.rows for table in self.tables.values()), len(self.files)
        return f"{rows:,} rows and {files:,} {'file' if files == 1 else 'files'}"


def member_of(table: str) -> str:
    return f"tables/{table}.jsonl"


class Writer:
    def __init__(self, zipped: ZipFile) -> None:
        self._zipped = zipped
        self._made = datetime.now(UTC).isoformat(timespec="seconds")
        self._sha256: dict[str, str] = {}

    def add(self, member: str, chunks: Iterable[bytes]) -> None:
        digest = hashlib.sha256()
        with self._zipped.open(member, "w", force_zip64=True) as target:
            for chunk in chunks:
                digest.update(chunk)
                target.write(chunk)
        self._sha256[member] = digest.hexdigest()

    def finish(self, migrations: list[str], tables: dict[str, Table]) -> Manifest:
        manifest = Manifest(version("qrelsmith"), self._made, migrations, tables, self._sha256)
        text = json.dumps({"format": FORMAT, **asdict(manifest)}, indent=1)
        self._zipped.writestr(MANIFEST, text)
        return manifest


@contextmanager
def writing(file: IO[bytes]) -> Iterator[Writer]:
    """In place of whatever the file holds."""
    file.seek(0)
    file.truncate()
    # The quickest level, because the processor is shared with those who judge.
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
        yield Writer(zipped)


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


@dataclass(frozen=True)
class Archive:
    name: str
    manifest: Manifest
    zipped: ZipFile


@contextmanager
def verified(path: Path) -> Iterator[Archive]:
    """The archive, once every byte of it has been read and found right."""
    name = str(path)
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})", file=name) from error
    with file:
        try:
            if file.read(2) != b"PK":
                raise InputError("is not a qrelsmith backup")
            zipped = ZipFile(file)
            manifest = _manifest_of(zipped)
            _check_members(zipped, manifest)
        except InputError as error:
            raise InputError(error.cause, file=name) from error
        except _DAMAGE as error:
            raise InputError(f"is damaged or cut short ({error})", file=name) from error
        yield Archive(name, manifest, zipped)


def _manifest_of(zipped: ZipFile) -> Manifest:
    if MANIFEST not in zipped.namelist():
        raise InputError(f"is not a qrelsmith backup: it has no {MANIFEST}")
    with zipped.open(MANIFEST) as member:
        told = json.loads(member.read(_LARGEST_MANIFEST))
    try:
        if _a(int, told["format"]) > FORMAT:
            raise InputError(newer(told["version"]))
        tables = {
            name: Table(_texts(each["columns"]), _a(int, each["rows"]), _a(int, each["last_id"]))
            for name, each in _a(dict, told["tables"]).items()
        }
        made = datetime.fromisoformat(told["made"]).isoformat()
        migrations, sha256 = _texts(told["migrations"]), _a(dict, told["sha256"])
        return Manifest(_a(str, told["version"]), made, migrations, tables, sha256)
    except (KeyError, TypeError) as error:
        raise InputError(f"is damaged: {MANIFEST} is incomplete") from error


def newer(made_by: object) -> str:
    return f"was made by a newer qrelsmith ({quoted(made_by)}). Upgrade, then restore it."


def _check_members(zipped: ZipFile, manifest: Manifest) -> None:
    for name in manifest.files:
        if not all(_PART_OF_A_PATH.fullmatch(part) for part in name.split("/")):
            raise InputError(f"names a file outside the data folder: {quoted(name)}")
    needed = {SECRET_KEY, *map(member_of, manifest.tables), *manifest.sha256}
    if lacking := needed - (set(zipped.namelist()) & manifest.sha256.keys()):
        raise InputError(f"is damaged: {quoted(min(lacking))} is missing")
    for name, expected in manifest.sha256.items():
        with zipped.open(name) as member:
            if sha256_of(member) != expected:
                raise InputError(f"is damaged: {quoted(name)} does not match its checksum")


def sha256_of(file: Any) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()


def _a(kind: type, value: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError
    return value


def _texts(values: Any) -> list[str]:
    return [_a(str, value) for value in _a(list, values)]
