"""Labels, one assessor's grade for one topic and document a row, from CSV, TSV or JSON Lines."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

import polars as pl

from qrelsmith.errors import quoted
from qrelsmith.formats.limits import MAX_ID_LENGTH
from qrelsmith.formats.pairs import Origin, check_ids, first_row, parse_grades
from qrelsmith.formats.records import Record, read_records
from qrelsmith.formats.roles import ASSESSOR, DOC, GRADE, TOPIC, Layout, Role
from qrelsmith.formats.sources import Source, source_name
from qrelsmith.wording import count_of

LABEL_COLUMNS = ("topic", "doc", "assessor", "grade")

_COMMENT = Role("comment", ("comment", "comments", "note", "notes"), omissible=True)
_SECONDS = Role("seconds", ("seconds", "lead_time", "work_time_in_seconds"), omissible=True)
_TIME = Role("time", ("timestamp", "submitted_at", "created_at", "time", "date"), omissible=True)
_LAYOUT = Layout(
    "labels",
    roles=(TOPIC, DOC, ASSESSOR, GRADE, _COMMENT, _SECONDS, _TIME),
    shapes="CSV or TSV under the header topic, doc, assessor, grade, or from JSON Lines",
)
_TEXTS = (*LABEL_COLUMNS, "comment", "seconds", "time")
_SCHEMA = pl.Schema({**dict.fromkeys(_TEXTS, pl.String), "line": pl.Int64})
_MOST_SECONDS = 86_400
_YEARS = range(1970, 2200)
_WHOLE_WITH_DECIMAL_COMMA = re.compile(r"(-?[0-9]+),00?")


@dataclass(frozen=True, eq=False)
class Labels:
    frame: pl.DataFrame
    """topic, doc, assessor, grade, comment, seconds, time and line, in the file's order."""
    skipped: int
    """Rows with a blank or negative grade, which are missing data."""
    unread: tuple[str, ...] = ()
    """What was left out of `seconds` and `time`, and why."""

    @property
    def notes(self) -> list[str]:
        rows = count_of(self.skipped, "row")
        skipped = f"Left out for having a blank or negative grade: {rows}."
        return [skipped, *self.unread] if self.skipped else list(self.unread)


def read_labels(source: Source, *, name: str | None = None) -> pl.DataFrame:
    """Read labels as a frame of topic, doc, assessor and grade."""
    return parse_labels(source, name=name).frame.select(LABEL_COLUMNS)


def parse_labels(source: Source, *, name: str | None = None) -> Labels:
    name = source_name(source, name)
    rows = map(_row, read_records(source, name, _LAYOUT))
    parts = []
    while batch := list(islice(rows, 50_000)):
        parts.append(pl.DataFrame(batch, schema=_SCHEMA, orient="row"))
    labels = checked_labels(pl.concat(parts), Origin(name))
    frame, unread = _with_timings(labels.frame)
    return Labels(frame, labels.skipped, unread)


def checked_labels(rows: pl.DataFrame, origin: Origin) -> Labels:
    """Labels from rows in which a null grade is a blank one."""
    graded = rows.drop_nulls("grade")
    graded = graded.with_columns(parse_grades(graded, origin)).filter(pl.col("grade") >= 0)
    check_ids(graded, origin)
    _check_assessors(graded, origin)
    return Labels(_without_repeats(graded, origin), skipped=rows.height - graded.height)


def _row(record: Record) -> tuple[str | int | None, ...]:
    grade = record.text("grade").strip()
    if whole := _WHOLE_WITH_DECIMAL_COMMA.fullmatch(grade):
        grade = whole[1]
    topic, doc, assessor = map(record.name, LABEL_COLUMNS[:3])
    seconds, time = (_optional(record.values.get(role)) for role in ("seconds", "time"))
    comment = record.text("comment")
    return topic, doc, assessor.strip(), grade or None, comment, seconds, time, record.line


def _optional(value: object) -> str | None:
    return None if value is None else str(value).strip() or None


def _with_timings(rows: pl.DataFrame) -> tuple[pl.DataFrame, tuple[str, ...]]:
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


def _check_assessors(rows: pl.DataFrame, origin: Origin) -> None:
    names = rows["assessor"]
    if row := first_row(rows, names == ""):
        raise origin.error("the assessor is empty", row["line"])
    if row := first_row(rows, (names.str.len_chars() > MAX_ID_LENGTH) | names.str.contains("\n")):
        cause = f"is not one line of at most {MAX_ID_LENGTH} characters"
        raise origin.error(f"the assessor {quoted(row['assessor'])} {cause}", row["line"])


def _without_repeats(rows: pl.DataFrame, origin: Origin) -> pl.DataFrame:
    distinct = rows.unique(LABEL_COLUMNS, keep="first", maintain_order=True)
    is_first = distinct.select(pl.struct("topic", "doc", "assessor").is_first_distinct())
    if row := first_row(distinct, ~is_first.to_series()):
        same = distinct.filter(topic=row["topic"], doc=row["doc"], assessor=row["assessor"])
        raise origin.error(
            f"{quoted(row['assessor'])} gives document {quoted(row['doc'])} of topic "
            f"{quoted(row['topic'])} the grade {row['grade']}, but gave it {same['grade'][0]} "
            f"at {origin.unit} {same['line'][0]}",
            row["line"],
        )
    return distinct
