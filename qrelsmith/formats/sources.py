"""From a path or an open file, plain or gzipped, to its content."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from qrelsmith.errors import InputError
from qrelsmith.formats.content import GZIP, Block, Content, Line
from qrelsmith.formats.hints import Hinted, Plain, hints_of

__all__ = [
    "Block",
    "Content",
    "Line",
    "Source",
    "open_binary",
    "open_content",
    "read_blocks",
    "read_lines",
    "source_name",
]

Source = Plain | Hinted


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
        start = source.read(len(GZIP))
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
        yield stream, stream.peek(len(GZIP))


@contextmanager
def open_content(source: Source, name: str, *, limit: int | None) -> Iterator[Content]:
    with open_binary(source, name) as (raw, start):
        yield Content(raw, name, hints_of(source), packed=start.startswith(GZIP), limit=limit)


def read_blocks(source: Source, name: str, *, size: int, limit: int | None) -> Iterator[Block]:
    with open_content(source, name, limit=limit) as content:
        yield from content.blocks(size)


def read_lines(source: Source, name: str, *, limit: int | None) -> Iterator[Line]:
    with open_content(source, name, limit=limit) as content:
        yield from content.lines()
