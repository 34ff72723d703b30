"""Files that a page or the API hands over."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain

from django.http import HttpResponse
from django.utils.http import content_disposition_header


def csv_download(
    filename: str,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    read_back: bool = False,
) -> HttpResponse:
    """With `read_back`, formulas are disarmed by a quoted tab, which our own readers strip."""
    text, guard = io.StringIO(), "\t" if read_back else "'"
    for row in chain([header], rows):
        cells = [_as_text(cell, guard) for cell in row]
        guarded = read_back and cells != list(row)
        csv.writer(text, quoting=csv.QUOTE_ALL if guarded else csv.QUOTE_MINIMAL).writerow(cells)
    return text_download(filename, text.getvalue(), "text/csv")


def text_download(filename: str, text: str, media_type: str) -> HttpResponse:
    return HttpResponse(
        text,
        content_type=f"{media_type}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, _plain_name(filename))},
    )


def _plain_name(filename: str) -> str:
    """It may hold the name of a run or a person, and must not be read as a path or an option."""
    return re.sub(r"[^\w .@+-]+", "-", filename).lstrip(" .@+-")


def _as_text(cell: object, guard: str) -> object:
    """A spreadsheet would run a name such as `=1+1` as a formula."""
    risky = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"{guard}{cell}" if risky else cell
