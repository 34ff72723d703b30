"""Where a table's header is, if it has one, and what separates its cells."""

import re

from qrelsmith.formats.column_questions import ask_for_columns, column_named
from qrelsmith.formats.delimited import Row, split_loosely
from qrelsmith.formats.hints import Hints
from qrelsmith.formats.roles import Layout
from qrelsmith.formats.sources import Line

ROWS_SEARCHED = 20
_DELIMITERS = "\t;,|"
_LONGEST_NAME = 50
_QUOTED_CELL = re.compile(rf'(?<![^{_DELIMITERS}])"(?:[^"]++|"")*+"')

has_digit = re.compile(r"\d").search


def header_delimiter(opening: list[Line], layout: Layout, hints: Hints) -> str | None:
    """The one with which some line is plainly a header."""
    names = {}
    for delimiter in _DELIMITERS:
        if header := plain_header(split_loosely(opening, delimiter), layout, hints):
            names[delimiter] = (_filled(header[1]) > 1, -header[0], len(layout.find(header[1])))
    return max(names, key=names.__getitem__, default=None)


def has_tabs(opening: list[Line]) -> bool:
    tabbed = ["\t" in text.strip() for _, text in opening]
    return tabbed[0] or 2 * sum(tabbed) >= len(tabbed)


def usual_delimiter(opening: list[Line]) -> str | None:
    """The one in most lines. Of two such, the one that comes sooner: 7;12,5 has two cells."""
    texts = [text for _, text in opening]
    outlines = [_QUOTED_CELL.sub('""', text) for text in texts]
    return _commonest_delimiter(outlines) or _commonest_delimiter(texts)


def _commonest_delimiter(texts: list[str]) -> str | None:
    places = {
        delimiter: found
        for delimiter in _DELIMITERS
        if (found := [text.find(delimiter) for text in texts if delimiter in text])
    }
    return max(places, key=lambda each: (len(places[each]), -places[each][-1]), default=None)


def find_header(rows: list[Row], layout: Layout, hints: Hints, name: str) -> int | None:
    """Its line. What stands above it is a title or comments."""
    if header := plain_header(rows, layout, hints):
        above = (row for row in rows if row[0] < header[0] and not hints.header)
        if stray := next((row for row in above if _could_be_data(row[1], header[1], layout)), None):
            cause = f"this row is above the header on line {header[0]}; remove it, or move it below"
            below = [cells for line, cells in rows if line >= header[0]]
            raise ask_for_columns(cause, below, layout, name, stray[0])
        return header[0]
    line, cells = without_title(rows)[0]
    if hints.header is not None:
        return line if hints.header else None
    is_needed = layout.columns_without_header is None and not hints.columns
    return line if is_needed or (not has_digit(cells[0]) and layout.find(cells)) else None


def plain_header(rows: list[Row], layout: Layout, hints: Hints) -> Row | None:
    """The first row that names all that is needed."""
    if hints.header is False:
        return None
    stated = [each for each in hints.columns.values() if each and not str(each).isdigit()]
    is_list = all(_filled(cells) == 1 for _, cells in rows)
    for row in rows:
        cells = row[1]
        found = layout.find(cell for cell in cells if len(cell) < _LONGEST_NAME)
        if stated:
            is_header = all(column_named(each, cells) for each in stated)
        elif layout.lacking(found) or cells[0].startswith("# "):
            is_header = False
        elif is_list:
            # Further down a list of queries, "title" or "text" is one of them.
            is_header = row is rows[0] or cells[0].lower() in found
        else:
            # pandas leaves the column of row numbers without a name.
            has_others = _filled(cells) > 1 or not cells[0]
            among_others = layout.open_ended and has_others and not has_digit(cells[0])
            is_header = len(found) > 1 or among_others
        if is_header:
            return row
    return None


def without_title(rows: list[Row]) -> list[Row]:
    for place, (_, cells) in enumerate(rows):
        if _filled(cells) > 1 and not cells[0].startswith("# "):
            return rows[place:]
    return rows


def _could_be_data(cells: list[str], header: list[str], layout: Layout) -> bool:
    if cells[0].startswith("#") or _filled(cells) < min(2, _filled(header)):
        return False
    # Under an id's heading, words or a label such as "Exported:" are no id.
    ids = [header.index(name) for name in layout.roles[0].find(header)]
    return not any(re.search(r"\s|:$", cells[place]) for place in ids if place < len(cells))


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")
