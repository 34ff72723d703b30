"""Prints the cells of the workbook on standard input, as lines of JSON. It is run as a script.

Calamine fills the whole rectangle around a sheet's cells, and ends the process if that fails. So a
few bytes could take any amount of memory, were it not for a process of its own with a cap.
"""

import io
import json
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

_MOST_SECONDS = 120
_ERROR_CELL = re.compile(rb'(<(?:\w+:)?c [^<>]*?)t="e"')


def main(memory: int, opening_rows: int, wanted: int) -> None:
    """With a place, that sheet's rows. With -1, each sheet's name, visibility and first rows."""
    # Not every system has these limits.
    with suppress(ImportError, OSError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (_MOST_SECONDS, _MOST_SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    book = CalamineWorkbook.from_filelike(_with_errors_as_text(sys.stdin.buffer.read()))
    if wanted >= 0:
        sys.stdout.writelines(
            f"{json.dumps(row)}\n" for row in _rows(book.get_sheet_by_index(wanted))
        )
        return
    for place, sheet in enumerate(book.sheets_metadata):
        if sheet.typ == SheetTypeEnum.WorkSheet:
            # A lone sheet needs no choosing, so it is not read twice.
            is_alone = len(book.sheet_names) == 1
            rows = (
                []
                if is_alone
                else list(islice(_rows(book.get_sheet_by_index(place)), opening_rows))
            )
            print(json.dumps([place, sheet.name, sheet.visible == SheetVisibleEnum.Visible, rows]))


def _with_errors_as_text(data: bytes) -> io.BytesIO:
    """Calamine would read #N/A as a blank."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(copy, "w") as new:
        for name in dict.fromkeys(old.namelist()):
            part = old.read(name)
            new.writestr(name, _ERROR_CELL.sub(rb'\1t="str"', part) if b't="e"' in part else part)
    copy.seek(0)
    return copy


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    for line, values in enumerate(sheet.iter_rows(), 1):
        if values.count("") < len(values) and any(cells := list(map(_text, values))):
            yield line, cells


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        # A spreadsheet keeps 15 digits, so more must not pass for an exact id.
        return str(int(value)) if abs(value) < 1e15 else f"{value:.14E}"
    if isinstance(value, bool):
        return str(value).upper()
    return str(value).replace("\r\n", "\n").strip()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
