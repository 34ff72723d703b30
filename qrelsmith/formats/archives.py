"""The files in a zip or a tar, one at a time. A member's name is only ever shown, never opened.

`listings` is imported only for an archive, so that scoring a plain file starts no later.
"""

import gzip
import os
import re
import shutil
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING, cast

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.content import GZIP
from qrelsmith.formats.hints import Hinted, hints_of
from qrelsmith.formats.limits import MAX_TREC_BYTES, MIB
from qrelsmith.formats.sources import Content, Source, open_binary, open_content, source_name

if TYPE_CHECKING:
    from qrelsmith.formats.listings import Entry

MAX_MEMBERS = 1000
MAX_UNPACKED_BYTES = 4096 * MIB

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_TAR = re.compile(rb".{257}ustar(\x0000|  \x00)", re.DOTALL)
_BAD_GZIP = (gzip.BadGzipFile, zlib.error, EOFError)
_CLUTTER = re.compile(
    r"(^|/)(__MACOSX/|\.[^./]|(thumbs\.db|desktop\.ini|(readme|licen[cs]e)(\.(md|txt|rst))?)$)",
    re.IGNORECASE,
)


def can_be_read_twice(source: Source) -> bool:
    """Unlike a pipe."""
    plain = source.source if isinstance(source, Hinted) else source
    return not isinstance(plain, str | os.PathLike) or os.path.isfile(plain)  # noqa: PTH113


def is_archive(source: Source, *, name: str | None = None) -> bool:
    """Whether it is a zip or a tar, plain or gzipped. A workbook is not, though it is a zip."""
    if not can_be_read_twice(source):
        return False
    name = source_name(source, name)
    with open_binary(source, name) as (raw, start), ExitStack() as stack:
        stack.callback(raw.seek, 0)
        file, head = _without_gzip(raw, start)
        if not head.startswith(_ZIP):
            return bool(_TAR.match(head))
        try:
            with _refusing_damage(name):
                entries = _entries(file, head, name, stack)
                return all(entry.name != "xl/workbook.xml" for entry in entries)
        except InputError:
            # `members` will say what is wrong with it.
            return True


def members(
    source: Source, *, name: str | None = None, limit: int = MAX_UNPACKED_BYTES
) -> Generator[tuple[str, IO[bytes]], None, None]:
    """Each file's path in the archive and its content, which stays open until the next is taken.

    The whole listing is held to the limits before the first file comes.
    """
    name = source_name(source, name)
    with open_binary(source, name) as (raw, start), ExitStack() as stack:
        with _refusing_damage(name):
            entries = _checked(_entries(*_without_gzip(raw, start), name, stack), name, limit)
        room = limit - sum(entry.size for entry in entries)
        for entry in entries:
            with SpooledTemporaryFile(16 * MIB) as copy:
                with _refusing_damage(name), entry.open() as content:
                    shutil.copyfileobj(content, copy)
                size = _size_if_gzipped(copy, min(room, MAX_TREC_BYTES) + 1)
                _check_member(entry.name, size, name)
                if (room := room - size) < 0:
                    raise _too_large(name, limit)
                if is_archive(copy, name=name):
                    cause = (
                        f"{quoted(entry.name)} is an archive too; pack its files with the others"
                    )
                    raise InputError(cause, file=name)
                yield entry.name, copy


def files_in(source: Source, name: str, *, limit: int) -> Generator[Content, None, None]:
    """The content of each file of an archive, under its hints. Or else of just this file."""
    if not is_archive(source, name=name):
        with open_content(source, name, limit=limit) as content:
            yield content
        return
    for path, file in members(source, name=name, limit=limit):
        with open_content(Hinted(file, hints_of(source)), f"{name}/{path}", limit=limit) as content:
            yield content


@contextmanager
def only_file(source: Source, name: str, *, limit: int) -> Iterator[Content]:
    """The content of a file, or of an archive's only one."""
    if is_archive(source, name=name):
        with closing(members(source, name=name, limit=limit)) as files:
            paths = [path for path, _ in islice(files, 2)]
        if len(paths) > 1:
            cause = f"one file is read here, but this archive has {quoted(paths[0])} and more"
            raise InputError(cause, file=name)
    with closing(files_in(source, name, limit=limit)) as contents:
        yield next(contents)


def _entries(file: IO[bytes], head: bytes, name: str, stack: ExitStack) -> Iterator["Entry"]:
    from qrelsmith.formats.listings import tar_entries, zip_entries

    file.seek(0)
    return (zip_entries if head.startswith(_ZIP) else tar_entries)(file, name, stack)


def _checked(entries: Iterator["Entry"], name: str, limit: int) -> list["Entry"]:
    kept, total = [], 0
    for entry in entries:
        total += entry.size
        if total > limit:
            raise _too_large(name, limit)
        path = entry.name.replace("\\", "/").removeprefix("./")
        _check_member(path, entry.size, name)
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


def _check_member(path: str, size: int, name: str) -> None:
    if size > MAX_TREC_BYTES:
        cause = f"is larger than the limit of {MAX_TREC_BYTES // MIB:,} MiB, unpacked"
        raise InputError(f"{quoted(path)} {cause}", file=name)


def _without_gzip(raw: IO[bytes], start: bytes) -> tuple[IO[bytes], bytes]:
    """The file, and enough of its start to know an archive by."""
    is_packed = start.startswith(GZIP)
    file = cast(IO[bytes], gzip.GzipFile(fileobj=raw, mode="rb")) if is_packed else raw
    with suppress(*_BAD_GZIP):
        return file, file.read(512)
    return file, b""


def _size_if_gzipped(file: IO[bytes], most: int) -> int:
    file.seek(0)
    unpacked = gzip.GzipFile(fileobj=file, mode="rb")
    size = 0
    # Whoever reads a damaged member will say so.
    with suppress(*_BAD_GZIP):
        while size < most and (chunk := unpacked.read(MIB)):
            size += len(chunk)
    return size


def _too_large(name: str, limit: int) -> InputError:
    cause = f"the archive is larger than the limit of {limit // MIB:,} MiB, unpacked"
    return InputError(cause, file=name)


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    from qrelsmith.formats.listings import DAMAGE

    try:
        yield
    except InputError:
        raise
    except DAMAGE:
        raise InputError("the archive is truncated or damaged", file=name) from None
