"""Prints the cells of a workbook as lines of JSON. `capped.py` runs it."""

import faulthandler
import io
import json
import re
import sys
import zipfile
from collections.abc import Iterator
from itertools import islice

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

_ERROR_CELL = re.compile(rb'(<(?:\w+:)?c [^<>]*?)t="e"')
# Such as 000 or 00000-0000, but not 0.00, 0E+00 or a date in a locale.
_PADDING_FORMAT = re.compile(rb'formatCode="[^".#+\[]{0,40}00')


def main(most_seconds: int, opening_rows: int, wanted: int) -> None:
    """With a place, that sheet's rows. With -1, what `workbooks._Sheet` holds, of each."""
    faulthandler.dump_traceback_later(most_seconds, exit=True)
    data = _with_errors_as_text(sys.stdin.buffer.read())
    book = CalamineWorkbook.from_filelike(data)
    if wanted >= 0:
        cells = book.get_sheet_by_index(wanted)
        # Whoever reads the rows may take as long as they like.
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.writelines(f"{json.dumps(row)}\n" for row in _rows(cells))
        return
    pads = _pads_numbers(data)
    for place, sheet in enumerate(book.sheets_metadata):
        if sheet.typ == SheetTypeEnum.WorkSheet:
            # A lone sheet needs no choosing, so it is not read twice.
            is_alone = len(book.sheet_names) == 1
            rows = (
                []
                if is_alone
                else list(islice(_rows(book.get_sheet_by_index(place)), opening_rows))
            )
            is_visible = sheet.visible == SheetVisibleEnum.Visible
            print(json.dumps([place, sheet.name, is_visible, rows, pads]))


def _pads_numbers(data: io.BytesIO) -> bool:
    """Calamine tells nothing of formats, so this cannot say which cells have one."""
    with zipfile.ZipFile(data) as book:
        styles = (book.read(name) for name in book.namelist() if name == "xl/styles.xml")
        return any(map(_PADDING_FORMAT.search, styles))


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
