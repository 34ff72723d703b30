"""What an open file holds once any gzip is undone: lines of UTF-8, a zip or Parquet."""

import gzip
import io
import os
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain
from typing import IO, Literal, NamedTuple

import numpy as np

from qrelsmith.errors import InputError
from qrelsmith.formats.decoding import as_utf8, check_mark, checked_utf8, codec_of
from qrelsmith.formats.hints import Hints
from qrelsmith.formats.limits import (
    ANY_RATIO_BYTES,
    MAX_LINE_BYTES,
    MAX_LINES,
    MAX_PACKING_RATIO,
    MIB,
)

Line = tuple[int, str]

GZIP = b"\x1f\x8b"
_GZIP_BEST_RATIO = 1032
_SAMPLE_BYTES, _SUSPICIOUS_BYTES = 4096, 100 * 4096
_OPENING_BYTES = 64 * 1024
_ZIP, _PARQUET = b"PK\x03\x04", (b"PAR1\x15", b"PAR1\x19")
_NOT_TEXT: dict[bytes | tuple[bytes, ...], str] = {
    _ZIP: "a zip archive or an xlsx workbook",
    b"\xd0\xcf\x11\xe0": "an xls workbook, or one with a password",
    _PARQUET: "a Parquet file",
    b"BZh91AY": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x28\xb5\x2f\xfd": "a zstd archive",
    GZIP: "gzipped twice",
}


class Block(NamedTuple):
    """Whole lines of valid UTF-8, each ending in LF."""

    first_line: int
    data: bytes


class Content:
    """Its start can be looked at freely. The whole can be read once, so that a pipe will do."""

    def __init__(
        self, raw: IO[bytes], name: str, hints: Hints, *, packed: bool, limit: int | None
    ) -> None:
        self.name, self.hints, self.limit = name, hints, limit
        self._raw, self._packed = raw, packed
        self._stream = gzip.GzipFile(fileobj=raw, mode="rb") if packed else raw
        with self._unpacking():
            self._measure()
            self._start = self._stream.read(_OPENING_BYTES)

    @property
    def kind(self) -> Literal["text", "zip", "parquet"]:
        if self._start.startswith(_ZIP):
            return "zip"
        return "parquet" if self._start.startswith(_PARQUET) else "text"

    @cached_property
    def opening(self) -> str:
        """The start of the text, to tell its format by. Faults in it are refused on reading."""
        text = self._start.decode(codec_of(self.hints.encoding, self.name), errors="replace")
        return re.sub(r"\r\n?", "\n", text.replace("\ufeff", ""))

    def blocks(self, size: int = MIB // 4, *, whole_lines: bool = True) -> Iterator[Block]:
        """About `size` bytes at a time, with line ends made LF and byte-order marks dropped.

        Without `whole_lines`, a block may end after a comma, since JSON can be one endless line.
        """
        line, rest, held = 1, b"", b""
        for unpacked in self._text_chunks(size):
            chunk = held + unpacked
            # A final CR may be the first half of a CRLF, so it waits for the next chunk.
            held = b"\r" if chunk.endswith(b"\r") else b""
            if b"\r" in chunk:
                chunk = chunk.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            mark = b"\n" if whole_lines or b"\n" in chunk else b","
            end = chunk.rfind(mark) + 1
            if len(rest) + (chunk.find(mark) if end else len(chunk)) > MAX_LINE_BYTES:
                cause = f"the line is longer than the limit of {MAX_LINE_BYTES // MIB} MiB"
                raise InputError(cause, file=self.name, line=line)
            if not end:
                rest += chunk
                continue
            data, rest = rest + memoryview(chunk)[:end], chunk[end:]
            block, line = (
                Block(line, checked_utf8(data, line, self.name)),
                line + _count_lines(data),
            )
            self._check_lines(line - 1)
            yield block
        if rest or held:
            yield Block(line, checked_utf8(rest + b"\n", line, self.name))

    def lines(self) -> Iterator[Line]:
        """Every line with its number, blank ones too."""
        return chain.from_iterable(
            enumerate(data.decode().split("\n")[:-1], first) for first, data in self.blocks()
        )

    @contextmanager
    def on_disk(self) -> Iterator[IO[bytes]]:
        """An unbuffered file, at no particular place, that another process can be handed."""
        raw = self._raw
        unbuffered = raw.raw if isinstance(raw, io.BufferedReader) and not self._packed else None
        if not (isinstance(unbuffered, io.FileIO) and raw.seekable()):
            with tempfile.TemporaryFile(buffering=0) as copy:
                copy.writelines(self._chunks(MIB))
                yield copy
            return
        place = unbuffered.tell()
        try:
            yield unbuffered
        finally:
            # The buffer in front of the file must find it as it left it.
            with suppress(ValueError):
                unbuffered.seek(place)
                raw.tell()

    def check_size(self, size: int, *, packed: int = 0) -> None:
        """Refuse `size` bytes if they are too many, or too many to have come of `packed`."""
        if self.limit is not None:
            if size > self.limit:
                cause = f"the file is larger than the limit of {self.limit // MIB:,} MiB, unpacked"
                raise InputError(cause, file=self.name)
        elif packed and size > max(ANY_RATIO_BYTES, packed * MAX_PACKING_RATIO):
            cause = f"the file unpacks to more than the limit of {MAX_PACKING_RATIO} times its size"
            raise InputError(cause, file=self.name)

    def _measure(self) -> None:
        """Much quicker than parsing up to the limit, and it takes no memory."""
        if self.limit is not None and self._raw.seekable():
            total = self._raw.seek(0, os.SEEK_END)
            self._raw.seek(0)
            if self._packed and total * _GZIP_BEST_RATIO > self.limit:
                total = self._stream.seek(self.limit + 1)
                self._stream.seek(0)
            self.check_size(total)
        if self._packed and self._raw.seekable() and _packs_suspiciously(self._raw):
            total = lines = 0
            while chunk := self._stream.read(MIB):
                total, lines = total + len(chunk), lines + _count_lines(chunk)
                self.check_size(total, packed=self._raw.tell())
                self._check_lines(lines)
            self._stream.seek(0)

    def _check_lines(self, count: int) -> None:
        if self.limit is not None and count > MAX_LINES:
            cause = f"the file has more lines than the limit of {MAX_LINES:,}"
            raise InputError(cause, file=self.name)

    def _chunks(self, size: int) -> Iterator[bytes]:
        start, total = io.BytesIO(self._start), 0
        can_tell = self._packed and self._raw.seekable()
        with self._unpacking():
            while chunk := (part := start.read(size)) + self._stream.read(size - len(part)):
                total += len(chunk)
                self.check_size(total, packed=self._raw.tell() if can_tell else 0)
                yield chunk

    def _text_chunks(self, size: int) -> Iterator[bytes]:
        for signature, kind in _NOT_TEXT.items():
            if self._start.startswith(signature):
                cause = f"this is {kind}; save it as UTF-8 text, plain or gzipped"
                raise InputError(cause, file=self.name)
        codec = codec_of(self.hints.encoding, self.name)
        check_mark(self._start, codec, self.name)
        chunks = self._chunks(size)
        return chunks if codec == "utf-8" else as_utf8(chunks, codec, self.name)

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError("the gzip data is truncated or damaged", file=self.name) from None


def _packs_suspiciously(raw: IO[bytes]) -> bool:
    sample = io.BytesIO(raw.read(_SAMPLE_BYTES))
    raw.seek(0)
    with suppress(EOFError):
        return gzip.GzipFile(fileobj=sample).seek(_SUSPICIOUS_BYTES) == _SUSPICIOUS_BYTES
    return False


def _count_lines(data: bytes) -> int:
    # Three times as fast as bytes.count.
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
