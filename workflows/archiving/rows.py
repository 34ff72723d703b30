"""A table as lines of JSON, one array a row, that SQLite and PostgreSQL can both load.

Values are written as SQLite holds them, since PostgreSQL reads those forms too. A JSON column
stays text, which keeps JSON's null apart from SQL's.
"""

import json
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import BinaryField, JSONField, Model, QuerySet

from qrelsmith.formats.limits import UNSTORABLE

Edits = Mapping[str, Callable[[Any, Sequence[Any]], Any]]
"""By column. Each is given the value, and its whole row."""

_ROWS_AT_ONCE = 100


def columns_of(model: type[Model]) -> dict[str, Any]:
    """Its fields by column, without those that the database works out."""
    fields: Any = model._meta.local_concrete_fields
    return {field.column: field for field in fields if not field.generated}


def dump(
    model: type[Model], only: QuerySet[Any] | None = None, edits: Edits | None = None
) -> Generator[list[bytes], None, None]:
    """The lines, a few at a time. `edits` give what is written in place of a column's value."""
    quote, encode = connection.ops.quote_name, _ENCODER.encode
    table, key = quote(model._meta.db_table), quote(str(model._meta.pk.column))
    columns, where, values = list(columns_of(model)), "", ()
    if only is not None:
        try:
            keys, values = only.order_by().values("pk").query.sql_with_params()
        except EmptyResultSet:
            return
        where = f"WHERE {key} IN ({keys})"
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {_listed(columns)} FROM {table} {where} ORDER BY {key}", values)
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            for column, edit in (edits or {}).items():
                at = columns.index(column)
                rows = [(*row[:at], edit(row[at], row), *row[at + 1 :]) for row in rows]
            yield [f"{encode(row)}\n".encode() for row in rows]


def load(model: type[Model], columns: list[str], lines: Iterable[bytes]) -> Counter[str]:
    """Insert the lines. Returns how many values of each column had to be mended."""
    mended = Counter[str]()
    insert(model, columns, parsed(model, columns, lines, mended))
    return mended


def insert(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    target = f"{connection.ops.quote_name(model._meta.db_table)} ({_listed(columns)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            marks = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", rows)  # type: ignore[arg-type]
        else:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)


def parsed(
    model: type[Model], columns: list[str], lines: Iterable[bytes], mended: Counter[str]
) -> Iterator[list[Any]]:
    fields = list(map(columns_of(model).__getitem__, columns))
    binary = [place for place, field in enumerate(fields) if isinstance(field, BinaryField)]
    of_json = [place for place, field in enumerate(fields) if isinstance(field, JSONField)]
    strict = connection.vendor == "postgresql"
    for line in lines:
        row = json.loads(line.decode())
        if strict and (rb"\u0000" in line or rb"\ud" in line):
            for place, field in enumerate(fields):
                if (value := _storable(row[place], field)) != row[place]:
                    row[place] = value
                    mended[field.column] += 1
        for place in () if strict else of_json:
            # SQLite compares JSON as text, so it must be spelled as Django would have it.
            if isinstance(row[place], str) and not row[place].isascii():
                row[place] = json.dumps(json.loads(row[place]))
        for place in binary:
            row[place] = None if row[place] is None else b64decode(row[place])
        yield row


def mendings(table: str, mended: Counter[str]) -> list[str]:
    return [
        f"PostgreSQL cannot hold NUL or half a surrogate pair, so U+FFFD stands for them in "
        f"{count:,} of the values of {table}.{column}"
        for column, count in mended.items()
    ]


def _storable(value: Any, field: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not isinstance(field, JSONField):
        return _mended(value)
    held = json.loads(value)
    return value if _mended(held) == held else json.dumps(_mended(held))


def _mended(value: Any) -> Any:
    match value:
        case str():
            return UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value)
        case list():
            return [_mended(each) for each in value]
        case dict():
            return {_mended(key): _mended(each) for key, each in value.items()}
    return value


def _as_text(value: object) -> str:
    match value:
        case datetime() if value.tzinfo:
            return str(value.astimezone(UTC).replace(tzinfo=None))
        case date() | time() | Decimal():
            return str(value)
        case UUID():
            return value.hex
        case bytes() | memoryview():
            return b64encode(value).decode()
    raise TypeError(f"An archive has no form for {type(value).__name__}")


def _listed(columns: Iterable[str]) -> str:
    return ", ".join(map(connection.ops.quote_name, columns))


_ENCODER = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, separators=(",", ":"), default=_as_text
)
