"""Where a table's header is, if it has one, and what separates its cells."""

import re
from collections.abc import Iterator
from itertools import takewhile

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.column_questions import ask_for_columns, column_named
from qrelsmith.formats.delimited import Row, split_loosely
from qrelsmith.formats.hints import Hints
from qrelsmith.formats.roles import Layout, plain_name
from qrelsmith.formats.sources import Line

ROWS_SEARCHED = 20
_DELIMITERS = "\t;,|"
_LONGEST_NAME = 50
_QUOTED_CELL = re.compile(rf'(?<![^{_DELIMITERS}])"(?:[^"]++|"")*+"')

# What pandas, R and spreadsheets call columns that have no name: 0 and 1, V1 and V2.
_MADE_UP_NAMES = re.compile(r"(\D{0,12})0\t\1[1]$|(\D{1,12})1\t\2[2]$")
_CAPTIONS = ("title", "description")
_starts_with_id = re.compile(r'\s*"?[A-Za-z_-]{0,20}[0-9][\w.-]{0,40}"?[\s,;|:)]').match

has_digit = re.compile(r"\d").search


def heading_length(texts: list[str], layout: Layout) -> int:
    """How many of the lines are comments, or a word such as `Queries`, above lines with ids."""
    words = [text.rstrip(' \t,;:"').lstrip(' "')[:_LONGEST_NAME] for text in texts]
    heading = list(takewhile(lambda word: word[:2] == "# " or _named([word], layout), words))
    rest = texts[len(heading) :]
    # Under `query`, lines are read whole unless they have both an id and a tab.
    holds = all if _is_plain(heading) else any
    with_id = sum(holds(["\t" in text.strip(), _starts_with_id(text)]) for text in rest)
    return len(heading) if 2 * with_id > len(rest) else 0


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
            _refuse_two_headers(rows, header, layout, name)
            cause = f"this row is above the header on line {header[0]}; remove it, or move it below"
            below = [cells for line, cells in rows if line >= header[0]]
            raise ask_for_columns(cause, below, layout, name, stray[0])
        return header[0]
    line, cells = without_title(rows)[0]
    if hints.header is not None:
        return line if hints.header else None
    is_needed = layout.columns_without_header is None and not hints.columns
    return line if is_needed or (not has_digit(cells[0]) and layout.find(cells)) else None


def _refuse_two_headers(rows: list[Row], header: Row, layout: Layout, name: str) -> None:
    """To offer the lower one would be to offer to drop the rows between them."""
    line, cells = next(_possible_headers(rows, layout), header)
    if line < header[0] and _is_caption(cells) and [*_named(header[1], layout)] == ["query"]:
        cause = f"either this line or line {header[0]} could be the header"
        advice = f"rename {quoted(cells[0])} to query, or remove the lines above line {header[0]}"
        raise InputError(f"{cause}; {advice}", file=name, line=line)


def plain_header(rows: list[Row], layout: Layout, hints: Hints) -> Row | None:
    """Of the rows that name all that is needed, the first of those that name most."""
    if hints.header is False:
        return None
    if stated := [each for each in hints.columns.values() if each and not str(each).isdigit()]:
        return next((row for row in rows if all(column_named(c, row[1]) for c in stated)), None)
    if all(_filled(cells) == 1 for _, cells in rows):
        return _header_of_list(rows, layout)
    return max(
        _possible_headers(rows, layout),
        key=lambda row: (
            len(_named(row[1], layout)),
            not _is_caption(row[1]) and _is_plain(row[1]),
        ),
        default=None,
    )


def _named(cells: list[str], layout: Layout) -> dict[str, list[str]]:
    """The roles that the cells name, if those are enough for a header."""
    found = layout.find(cell for cell in cells if len(cell) < _LONGEST_NAME)
    return {} if layout.lacking(found) or cells[0].startswith("# ") else found


def _header_of_list(rows: list[Row], layout: Layout) -> Row | None:
    """Further down a list of queries, "title" or "text" is one of them."""
    named = [row for row in rows if _named(row[1], layout)]
    if len(rows) > 2 and rows[1] in named:
        is_set_apart = rows[1][0] - rows[0][0] > 1 and rows[2][0] - rows[1][0] == 1
        if is_set_apart or (_is_caption(rows[0][1]) and _is_plain(rows[1][1])):
            return rows[1]
    for row in named:
        if row is rows[0] or row[1][0].lower() in _named(row[1], layout):
            return row
    return None


def _possible_headers(rows: list[Row], layout: Layout) -> Iterator[Row]:
    is_below_header = False
    for place, (line, cells) in enumerate(rows):
        found = _named(cells, layout)
        # pandas leaves the column of row numbers without a name.
        has_others = _filled(cells) > 1 or not cells[0]
        is_enough = bool(found) and layout.open_ended and has_others and not has_digit(cells[0])
        if len(found) > 1 or (
            is_enough and not is_below_header and not _is_among_its_like(place, rows, layout)
        ):
            names_more = layout.is_further_column and any(map(layout.is_further_column, cells))
            is_below_header = is_below_header or bool(names_more) or not _is_caption(cells)
            yield line, cells


def _is_among_its_like(place: int, rows: list[Row], layout: Layout) -> bool:
    """As the query "title" is, with an id before it, in a table whose ids are all words."""
    cells = rows[place][1]
    return (
        place > 0
        and _filled(rows[place - 1][1]) == _filled(cells) == 2
        and not (_is_plain(cells) or layout.find(cells[:1]) or _is_caption(rows[place - 1][1]))
        and not any(has_digit(others[0]) for _, others in rows[place:])
    )


def _is_plain(cells: list[str]) -> bool:
    return "query" in map(plain_name, cells)


def _is_caption(cells: list[str]) -> bool:
    """`Queries` on its own, or `Title` and then the title."""
    word = plain_name(cells[0])
    return word == "queries" if _filled(cells) == 1 else _filled(cells) == 2 and word in _CAPTIONS


def is_unlike_the_rest(rows: list[list[str]]) -> bool:
    """Whether the first row looks like a header, though we know none of its words."""
    first, *others = rows
    if len(first) < 2 or not others:
        return False
    if _MADE_UP_NAMES.match("\t".join(first[:2])):
        stem = first[1][:-1]
        below = (cells[1].removeprefix(stem) for cells in others if cells[1:])
        return not any(cell[:1].isdigit() for cell in below)
    forms = {_form(cells[0]) for cells in others}
    are_names = all(cell[:1].isupper() and len(cell.split()) <= 2 for cell in first[:2])
    is_odd_one = _form(first[0]) not in forms and (len(forms) == 1 or not has_digit(first[0]))
    return are_names and is_odd_one


def _form(cell: str) -> str | bool:
    """`q7` and `q10` have the same. Of a word, only whether it has a capital counts."""
    return re.sub(r"\d+", "0", cell) if has_digit(cell) else cell[:1].isupper()


def without_title(rows: list[Row]) -> list[Row]:
    for place, (_, cells) in enumerate(rows):
        if _filled(cells) > 1 and not cells[0].startswith("# "):
            return rows[place:]
    return rows


def _could_be_data(cells: list[str], header: list[str], layout: Layout) -> bool:
    if cells[0].startswith("#") or _is_caption(cells) or _filled(cells) < min(2, _filled(header)):
        return False
    # Under an id's heading, words or a label such as "Exported:" are no id.
    ids = [header.index(name) for name in layout.roles[0].find(header)]
    return not any(re.search(r"\s|:$", cells[place]) for place in ids if place < len(cells))


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")
