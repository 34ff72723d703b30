"""The rows of a Parquet file, a slice at a time, as values that JSON could hold."""

import math
import os
from collections.abc import Iterable, Iterator
from typing import IO, Any

import polars as pl

from qrelsmith.errors import InputError
from qrelsmith.formats.capped import output_of
from qrelsmith.formats.limits import MAX_COLUMNS, MAX_LINE_BYTES, MAX_LINES, MIB
from qrelsmith.formats.parquet_footer import measure
from qrelsmith.formats.sieve import Sieve
from qrelsmith.formats.sources import Content

_SLICE_BYTES, _SLICE_ROWS = 16 * MIB, 50_000
_PANDAS_ROW_NUMBERS = "__index_level_0__"
_DAMAGE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, OverflowError)


def read_parquet(
    content: Content, sieve: Sieve | None = None
) -> Iterator[tuple[int, dict[str, Any]]]:
    """A row's number from 1 stands for its line."""
    with content.on_disk() as file:
        try:
            for first, frame in _slices(file, content):
                lines: Iterable[int] = range(first, first + frame.height)
                if sieve and sieve.key and _is_exact(frame.schema[sieve.key]):
                    wanted = frame[sieve.key].cast(pl.String).is_in(list(sieve.ids))
                    lines, frame = wanted.arg_true().cast(pl.Int64) + first, frame.filter(wanted)
                yield from _rows(frame, lines, content.name)
        except InputError:
            raise
        except (*_DAMAGE, ValueError):
            raise InputError(
                "the Parquet file is truncated or damaged", file=content.name
            ) from None


def _slices(file: IO[bytes], content: Content) -> Iterator[tuple[int, pl.DataFrame]]:
    """Each with the number of its first row."""
    packed, (rows, size) = os.fstat(file.fileno()).st_size, measure(file)
    content.check_size(max(rows, size), packed=packed)
    if content.limit is not None and rows > MAX_LINES:
        cause = f"the file has more rows than the limit of {MAX_LINES:,}"
        raise InputError(cause, file=content.name)
    step, done, text = min(rows * _SLICE_BYTES // max(size, 1) + 1, _SLICE_ROWS), 0, 0
    advice = "write it again, with smaller row groups"
    with output_of(
        "parquet_process.py",
        file,
        rows,
        step,
        name=content.name,
        kind="Parquet file",
        advice=advice,
    ) as output:
        while length := int.from_bytes(output.read(8)):
            frame = pl.read_ipc(output.read(length)).drop(_PANDAS_ROW_NUMBERS, strict=False)
            # A text that many rows share is stored once, so the footer counts it once.
            content.check_size(text := text + _checked_text(frame, content.name), packed=packed)
            # Whoever shows progress looks at how far the file has been read.
            file.seek(packed * done // rows)
            yield done + 1, frame
            done += frame.height
    if done != rows:
        raise ValueError


def _checked_text(frame: pl.DataFrame, name: str) -> int:
    """Its size in bytes."""
    if frame.width > MAX_COLUMNS:
        raise InputError(f"the file has more columns than the limit of {MAX_COLUMNS:,}", file=name)
    sizes = [each.cast(pl.Int64) for column in frame for each in _text_sizes(column)]
    if any((each > MAX_LINE_BYTES).any() for each in sizes):
        cause = f"a cell is longer than the limit of {MAX_LINE_BYTES // MIB} MiB"
        raise InputError(cause, file=name)
    return sum(int(each.sum()) for each in sizes)


def _text_sizes(column: pl.Series) -> Iterator[pl.Series]:
    if column.dtype == pl.String:
        yield column.str.len_bytes()
    elif column.dtype == pl.Binary:
        yield column.bin.size()
    elif column.dtype in (pl.Categorical, pl.Enum):
        yield column.cat.len_bytes()
    elif column.dtype in (pl.List, pl.Array):
        yield from _text_sizes(column.explode())
    elif column.dtype == pl.Struct:
        for field in column.struct.unnest():
            yield from _text_sizes(field)


def _rows(
    frame: pl.DataFrame, lines: Iterable[int], name: str
) -> Iterator[tuple[int, dict[str, Any]]]:
    unusual = [
        column.name
        for column in frame
        if not _is_exact(column.dtype)
        or (column.dtype == pl.String and column.str.contains("\0", literal=True).any())
    ]
    for line, fields in zip(lines, frame.iter_rows(named=True, buffer_size=32), strict=True):
        for key in unusual:
            fields[key] = _plain(fields[key], name, line)
        if any(value not in (None, "") for value in fields.values()):
            yield line, fields


def _is_exact(kind: pl.DataType) -> bool:
    return kind == pl.String or kind.is_integer()


def _plain(value: Any, name: str, line: int) -> Any:
    if isinstance(value, float):
        if not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        # pandas makes floats of a column of integers that has a gap.
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if isinstance(value, list):
        return [_plain(part, name, line) for part in value]
    if isinstance(value, dict):
        return {str(key): _plain(part, name, line) for key, part in value.items()}
    if isinstance(value, bytes):
        # Old writers store text as bytes. Other bytes, such as a picture's, are left out.
        text = value.decode(errors="replace")
        return None if "\0" in text or "\ufffd" in text else text
    if isinstance(value, str) and "\0" in value:
        raise InputError("a cell holds a NUL character, which is not text", file=name, line=line)
    return value if value is None or isinstance(value, int) else str(value)
