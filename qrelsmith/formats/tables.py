"""Rows of cells, from text or a workbook, to named values."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, dropwhile, islice

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats import headers
from qrelsmith.formats.column_questions import ROWS_SHOWN, ask_for_columns, chosen_columns
from qrelsmith.formats.delimited import Row, split_loosely, split_rows
from qrelsmith.formats.headers import ROWS_SEARCHED, has_digit
from qrelsmith.formats.hints import Unclear
from qrelsmith.formats.limits import MIB
from qrelsmith.formats.roles import Layout
from qrelsmith.formats.sources import Content, Line
from qrelsmith.wording import some_of

Named = Iterator[tuple[int, dict[str, str]]]
Untabled = Callable[[list[Line], Iterator[Line]], Iterator[Line] | None]
"""Given the first lines and all of them: the same as TSV, if they are in no CSV."""

_TOTALS = re.compile(r"(?:(?:grand |sub)?totals?|sum):?(?:\t[-+]?[0-9][0-9.,]*%?)+", re.I)
_JSON_OR_MARKUP = re.compile(r'\s*(?:\[?\s*\{\s*"|[{\[]\s*$|<(?:top|topics?|doc|\?xml)[\s>])', re.I)
is_content = re.compile(r'(?!\W?sep=.\W*$)[\s,;"]*+.').match


def read_text_table(content: Content, layout: Layout, untabled: Untabled | None = None) -> Named:
    name, hints = content.name, content.hints
    lines: Iterator[Line] = dropwhile(lambda line: not is_content(line[1]), content.lines())
    start = first_few(lines)
    lines, opening = chain(start, lines), [each for each in start if is_content(each[1])]
    if not opening:
        raise InputError(f"the {layout.kind} file is empty", file=name)
    if heading := headers.heading_length([text for _, text in opening], layout):
        opening, below = opening[heading:], opening[heading][0]
        lines = dropwhile(lambda each: each[0] < below, lines)
    opening = opening[:ROWS_SEARCHED]
    delimiter = headers.header_delimiter(opening, layout, hints)
    if not delimiter:
        _refuse_other_shapes(opening, name)
    if not delimiter and headers.has_tabs(opening):
        delimiter = "\t"
    if not delimiter and untabled and (tabbed := untabled(opening, lines)):
        start = first_few(tabbed)
        delimiter, opening, lines = "\t", start, chain(start, tabbed)
    line, first = opening[0]
    delimiter = delimiter or (None if first.startswith("<") else headers.usual_delimiter(opening))
    if not delimiter or not (rows := split_loosely(opening, delimiter)):
        cause = f"{quoted(first)} is neither a header nor a row of columns"
        raise InputError(
            f"{cause}; {layout.kind} are read from {layout.shapes}", file=name, line=line
        )
    header = headers.find_header(rows, layout, hints, name)
    # A title is not split, since its quotes need not be a table's.
    lines = dropwhile(lambda each: each[0] < (header or 0), lines)
    rest = split_rows(lines, delimiter, name)
    return _named(rest, content, layout, has_header=bool(header), is_csv=delimiter != "\t")


def read_sheet(rows: Iterator[Row], content: Content, layout: Layout) -> Named:
    opening = list(islice(rows, ROWS_SEARCHED))
    if not opening:
        raise InputError(f"the {layout.kind} file is empty", file=content.name)
    del opening[: headers.heading_length(["\t".join(cells) for _, cells in opening], layout)]
    header = headers.find_header(opening, layout, content.hints, content.name)
    rest = dropwhile(lambda row: row[0] < (header or 0), chain(opening, rows))
    return _named(rest, content, layout, has_header=bool(header), is_csv=False)


def _refuse_other_shapes(opening: list[Line], name: str) -> None:
    for line, text in opening[1:]:
        if _JSON_OR_MARKUP.match(text) and "\t" not in opening[0][1]:
            cause = f"JSON or markup starts on line {line}; remove what stands above it"
            raise InputError(cause, file=name, line=opening[0][0])


def first_few(lines: Iterator[Line]) -> list[Line]:
    few, size = [], 0
    for line in islice(lines, 2 * ROWS_SEARCHED):
        few.append(line)
        if (size := size + len(line[1])) > MIB:
            break
    return few


def _named(
    rows: Iterator[Row], content: Content, layout: Layout, *, has_header: bool, is_csv: bool
) -> Named:
    opening = list(islice(rows, ROWS_SHOWN + 2))
    if not opening:
        return
    first_line, first = opening[0]
    header = trimmed(first) if has_header else []
    columns, fewest = _columns(opening, header, content, layout, is_csv)
    width, previous, last = len(columns), first, first
    may_have_comments = width == 1 and [*map(str.lower, header)] != ["query"]
    for line, cells in chain(opening, rows):
        # Concatenated files repeat their header.
        if header and cells[0] == header[0] and trimmed(cells) == header:
            continue
        if may_have_comments and cells[0].startswith("# "):
            cause = f"{quoted(cells[0])} may be a comment or a query; remove it, or else"
            advice = "start the file with the word query on a line of its own"
            raise InputError(f"{cause} {advice}", file=content.name, line=line)
        previous, last = last, cells
        if len(cells) != width:
            if len(cells) < fewest or any(cells[width:]):
                cause = f"{width} columns expected, as on line {first_line}"
                found = f"but found {len(trimmed(cells))}"
                raise InputError(f"{cause}, {found}", file=content.name, line=line)
            cells += [""] * (width - len(cells))
        yield line, dict(zip(columns, cells, strict=False))
    if previous[0] != last[0] and _TOTALS.fullmatch("\t".join(filter(None, last))):
        cause = "this looks like a row of totals; remove it, or move it up if it is not one"
        raise InputError(cause, file=content.name, line=line)


def _columns(
    opening: list[Row], header: list[str], content: Content, layout: Layout, is_csv: bool
) -> tuple[list[str], int]:
    """Their names, and how many of them a row must reach."""
    hints, line = content.hints, opening[0][0]
    rows = [cells for _, cells in headers.without_title(opening)]

    def question(cause: str) -> InputError:
        unclear = ask_for_columns(cause, rows, layout, content.name, line)
        unclear.question["guess"]["header"] |= headers.is_unlike_the_rest(rows)
        return unclear

    names = header or [""] * max(len(trimmed(cells)) for cells in rows)
    columns = [name or f"column {place}" for place, name in enumerate(names, 1)]
    firsts = {column: place for place, column in reversed([*enumerate(columns, 1)])}
    columns = [c if firsts[c] == place else f"{c} ({place})" for place, c in enumerate(columns, 1)]
    if not header:
        doubt = _doubt_about_first_row(rows, is_csv) if hints.header is None else None
        if not hints.columns:
            first = opening[0][1][: max(len(trimmed(opening[0][1])), min(2, len(columns)))]
            known = layout.columns_without_header and layout.columns_without_header(first)
            if not known or (len(first) < min(2, len(trimmed(rows[0]))) and _is_table(opening)):
                doubt = (
                    f"there are {len(trimmed(rows[0]))} columns, and nothing says which is which"
                )
            columns = list(known or columns)
        if doubt:
            roles = ", ".join(role.name for role in layout.roles)
            raise question(
                f"{doubt}; start with a header that names the columns ({roles}), or say which is "
                f"which with `columns`. The first row has {some_of([*map(quoted, rows[0])], 6)}"
            )
    try:
        chosen = chosen_columns([columns], hints, layout, content.name, line)
    except Unclear as unclear:
        raise question(unclear.cause) from None
    found = layout.find(columns, chosen)
    if role := layout.lacking(found):
        raise question(
            role.missing_from(header or columns, "the header" if header else "the table")
        )
    if not header:
        return columns, len(columns)
    if len(firsts) < len(columns) and not hints.columns:
        raise question("the header gives two columns the same name")
    needed = [
        key for role in layout.roles if not role.omissible for key in found.get(role.name, [])
    ]
    return columns, max(min(2, len(columns)), 1 + max(map(columns.index, needed), default=0))


def _is_table(opening: list[Row]) -> bool:
    """Unlike a list with a stray tab in it."""
    return 2 * sum(len(trimmed(cells)) > 1 for _, cells in opening) >= len(opening)


def _doubt_about_first_row(rows: list[list[str]], is_csv: bool) -> str | None:
    first, *others = rows
    if len(trimmed(first)) < 2 or not first[0]:
        return None
    # A column's name does not come again among its values.
    is_a_value = any(cells[1:2] == first[1:2] for cells in others)
    is_word = not has_digit(first[0])
    if is_word and others and not is_a_value and all(has_digit(cells[0]) for cells in others):
        return f"{quoted(first[0])} stands above numbers, so it may be an id or a column's name"
    if not is_a_value and headers.is_unlike_the_rest(rows):
        return f"{quoted(first[0])} and {quoted(first[1])} may be values, or the columns' names"
    # Unlike a tab, a comma may just be part of a sentence.
    if is_word and is_csv and not first[1][:1].isdigit():
        return f"{quoted(first[0])} may be an id, a column's name or the start of a text"
    return None


def trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while not cells[end - 1]:
        end -= 1
    return cells[:end]
