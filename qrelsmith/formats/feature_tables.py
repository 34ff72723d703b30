"""A CSV or TSV file whose columns may be anything, with every cell as text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, dropwhile, islice
from statistics import multimode

import polars as pl

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.delimited import Row, split_loosely, split_rows
from qrelsmith.formats.headers import usual_delimiter
from qrelsmith.formats.json_values import is_json
from qrelsmith.formats.limits import MAX_TABLE_BYTES
from qrelsmith.formats.roles import plain_name
from qrelsmith.formats.sources import Line, Source, open_content, source_name
from qrelsmith.formats.tables import first_few, is_content, trimmed
from qrelsmith.wording import count_of

_CELLS_AT_ONCE = 200_000
_is_number = re.compile(r"[-+]?[0-9.,]*[0-9](?:[eE][-+]?[0-9]+)?").fullmatch
_is_totals = re.compile(r"(?:(?:grand |sub)?totals?|sum):?", re.IGNORECASE).fullmatch
_is_polars_selector = re.compile(r"\*|\^.*\$", re.DOTALL).fullmatch
_is_unnamed = re.compile(r"(?:Unnamed: [0-9]+)?").fullmatch


@dataclass(frozen=True, eq=False)
class FeatureTable:
    file: str
    columns: dict[str, pl.Series]
    """By plain name, so that `Query Length` finds `query_length`."""
    lines: pl.Series
    delimiter: str
    notes: list[str]

    def error(self, cause: str, rows: pl.Series) -> InputError:
        """At the first of the rows that are marked."""
        return InputError(cause, file=self.file, line=self.lines.filter(rows)[0])


def read_feature_table(source: Source) -> FeatureTable:
    name = source_name(source, None)
    with open_content(source, name, limit=MAX_TABLE_BYTES) as content:
        lines: Iterator[Line] = dropwhile(lambda line: not is_content(line[1]), content.lines())
        start = first_few(lines)
        if not start:
            raise InputError("the file is empty", file=name)
        if is_json(content):
            raise InputError("this is JSON; save the features as CSV with a header", file=name)
        delimiter, (first, header) = _find_header(start, name)
        below: Iterator[Line] = dropwhile(lambda line: line[0] < first, chain(start, lines))
        if len(header) == 1:
            # This is how pandas writes a missing value where it would leave the line blank.
            below = ((line, "NA" if text == '""' else text) for line, text in below)
        rows = split_rows(below, delimiter, name)
        header = trimmed(next(rows)[1])
        cells, numbers = _gather(rows, header, name)
    table = FeatureTable(name, {}, numbers, delimiter, [])
    for place, (heading, column) in enumerate(zip(header, cells, strict=True), 1):
        if _is_unnamed(heading):
            table.notes.append(f"{name}: column {place} has no name, and is not tested")
        elif plain_name(heading) in table.columns:
            raise InputError(f"two columns are named {quoted(heading)}", file=name, line=first)
        else:
            shown = f"'{heading}'" if _is_polars_selector(heading) else heading
            table.columns[plain_name(heading)] = column.str.normalize("NFKC").alias(shown)
    breaks = sum(int(column[:-1].str.count_matches("\n").sum()) for column in cells)
    if blank := numbers[-1] - numbers[0] + 1 - len(numbers) - breaks:
        skipped = f"skipped {count_of(blank, 'line')} without values"
        table.notes.append(f"{name}: {skipped}; write NA where a value is missing")
    if _is_totals(cells[0][-1]) and (cells[0] == cells[0][-1]).sum() == 1:
        cause = "this looks like a row of totals; remove it, or move it up if it is not one"
        raise InputError(cause, file=name, line=numbers[-1])
    return table


def _find_header(start: list[Line], name: str) -> tuple[str, Row]:
    """The first row that is as wide as most. What stands above it is a title or comments."""
    filled = [line for line in start if is_content(line[1])]
    opening = [*dropwhile(lambda line: line[1].lstrip('"').startswith("# "), filled)] or filled
    delimiter = usual_delimiter(opening) or ";"
    rows = [(line, trimmed(cells)) for line, cells in split_loosely(opening, delimiter)]
    if not rows:
        raise InputError("the file is empty", file=name)
    width = max(multimode(len(cells) for _, cells in rows))
    line, cells = next(row for row in rows if len(row[1]) >= width)
    if not any(map(_is_number, cells)) or (line == rows[0][0] and not all(map(_is_number, cells))):
        return delimiter, (line, cells)
    if line == rows[0][0]:
        cause = "this row has only numbers; start the file with a header that names the columns"
        raise InputError(cause, file=name, line=line)
    # A single column with decimal commas only seems to be two.
    is_single = delimiter == "," and all(_is_number(text) for at, text in opening if at == line)
    return ";" if is_single and len(rows[0][1]) == 1 else delimiter, rows[0]


def _gather(rows: Iterator[Row], header: list[str], name: str) -> tuple[list[pl.Series], pl.Series]:
    width, lines = len(header), pl.Series(dtype=pl.Int64)
    columns = [pl.Series(dtype=pl.String) for _ in header]
    # Concatenated files repeat their header.
    rows = (row for row in rows if row[1][:width] != header)
    if width > 1:
        rows = (row for row in rows if any(cell.strip("-") for cell in row[1]))
    while batch := list(islice(rows, _CELLS_AT_ONCE // width + 1)):
        for line, cells in batch:
            if len(cells) < width or any(cells[width:]):
                found = len(trimmed(cells))
                cause = f"the header has {count_of(width, 'column')}, but this row has {found}"
                raise InputError(cause, file=name, line=line)
        lines.append(pl.Series([line for line, _ in batch]))
        for place, column in enumerate(columns):
            column.append(pl.Series([cells[place] for _, cells in batch], dtype=pl.String))
    if lines.is_empty():
        raise InputError("the file is empty but for its header", file=name)
    return columns, lines
