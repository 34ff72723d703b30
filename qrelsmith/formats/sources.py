"""From a path or an open file, plain or gzipped, to numbered lines of UTF-8."""

import codecs
import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from qrelsmith.errors import InputError
from qrelsmith.formats.hints import Hinted, Plain
from qrelsmith.formats.limits import MAX_LINE_BYTES, MAX_LINES, MIB

Source = Plain | Hinted
Line = tuple[int, str]

_GZIP = b"\x1f\x8b"
_GZIP_BEST_RATIO = 1032
_NOT_TEXT: dict[bytes | tuple[bytes, ...], str] = {
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "UTF-16 text",
    b"PK\x03\x04": "a zip archive or an xlsx workbook",
    b"\xd0\xcf\x11\xe0": "an xls workbook",
    b"PAR1\x15": "a Parquet file",
    b"BZh91AY": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x28\xb5\x2f\xfd": "a zstd archive",
    _GZIP: "gzipped twice",
}


class Block(NamedTuple):
    """Whole lines of valid UTF-8, each ending in LF."""

    first_line: int
    data: bytes


def source_name(source: Source, name: str | None) -> str:
    """What messages call the file."""
    if name:
        return name
    source = source.source if isinstance(source, Hinted) else source
    if isinstance(source, str | os.PathLike):
        # A file's name need not be valid UTF-8, but it must be possible to print it.
        return os.fspath(source).encode(errors="backslashreplace").decode()
    own = getattr(source, "name", None)
    return own if isinstance(own, str) and own else "the file"


@contextmanager
def open_binary(source: Source, name: str) -> Iterator[tuple[IO[bytes], bytes]]:
    """The file at its start, and its first bytes. A file that came open stays open."""
    source = source.source if isinstance(source, Hinted) else source
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "read"):
            raise InputError(f"expected a path or an open file, not {type(source).__name__}")
        if not isinstance(source.read(0), bytes):
            raise InputError("the file is open as text; open it with mode 'rb'", file=name)
        if not source.seekable():
            raise InputError("the stream cannot be rewound; pass a path or a BytesIO", file=name)
        source.seek(0)
        start = source.read(len(_GZIP))
        source.seek(0)
        yield source, start
        return
    try:
        stream = Path(source).open("rb")  # noqa: SIM115 (closed below; only opening is guarded)
    except IsADirectoryError:
        raise InputError("this is a directory, not a file", file=name) from None
    except OSError as error:
        raise InputError(f"cannot be opened: {error.strerror}", file=name) from None
    with stream:
        # Peeking, unlike seeking, also works on a pipe.
        yield stream, stream.peek(len(_GZIP))


def read_blocks(source: Source, name: str, *, size: int, limit: int | None) -> Iterator[Block]:
    """About `size` bytes at a time, with line ends made LF and byte-order marks dropped."""
    line, rest, held = 1, b"", b""
    for unpacked in _unpacked_chunks(source, name, size, limit):
        chunk = held + unpacked
        # A final CR may be the first half of a CRLF, so it waits for the next chunk.
        held = b"\r" if chunk.endswith(b"\r") else b""
        if b"\r" in chunk:
            chunk = chunk.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        end = chunk.rfind(b"\n") + 1
        if len(rest) + (chunk.find(b"\n") if end else len(chunk)) > MAX_LINE_BYTES:
            cause = f"the line is longer than the limit of {MAX_LINE_BYTES // MIB} MiB"
            raise InputError(cause, file=name, line=line)
        if not end:
            rest += chunk
            continue
        data, rest = rest + memoryview(chunk)[:end], chunk[end:]
        block, line = _checked_block(data, line, name), line + _count_lines(data)
        if limit is not None and line - 1 > MAX_LINES:
            cause = f"the file has more lines than the limit of {MAX_LINES:,}"
            raise InputError(cause, file=name)
        yield block
    if rest or held:
        yield _checked_block(rest + b"\n", line, name)


def read_lines(source: Source, name: str, *, limit: int | None) -> Iterator[Line]:
    """Every line with its number, blank ones too."""
    for block in read_blocks(source, name, size=MIB // 4, limit=limit):
        yield from enumerate(block.data.decode().split("\n")[:-1], block.first_line)


def _unpacked_chunks(source: Source, name: str, size: int, limit: int | None) -> Iterator[bytes]:
    with open_binary(source, name) as (raw, start):
        packed = start.startswith(_GZIP)
        stream = gzip.GzipFile(fileobj=raw, mode="rb") if packed else raw
        try:
            # Measuring first is much quicker than parsing up to the limit, and takes no memory.
            if limit is not None and raw.seekable():
                total = raw.seek(0, os.SEEK_END)
                raw.seek(0)
                if packed and total * _GZIP_BEST_RATIO > limit:
                    total = stream.seek(limit + 1)
                    stream.seek(0)
                _check_size(total, limit, name)
            total = 0
            while chunk := stream.read(size):
                if total == 0:
                    _refuse_other_kinds(chunk, name)
                total += len(chunk)
                _check_size(total, limit, name)
                yield chunk
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError("the gzip data is truncated or damaged", file=name) from None


def _count_lines(data: bytes) -> int:
    # Three times as fast as bytes.count.
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def _check_size(size: int, limit: int | None, name: str) -> None:
    if limit is not None and size > limit:
        cause = f"the file is larger than the limit of {limit // MIB:,} MiB, unpacked"
        raise InputError(cause, file=name)


def _refuse_other_kinds(start: bytes, name: str) -> None:
    for signature, kind in _NOT_TEXT.items():
        if start.startswith(signature):
            raise InputError(f"this is {kind}; save it as UTF-8 text, plain or gzipped", file=name)


def _checked_block(data: bytes, first_line: int, name: str) -> Block:
    def refusal(cause: str, offset: int) -> InputError:
        line = first_line + data.count(b"\n", 0, offset)
        return InputError(f"{cause}; save the file as UTF-8 text", file=name, line=line)

    if b"\0" in data:
        raise refusal("there is a NUL byte, as in UTF-16 or binary data", data.index(b"\0"))
    if data.isascii():
        return Block(first_line, data)
    try:
        data.decode()
    except UnicodeDecodeError as error:
        raise refusal(f"byte 0x{data[error.start]:02X} is not UTF-8", error.start) from None
    # Concatenated files carry a mark at the start of each part.
    mark = codecs.BOM_UTF8
    return Block(first_line, data.removeprefix(mark).replace(b"\n" + mark, b"\n"))
