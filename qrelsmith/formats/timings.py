"""How long each label took, and when it was given."""

import re
from datetime import UTC, datetime

import polars as pl

from qrelsmith.errors import quoted
from qrelsmith.formats.pairs import first_row
from qrelsmith.wording import count_of

_MOST_SECONDS = 86_400
_YEARS = range(1970, 2200)


def with_timings(rows: pl.DataFrame) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """A label is worth having without them, so one that cannot be read is left out, with a note."""
    # Three digits after a comma could be thousands.
    plain = pl.col("seconds").str.replace(r"^([0-9]+),([0-9]{1,2}|[0-9]{4,})$", "${1}.${2}")
    # So could three after a point, where other rows have a decimal comma.
    has_commas = (plain != pl.col("seconds")).any()
    is_doubtful = has_commas & pl.col("seconds").str.contains(r"^[1-9][0-9]{0,2}\.[0-9]{3}$")
    seconds = pl.when(~is_doubtful).then(plain.cast(pl.Float64, strict=False))
    times = [text and _time(text) for text in rows["time"]]
    read = rows.with_columns(
        seconds=pl.when(seconds.is_between(0, _MOST_SECONDS)).then(seconds),
        time=pl.Series(times, dtype=pl.Datetime("us", "UTC")),
    )
    wanted = {
        "seconds": f"a number from 0 to {_MOST_SECONDS}, with no mark for thousands",
        "time": "like 2025-03-31 or 2025-03-31T14:05:00Z",
    }
    notes = []
    for column, form in wanted.items():
        lost = rows[column].is_not_null() & read[column].is_null()
        if row := first_row(rows, lost):
            notes.append(
                f"Read {count_of(int(lost.sum()), 'label')} without the {column}, which must be "
                f"{form}. The first is {quoted(row[column])}, at line {row['line']}."
            )
    return read, tuple(notes)


def _time(text: str) -> datetime | None:
    """ISO 8601, in UTC unless it says otherwise, or seconds or milliseconds since 1970."""
    if unix := re.fullmatch(r"(1[0-9]{9})([0-9]{3}|\.[0-9]+)?", text):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    try:
        time = datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        return None
    if time.year not in _YEARS:
        return None
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
