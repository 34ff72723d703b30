"""Tables, workbooks, Parquet and JSON as one stream of records."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.column_questions import as_rows, ask_for_columns, chosen_columns
from qrelsmith.formats.headers import ROWS_SEARCHED
from qrelsmith.formats.ids import id_fault
from qrelsmith.formats.json_values import is_json, read_values
from qrelsmith.formats.limits import MAX_TABLE_BYTES
from qrelsmith.formats.parquet import read_parquet
from qrelsmith.formats.roles import Layout
from qrelsmith.formats.sieve import Sieve
from qrelsmith.formats.sources import Content, Source, open_content
from qrelsmith.formats.tables import Untabled, read_sheet, read_text_table
from qrelsmith.formats.workbooks import read_workbook

Objects = Iterator[tuple[int, Any]]

_ROUNDED = re.compile(r"[1-9][.,][0-9]+E\+[1-9][0-9]")
_UNNAMED = re.compile(r"column [0-9]+")


@dataclass(slots=True)
class Record:
    """One row or object: its values by role, and whatever else it had."""

    file: str
    line: int
    """Shared by the records of a JSON array on one line."""
    values: dict[str, Any]
    others: dict[str, Any]

    def error(self, cause: str) -> InputError:
        return InputError(cause, file=self.file, line=self.line)

    def name(self, role: str) -> str:
        """A value whose exact spelling matters."""
        value = self.values.get(role)
        if type(value) is str:
            if value == "#N/A" or ("E+" in value and _ROUNDED.fullmatch(value)):
                cause = f"the {role} {quoted(value)} is what a spreadsheet left of it"
                raise self.error(f"{cause}; format the column as text, and fill it in again")
            return value
        if value is not None and type(value) is not int:
            raise self.error(f"the {role} is neither text nor an integer; put it in quotes")
        return "" if value is None else str(value)

    def id(self, role: str, kind: str) -> str:
        text = self.name(role)
        if fault := id_fault(text, kind):
            raise self.error(fault)
        return text

    def text(self, role: str) -> str:
        """Prose, or "" when absent. Search engines export a field as a list of paragraphs."""
        value = self.values.get(role)
        if type(value) is str:
            return value
        if value is None:
            return ""
        if isinstance(value, list) and all(isinstance(part, str) for part in value):
            return "\n".join(value)
        if type(value) not in (int, float):
            raise self.error(f"the {role} is not text: {quoted(value)}")
        return str(value)


def read_records(
    source: Source, name: str, layout: Layout, *, limit: int | None = MAX_TABLE_BYTES
) -> Iterator[Record]:
    with open_content(source, name, limit=limit) as content:
        yield from records_of(content, layout)


def records_of(content: Content, layout: Layout) -> Iterator[Record]:
    return assign_roles(objects_of(content, layout), content, layout)


def objects_of(
    content: Content, layout: Layout, sieve: Sieve | None = None, untabled: Untabled | None = None
) -> Objects:
    """Each row or value with its line, whatever the format."""
    if content.kind == "parquet":
        return read_parquet(content, sieve)
    if content.kind == "zip":
        return read_sheet(read_workbook(content, layout), content, layout)
    if is_json(content):
        return read_values(content, sieve)
    return read_text_table(content, layout, untabled)


def assign_roles(
    objects: Objects, content: Content, layout: Layout, sieve: Sieve | None = None
) -> Iterator[Record]:
    """With a sieve, only the records whose first role is one of its ids."""
    name, topic_ids = content.name, content.hints.topic_ids if layout.topic else {}
    opening = list(islice(objects, ROWS_SEARCHED))
    if not opening:
        but = "" if is_json(content) else " but for its header"
        raise InputError(f"the {layout.kind} file is empty{but}", file=name)
    rows = as_rows([_object(value, name, line) for line, value in opening])
    chosen = chosen_columns(rows, content.hints, layout, name, opening[0][0])
    found = layout.find(rows[0], chosen)
    if role := layout.lacking(found):
        cause = role.missing_from(rows[0], "the object")
        raise ask_for_columns(cause, rows, layout, name, opening[0][0])
    id_role = layout.roles[0].name
    if sieve:
        sieve.key = found[id_role][0]

    @lru_cache(maxsize=256)
    def plan(keys: tuple[str, ...]) -> tuple[Iterable[tuple[str, list[str]]], list[str], str]:
        own = layout.find(keys, chosen)
        lacking = layout.lacking([*own, *layout.one_of])
        fault = lacking.missing_from(keys, "the object") if lacking else ""
        return list(own.items()), [key for key in keys if _UNNAMED.fullmatch(key)], fault

    for line, fields in chain(opening, objects):
        roles, unnamed, fault = plan(tuple(_object(fields, name, line)))
        if fault:
            raise InputError(fault, file=name, line=line)
        values = {}
        for part, keys in roles:
            values[part] = fields.pop(keys[0])
            if len(keys) > 1 and {str(fields.pop(key)) for key in keys[1:]} != {str(values[part])}:
                both = " and ".join(map(quoted, keys))
                cause = f"{both} differ, and either could be the {part}; rename one"
                raise ask_for_columns(cause, rows, layout, name, line)
        if sieve and str(values[id_role]) not in sieve.ids:
            continue
        for key in unnamed:
            if fields.get(key) == "":
                del fields[key]
        record = Record(name, line, values, fields)
        if topic_ids and (topic := record.name(layout.topic)) in topic_ids:
            values[layout.topic] = topic_ids[topic]
        yield record


def _object(value: Any, name: str, line: int) -> dict[str, Any]:
    if not isinstance(value, dict):
        cause = f"a JSON object was expected, but found {quoted(value)}"
        raise InputError(cause, file=name, line=line)
    return value
