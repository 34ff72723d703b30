"""The archive: a ZIP file of tables and stored files, with a manifest."""

import hashlib
import json
import math
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from qrelsmith.errors import InputError, quoted

FORMAT = 1
SECRET_KEY, FILES = "secret-key", "files/"
_MIB, _GIB = 1024**2, 1024**3
_PART_OF_A_PATH = re.compile(r"(?!\.{1,2}$)[^\\:\x00-\x1f\x7f\ud800-\udfff]+")
# What zipfile raises for a wrong byte depends on where it lies.
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)


@dataclass(frozen=True)
class Kind:
    name: str
    manifest: str
    to_load: str
    loaded: str
    needs: tuple[str, ...] = ()
    most_in_manifest: int = 256 * _MIB
    most_members: float = math.inf
    most_bytes: float = math.inf


BACKUP = Kind("backup", "qrelsmith-backup.json", "restore", "restored", needs=(SECRET_KEY,))
PROJECT = Kind(
    "project archive",
    "qrelsmith-project.json",
    "import",
    "imported",
    most_in_manifest=32 * _MIB,
    most_members=100_000,
    most_bytes=100 * _GIB,
)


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
    def __init__(self, zipped: ZipFile, kind: Kind) -> None:
        self._zipped, self._kind = zipped, kind
        self._made = datetime.now(UTC).isoformat(timespec="seconds")
        self._sha256: dict[str, str] = {}

    def add(self, member: str, chunks: Iterable[bytes]) -> None:
        digest = hashlib.sha256()
        with self._zipped.open(member, "w", force_zip64=True) as target:
            for chunk in chunks:
                digest.update(chunk)
                target.write(chunk)
        self._sha256[member] = digest.hexdigest()

    def add_table(self, table: str, batches: Iterable[list[bytes]]) -> int:
        """Returns the number of rows."""
        count = 0

        def chunks() -> Iterator[bytes]:
            nonlocal count
            for lines in batches:
                count += len(lines)
                yield b"".join(lines)

        self.add(member_of(table), chunks())
        return count

    def finish(self, migrations: list[str], tables: dict[str, Table]) -> Manifest:
        manifest = Manifest(version("qrelsmith"), self._made, migrations, tables, self._sha256)
        text = json.dumps({"format": FORMAT, **asdict(manifest)}, indent=1)
        self._zipped.writestr(self._kind.manifest, text)
        _check_size(self._zipped, self._kind)
        return manifest


@contextmanager
def writing(file: IO[bytes], kind: Kind = BACKUP) -> Iterator[Writer]:
    """In place of whatever the file holds."""
    file.seek(0)
    file.truncate()
    # The quickest level, because the processor is shared with those who judge.
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
        yield Writer(zipped, kind)


@dataclass(frozen=True)
class Archive:
    name: str
    manifest: Manifest
    zipped: ZipFile
    kind: Kind


@contextmanager
def verified(path: Path, kind: Kind = BACKUP) -> Iterator[Archive]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})", file=str(path)) from error
    with file:
        yield verify(file, str(path), kind)


def verify(file: IO[bytes], name: str, kind: Kind) -> Archive:
    """The archive, once every byte of it has been read and found right."""
    try:
        if file.read(2) != b"PK":
            raise InputError(f"is not a qrelsmith {kind.name}")
        zipped = ZipFile(file)
        _check_size(zipped, kind)
        manifest = _manifest_of(zipped, kind)
        _check_members(zipped, manifest, kind)
    except InputError as error:
        raise InputError(error.cause, file=name) from error
    except _DAMAGE as error:
        raise InputError(f"is damaged or cut short ({error})", file=name) from error
    return Archive(name, manifest, zipped, kind)


def _check_size(zipped: ZipFile, kind: Kind) -> None:
    """By the sizes that it states, beyond which zipfile reads nothing."""
    members = zipped.infolist()
    if len(members) > kind.most_members:
        raise InputError(f"has more than the {kind.most_members:,} files that an archive may have")
    if sum(member.file_size for member in members) > kind.most_bytes:
        raise InputError(f"unpacks to more than {kind.most_bytes / _GIB:g} GiB, which is the limit")
    # The other methods unpack a block whole, however large it gets.
    if {member.compress_type for member in members} - {ZIP_DEFLATED, ZIP_STORED}:
        raise InputError("is damaged, or was packed again with another method than Deflate")


def _manifest_of(zipped: ZipFile, kind: Kind) -> Manifest:
    if kind.manifest not in zipped.namelist():
        raise InputError(f"is not a qrelsmith {kind.name}: it has no {kind.manifest}")
    with zipped.open(kind.manifest) as member:
        told = json.loads(member.read(kind.most_in_manifest))
    try:
        if _a(int, told["format"]) > FORMAT:
            raise InputError(newer(told["version"], kind))
        tables = {
            name: Table(_texts(each["columns"]), _a(int, each["rows"]), _a(int, each["last_id"]))
            for name, each in _a(dict, told["tables"]).items()
        }
        made = datetime.fromisoformat(told["made"]).isoformat()
        migrations, sha256 = _texts(told["migrations"]), _a(dict, told["sha256"])
        return Manifest(_a(str, told["version"]), made, migrations, tables, sha256)
    except (KeyError, TypeError) as error:
        raise InputError(f"is damaged: {kind.manifest} is incomplete") from error


def newer(made_by: object, kind: Kind) -> str:
    return f"was made by a newer qrelsmith ({quoted(made_by)}). Upgrade, then {kind.to_load} it."


def _check_members(zipped: ZipFile, manifest: Manifest, kind: Kind) -> None:
    for name in manifest.files:
        if not all(_PART_OF_A_PATH.fullmatch(part) for part in name.split("/")):
            raise InputError(f"names a file outside the data folder: {quoted(name)}")
    needed = {*kind.needs, *map(member_of, manifest.tables), *manifest.sha256}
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
