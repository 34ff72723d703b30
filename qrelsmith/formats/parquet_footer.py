"""How much a Parquet file unpacks to, which its footer states and Polars does not tell."""

import io
import os
from typing import IO, Any

from qrelsmith.formats.limits import MAX_JSON_DEPTH, MAX_LINE_BYTES

# The types of Thrift's compact protocol, in which the footer is written.
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _, _STRUCT = range(1, 13)
# Fields, by their numbers in parquet.thrift.
_ROW_GROUPS, _CHUNKS, _GROUP_ROWS, _CHUNK_METADATA, _VALUES, _UNPACKED_BYTES = 4, 1, 3, 3, 5, 6


def measure(file: IO[bytes]) -> tuple[int, int]:
    """Rows and bytes. A value counts for a byte at least, since a run of them packs to nothing.

    Raises ValueError if the footer is damaged.
    """
    try:
        file.seek(-8, os.SEEK_END)
        size = int.from_bytes(file.read(4), "little")
        if file.read() != b"PAR1" or size > 4 * MAX_LINE_BYTES:
            raise ValueError
        file.seek(-8 - size, os.SEEK_END)
        groups = _value(io.BytesIO(file.read(size)), _STRUCT, 0)[_ROW_GROUPS]
        chunks = [chunk[_CHUNK_METADATA] for group in groups for chunk in group[_CHUNKS]]
        size = sum(abs(chunk[_VALUES]) + abs(chunk[_UNPACKED_BYTES]) for chunk in chunks)
        return sum(abs(group[_GROUP_ROWS]) for group in groups), size
    except (LookupError, OSError, OverflowError, TypeError):
        raise ValueError from None


def _value(data: IO[bytes], kind: int, depth: int) -> Any:
    """Numbers, lists and structs, as dicts by field number. Other values are passed over."""
    if kind in (_I16, _I32, _I64):
        return _signed(data)
    if kind in (_TRUE, _FALSE, _BYTE, _DOUBLE, _BINARY):
        size = _unsigned(data) if kind == _BINARY else 8 if kind == _DOUBLE else 1
        if len(data.read(size)) < size:
            raise ValueError
        return None
    if depth > MAX_JSON_DEPTH or kind not in (_LIST, _SET, _STRUCT):
        raise ValueError
    if kind != _STRUCT:
        count, kind = divmod(data.read(1)[0], 16)
        count = _unsigned(data) if count == 15 else count
        return [_value(data, kind, depth + 1) for _ in range(count)]
    fields, number = {}, 0
    while header := data.read(1)[0]:
        step, kind = divmod(header, 16)
        number = number + step if step else _signed(data)
        # A field's type is all there is to a truth value.
        fields[number] = None if kind in (_TRUE, _FALSE) else _value(data, kind, depth + 1)
    return fields


def _unsigned(data: IO[bytes]) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = data.read(1)[0]
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            return number
    raise ValueError


def _signed(data: IO[bytes]) -> int:
    number = _unsigned(data)
    return (number >> 1) ^ -(number & 1)
