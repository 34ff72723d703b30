"""Lines of CSV or TSV to rows of cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

from qrelsmith.errors import InputError
from qrelsmith.formats.limits import MAX_COLUMNS, MAX_LINE_BYTES, MIB
from qrelsmith.formats.sources import Line

if TYPE_CHECKING:
    from _csv import Reader

Row = tuple[int, list[str]]

_SAMPLE_CHARACTERS = MIB // 4
_LOOSE_CHARACTERS = 50_000
# Far more than there may be columns, since those inside quotes count too.
_MOST_SEPARATORS = 1_000_000
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"(?:[^"]++|"")*+"(?![^\t\n])')


def split_loosely(lines: list[Line], delimiter: str) -> list[Row]:
    """Each line on its own, whatever its quotes: enough to find a header by."""
    readers = ((line, _reader([text[:_LOOSE_CHARACTERS]], delimiter)) for line, text in lines)
    rows = ((line, [cell.strip() for cell in next(reader)]) for line, reader in readers)
    return [row for row in rows if any(row[1])]


def split_rows(lines: Iterator[Line], delimiter: str, name: str) -> Iterator[Row]:
    """Each row that is not blank, with the line it starts on. Cells are stripped."""
    rows = _split_tsv(lines, name) if delimiter == "\t" else _split_quoted(lines, delimiter, name)
    for line, cells in rows:
        if len(cells) > MAX_COLUMNS:
            cause = f"the row has more columns than the limit of {MAX_COLUMNS:,}"
            raise InputError(cause, file=name, line=line)
        cells = list(map(str.strip, cells))
        if any(cells):
            yield line, cells


def _split_tsv(lines: Iterator[Line], name: str) -> Iterator[Row]:
    """Collections never quote their TSV, and spreadsheets do. The first quotes tell which."""
    for line, text in lines:
        if '"' in text:
            sample = _look_ahead((line, text), lines)
            break
        yield line, text.split("\t", MAX_COLUMNS)
    else:
        return
    rest = chain(sample, lines)
    if _is_quoted("\n".join(text for _, text in sample), name, line):
        yield from _split_quoted(rest, "\t", name)
    else:
        yield from ((line, text.split("\t", MAX_COLUMNS)) for line, text in rest)


def _look_ahead(first: Line, lines: Iterator[Line]) -> list[Line]:
    """A sample that does not end inside a quoted cell, if that is within reach."""
    sample, size, quotes = [], 0, 0
    for line in chain([first], lines):
        sample.append(line)
        size += len(line[1]) + 1
        quotes += line[1].count('"')
        if size > (4 * _SAMPLE_CHARACTERS if quotes % 2 else _SAMPLE_CHARACTERS):
            break
    return sample


def _is_quoted(sample: str, name: str, first_line: int) -> bool:
    # One quote stands in for each cell, so any other is not a spreadsheet's doing.
    outline, count = _QUOTED_CELL.subn('"', sample)
    if outline.count('"') > count:
        return False
    cells = list(_QUOTED_CELL.finditer(sample))
    for cell in cells:
        if re.search(r"\n\S+\t", cell[0]):
            raise InputError(
                "a quote opens here and closes on a later line that looks like a row of its own; "
                "remove the quotes, or use JSON Lines",
                file=name,
                line=first_line + sample.count("\n", 0, cell.start()),
            )
    inside = [cell[0][1:-1] for cell in cells]
    rows = [row for row in outline.split("\n") if row.strip()]
    return (
        any(not text or re.search(r'["\t\n]', text) for text in inside)
        # Excel also quotes every cell that has a comma.
        or ("," not in outline and all("," in text for text in inside))
        # Otherwise a few needless quotes are the text's own, as in a phrase query.
        or any(row.startswith('"\t') for row in rows)
        or (len(rows) > 1 and all('"' in row for row in rows))
    )


def _split_quoted(lines: Iterator[Line], delimiter: str, name: str) -> Iterator[Row]:
    start = size = separators = 0

    def texts() -> Iterator[str]:
        """The csv module would build a row of any size before it could be refused."""
        nonlocal start, size, separators
        for line, text in lines:
            start, size = start or line, size + len(text) + 1
            if size > MAX_COLUMNS:
                separators += text.count(delimiter)
                if size > MAX_LINE_BYTES + 1 or separators > _MOST_SEPARATORS:
                    limits = f"{MAX_COLUMNS:,} columns or {MAX_LINE_BYTES // MIB} MiB"
                    cause = f"the row is beyond the limit of {limits}; is a quote not closed?"
                    raise InputError(cause, file=name, line=start)
            yield f"{text}\n"

    try:
        for cells in _reader(texts(), delimiter, strict=True):
            yield start, cells
            start = size = separators = 0
    except csv.Error:
        cause = "a quoted cell is not closed properly; write a quote inside a cell as two"
        raise InputError(cause, file=name, line=start) from None


def _reader(texts: Iterable[str], delimiter: str, *, strict: bool = False) -> "Reader":
    # The csv module has one limit for the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    return csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=strict)
