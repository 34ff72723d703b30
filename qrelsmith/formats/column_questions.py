"""Asking which column is which, and finding the columns that the answer names."""

from collections.abc import Sequence
from typing import Any

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.hints import Hints, Unclear
from qrelsmith.formats.roles import Layout, plain_name

ROWS_SHOWN, _COLUMNS_SHOWN, _CHARACTERS_SHOWN = 6, 60, 80


def ask_for_columns(
    cause: str, rows: Sequence[Sequence[str]], layout: Layout, name: str, line: int
) -> Unclear:
    """The first of the rows is the header, if there is one."""
    width = min(max(map(len, rows[:ROWS_SHOWN])), _COLUMNS_SHOWN)
    shown = [
        [cell[:_CHARACTERS_SHOWN] for cell in [*row, *[""] * width][:width]]
        for row in rows[:ROWS_SHOWN]
    ]
    needed = {role.name for role in layout.roles if role.required} | set(layout.one_of[:1])
    roles = [{"name": role.name, "required": role.name in needed} for role in layout.roles]
    guess = _guess(shown, layout, needed)
    return Unclear(
        cause, about="columns", file=name, line=line, rows=shown, roles=roles, guess=guess
    )


def as_rows(objects: Sequence[dict[str, Any]]) -> list[list[str]]:
    keys = list(dict.fromkeys(key for fields in objects for key in fields))
    cells = ([fields.get(key) for key in keys] for fields in objects[:ROWS_SHOWN])
    return [keys, *(["" if cell is None else str(cell) for cell in row] for row in cells)]


def chosen_columns(
    rows: Sequence[Sequence[str]], hints: Hints, layout: Layout, name: str, line: int
) -> dict[str, str]:
    """The name, among the first row's, of each role that the hints speak of; "" for none."""
    roles = [role.name for role in layout.roles]
    chosen: dict[str, str] = {}
    for role, column in hints.columns.items():
        if role not in roles:
            cause = f"{layout.kind} have no {quoted(role)} to give a column for"
            raise InputError(f"{cause}; they have {', '.join(roles)}", file=name)
        found = "" if column in ("", 0, "0") else column_named(column, rows[0])
        if found is None:
            cause = f"there is no column {quoted(column)}, which was given for the {role}"
            raise ask_for_columns(cause, rows, layout, name, line)
        if found and found in chosen.values():
            cause = f"the column {quoted(column)} was given for two things"
            raise ask_for_columns(cause, rows, layout, name, line)
        chosen[role] = found
    return chosen


def column_named(column: str | int, names: Sequence[str]) -> str | None:
    if column in names:
        return str(column)
    places = {str(place): name for place, name in enumerate(names, 1)}
    alike = (name for name in names if plain_name(name) == plain_name(str(column)))
    return places.get(str(column)) or next(alike, None)


def _guess(rows: list[list[str]], layout: Layout, needed: set[str]) -> dict[str, Any]:
    """By name where possible; then prose is the longest column, and the rest go left to right."""
    first = rows[0]
    columns = {role: first.index(names[0]) + 1 for role, names in layout.find(first).items()}
    header = bool(columns) or not any(character.isdigit() for character in "".join(first))
    body = rows[header:] or rows
    sizes = {place: len("".join(cells)) for place, cells in enumerate(zip(*body, strict=True), 1)}
    free = [place for place, size in sizes.items() if size and place not in columns.values()]
    if layout.one_of and layout.one_of[0] not in columns and free:
        columns[layout.one_of[0]] = max(reversed(free), key=sizes.__getitem__)
        free.remove(columns[layout.one_of[0]])
    for role in layout.roles:
        if role.name not in columns and (role.name in needed or role is layout.roles[0]):
            fitting = (p for p in free if role.required or " " not in body[0][p - 1])
            if place := next(fitting, None):
                columns[role.name] = place
                free.remove(place)
    return {"columns": columns, "header": header}
