"""The files in a zip or a tar, one at a time. A member's name is only ever shown, never opened."""

import gzip
import os
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple, cast

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.limits import MAX_TREC_BYTES, MIB
from qrelsmith.formats.sources import Source, open_binary, source_name

MAX_MEMBERS = 1000
MAX_UNPACKED_BYTES = 4096 * MIB
MAX_LISTING_BYTES = 8 * MIB

_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_TAR = re.compile(rb".{257}ustar(\x0000|  \x00)", re.DOTALL)
_CLUTTER = re.compile(
    r"(^|/)(__MACOSX/|\.[^./]|(thumbs\.db|desktop\.ini|(readme|licen[cs]e)(\.(md|txt|rst))?)$)",
    re.IGNORECASE,
)
# The standard library lets all of these out of a damaged archive.
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError),
    *(ValueError, IndexError, OverflowError, NotImplementedError, RecursionError),
)


class _Entry(NamedTuple):
    name: str
    size: int
    fault: str | None
    open: Callable[[], Any]


def is_archive(source: Source) -> bool:
    """Whether it is a zip or a tar, plain or gzipped. A workbook is not, though it is a zip."""
    name = source_name(source, None)
    plain = getattr(source, "source", source)
    # What is read from a pipe is gone.
    if isinstance(plain, str | os.PathLike) and not os.path.isfile(plain):  # noqa: PTH113
        return False
    with open_binary(source, name) as (raw, start):
        try:
            head = _unpacking(raw, start).read(512)
            if not head.startswith(_ZIP):
                return bool(_TAR.match(head))
            with _refusing_damage(name), ExitStack() as stack:
                entries = _zip_entries(raw, start, name, stack)
                return all(entry.name != "[Content_Types].xml" for entry in entries)
        except InputError:
            return True  # So that `members` says what is wrong with it.
        except _DAMAGE:
            return False
        finally:
            raw.seek(0)


def members(source: Source, *, name: str | None = None) -> Iterator[tuple[str, IO[bytes]]]:
    """Each file's path in the archive and its content, which stays open until the next is taken.

    The whole listing is held to the limits before the first file comes.
    """
    name = source_name(source, name)
    with open_binary(source, name) as (raw, start), ExitStack() as stack:
        with _refusing_damage(name):
            is_zip = _unpacking(raw, start).read(4).startswith(_ZIP)
            entries = _checked(
                (_zip_entries if is_zip else _tar_entries)(raw, start, name, stack), name
            )
        room = MAX_UNPACKED_BYTES - sum(entry.size for entry in entries)
        for entry in entries:
            with SpooledTemporaryFile(16 * MIB) as copy:
                with _refusing_damage(name), entry.open() as content:
                    shutil.copyfileobj(content, copy)
                room -= _size_if_gzipped(copy, min(room, MAX_TREC_BYTES) + 1)
                if room < 0:
                    raise _too_large(name)
                copy.seek(0)
                yield entry.name, copy


class _Metered:
    """A file that gives out only so much while it is listed, since a listing is held in memory."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable
        self.allowance: float = MAX_LISTING_BYTES

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(int(min(size if size >= 0 else MIB, self.allowance + 1)))
        self.allowance -= len(data)
        if self.allowance < 0:
            limit = f"{MAX_LISTING_BYTES // MIB} MiB"
            cause = f"the archive's list of files is larger than the limit of {limit}"
            raise InputError(cause, file=self._name)
        return data


def _zip_entries(raw: IO[bytes], start: bytes, name: str, stack: ExitStack) -> Iterator[_Entry]:
    file = _unpacking(raw, start)
    # A zip is read from its end, which in a gzipped one takes unpacking all of it.
    if file is not raw and file.seek(MAX_TREC_BYTES + 1) > MAX_TREC_BYTES:
        raise _too_large(name, MAX_TREC_BYTES)
    metered = _Metered(file, name)
    archive = stack.enter_context(zipfile.ZipFile(cast(IO[bytes], metered)))
    metered.allowance = float("inf")
    for each in archive.infolist():
        fault = None
        if each.flag_bits & 1:
            fault = "is locked with a password"
        elif stat.S_ISLNK(each.external_attr >> 16):
            fault = "is a link, not a file"
        # Python unpacks the other methods without a bound on memory.
        elif each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            fault = "is not packed with deflate, zip's usual method"
        if not each.filename.endswith(("/", "\\")):
            yield _Entry(each.filename, each.file_size, fault, partial(archive.open, each))


def _tar_entries(raw: IO[bytes], start: bytes, name: str, stack: ExitStack) -> Iterator[_Entry]:
    metered = _Metered(_unpacking(raw, start), name)
    archive = stack.enter_context(tarfile.open(fileobj=cast(IO[bytes], metered), mode="r:"))  # noqa: SIM115
    for each in archive:
        if each.size < 0:
            raise tarfile.ReadError
        if not each.isdir():
            fault = None if each.isfile() else "is a link or a device, not a file"
            yield _Entry(each.name, each.size, fault, partial(archive.extractfile, each))
    # tarfile takes a damaged or missing header for the end, which would lose the files after it.
    metered.seek(archive.offset)
    if metered.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError
    # Only at its end does gzip find out whether the data was sound.
    metered.seek(archive.offset + MIB)
    metered.allowance = float("inf")


def _checked(entries: Iterator[_Entry], name: str) -> list[_Entry]:
    kept, total = [], 0
    for entry in entries:
        total += entry.size
        if total > MAX_UNPACKED_BYTES:
            raise _too_large(name)
        path = entry.name.replace("\\", "/").removeprefix("./")
        if entry.size > MAX_TREC_BYTES:
            cause = f"is larger than the limit of {MAX_TREC_BYTES // MIB:,} MiB, unpacked"
            raise InputError(f"{quoted(path)} {cause}", file=name)
        if _CLUTTER.search(path):
            continue
        if entry.fault:
            raise InputError(f"{quoted(path)} {entry.fault}; pack it again", file=name)
        printable = "".join(each if each.isprintable() else "?" for each in path[-255:])
        kept.append(entry._replace(name=printable or "?"))
        if len(kept) > MAX_MEMBERS:
            cause = f"the archive has more files than the limit of {MAX_MEMBERS:,}"
            raise InputError(cause, file=name)
    if not kept:
        raise InputError("the archive holds no file to read", file=name)
    return kept


def _unpacking(raw: IO[bytes], start: bytes) -> IO[bytes]:
    raw.seek(0)
    is_packed = start.startswith(_GZIP)
    return cast(IO[bytes], gzip.GzipFile(fileobj=raw, mode="rb")) if is_packed else raw


def _size_if_gzipped(file: IO[bytes], most: int) -> int:
    file.seek(0)
    # Whoever reads a damaged member will say so.
    with suppress(*_DAMAGE):
        return gzip.GzipFile(fileobj=file, mode="rb").seek(most)
    return 0


def _too_large(name: str, limit: int | None = None) -> InputError:
    size = (limit or MAX_UNPACKED_BYTES) // MIB
    return InputError(f"the archive is larger than the limit of {size:,} MiB, unpacked", file=name)


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE:
        raise InputError("the archive is truncated or damaged", file=name) from None
