"""The rows of one sheet of an xlsx workbook, with every cell as text."""

import json
import zipfile
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.capped import output_of
from qrelsmith.formats.delimited import Row
from qrelsmith.formats.headers import ROWS_SEARCHED, plain_header
from qrelsmith.formats.hints import Unclear
from qrelsmith.formats.limits import MAX_TABLE_BYTES, MIB
from qrelsmith.formats.roles import Layout
from qrelsmith.formats.sources import Content
from qrelsmith.wording import some_of

_PADDED = (
    "The workbook has a format that shows a number with zeros before it, such as 51 as 051. "
    "Numbers are read without them. If ids need those zeros, save the sheet as CSV and send that "
    "instead."
)


class _Sheet(NamedTuple):
    place: int
    name: str
    is_visible: bool
    opening: list[Row]
    may_pad_numbers: bool


def read_workbook(content: Content, layout: Layout) -> Iterator[Row]:
    with content.on_disk() as file:
        _check_parts(file, content)
        sheets = [_Sheet(*each) for each in _printed(file, content.name, -1)]
        sheet = _choose(sheets, content, layout)
        if sheet.may_pad_numbers and _PADDED not in content.hints.notes:
            content.hints.notes.append(_PADDED)
        for line, cells in _printed(file, content.name, sheet.place):
            if "\0" in "".join(cells):
                cause = "a cell holds a NUL character, which is not text"
                raise InputError(cause, file=content.name, line=line)
            yield line, cells


def _check_parts(file: IO[bytes], content: Content) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            sizes = [(part.filename, part.file_size) for part in archive.infolist()]
    except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError):
        raise InputError(
            "the zip or xlsx file is truncated or damaged", file=content.name
        ) from None
    if "xl/workbook.xml" not in dict(sizes):
        cause = "this is a zip archive, and no xlsx workbook; unpack it, or save it as xlsx or CSV"
        raise InputError(cause, file=content.name)
    most = min(content.limit or MAX_TABLE_BYTES, MAX_TABLE_BYTES)
    if sum(size for _, size in sizes) > most:
        cause = f"the workbook is larger than the limit of {most // MIB} MiB, unpacked"
        raise InputError(f"{cause}; save it as CSV", file=content.name)


def _choose(sheets: list[_Sheet], content: Content, layout: Layout) -> _Sheet:
    hints = content.hints
    if hints.sheet:
        fitting = [sheet for sheet in sheets if sheet.name.lower() == hints.sheet.lower()]
        cause = f"the workbook has no sheet {quoted(hints.sheet)}"
    else:
        filled = [sheet for sheet in sheets if sheet.is_visible and sheet.opening] or sheets[:1]
        fitting = [each for each in filled if plain_header(each.opening, layout, hints)] or filled
        cause = f"several sheets could hold the {layout.kind}"
    if len(fitting) == 1:
        return fitting[0]
    if not sheets:
        raise InputError("the workbook has no sheet of cells", file=content.name)
    choices = [sheet.name for sheet in (sheets if hints.sheet else filled)]
    cause = f"{cause}; choose among {some_of(list(map(quoted, choices)), 12)}"
    raise Unclear(cause, about="sheet", file=content.name, choices=choices)


def _printed(file: IO[bytes], name: str, place: int) -> Iterator[Any]:
    advice = "delete any stray cell far from the others, or save the sheet as CSV"
    with output_of(
        "workbook_process.py", file, ROWS_SEARCHED, place, name=name, kind="workbook", advice=advice
    ) as lines:
        yield from (json.loads(line) for line in lines if line.endswith(b"\n"))
