"""Files that a page or the API hands over."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from qrelsmith.formats.writing import FORMULA

_is_formula = re.compile(FORMULA).match
_PIECE_BYTES = 256 * 1024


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
        # A spreadsheet may split at these too, and find a formula in the rest of the cell.
        splits = any(isinstance(cell, str) and (";" in cell or "\t" in cell) for cell in cells)
        csv.writer(text, quoting=csv.QUOTE_ALL if splits else csv.QUOTE_MINIMAL).writerow(cells)
    return text_download(filename, text.getvalue(), "text/csv")


def text_download(filename: str, text: str, media_type: str) -> HttpResponse:
    return HttpResponse(
        text,
        content_type=f"{media_type}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, _plain_name(filename))},
    )


def streamed_download(
    filename: str, pieces: Iterable[bytes], content_type: str
) -> StreamingHttpResponse:
    """Refuse before calling it: a fault in `pieces` can only break the connection."""
    return StreamingHttpResponse(
        gathered(pieces),
        content_type=content_type,
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )


def gathered(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes in fewer pieces, since each costs a write."""
    held = bytearray()
    for piece in pieces:
        held += piece
        if len(held) >= _PIECE_BYTES:
            yield bytes(held)
            held.clear()
    if held:
        yield bytes(held)


def _plain_name(filename: str) -> str:
    """It may hold the name of a run or a person, and must not be read as a path or an option."""
    return re.sub(r"[^\w .@+-]+", "-", filename).lstrip(" .@+-")


def _as_text(cell: object, guard: str) -> object:
    """A spreadsheet would run a name such as `=1+1` as a formula."""
    return f"{guard}{cell}" if isinstance(cell, str) and _is_formula(cell) else cell
