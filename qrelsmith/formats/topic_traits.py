"""What is known about topics beside their wording: segments, split, fold and date."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.dates import parse_dates
from qrelsmith.formats.limits import MAX_ID_LENGTH
from qrelsmith.formats.records import Record, read_records
from qrelsmith.formats.roles import Layout, Role
from qrelsmith.formats.segment_checks import notes_on_case, why_no_segments
from qrelsmith.formats.sources import Source, source_name

MAX_SEGMENTS_OF_A_TOPIC = 100
MAX_FOLD = 1000

TOPIC_ID = Role(
    "topic",
    ("id qid query_id topic_id", "number num", "topic_number topic_num query_number", "topic"),
    required=True,
)
_TAGS = Role("tags", ("segments segment tags tag",))
_DATE = Role("date", ("date", "timestamp"), omissible=True)
_WORDING = Role(
    "wording",
    (
        "query query_text title text question contents description desc narrative narr "
        "comment comments note notes",
    ),
)
# What pandas and R write for the numbers of a frame's rows.
ROW_NUMBERS = ("column 1", "Unnamed: 0")
LAYOUT = Layout(
    "traits",
    roles=(
        TOPIC_ID,
        Role("split", ("split",), omissible=True),
        Role("fold", ("fold",), omissible=True),
        _DATE,
    ),
    shapes="a table under a header such as topic, language, split, or from JSON",
    open_ended=True,
    topic="topic",
)
_LISTED_TAG = re.compile(r""""(?:[^"\\]|\\.)*+"|'[^']*+'|[^\s,;|][^,;|\n]*+""")
_SPLITS = {"": None, "test": "test"} | dict.fromkeys(
    ("dev", "development", "validation", "valid", "val"), "dev"
)
_SCHEMA = pl.Schema(
    {
        "topic": pl.String(),
        "segments": pl.List(pl.String),
        "split": pl.String(),
        "fold": pl.Int64(),
        "date": pl.Date(),
    }
)


@dataclass(frozen=True, eq=False)
class Traits:
    frame: pl.DataFrame
    """topic, segments, split, fold and date, in the file's order. A blank is null."""
    columns: frozenset[str]
    """Those of segments, split, fold and date that the file has, even if only with blanks."""
    notes: tuple[str, ...] = ()
    """What was left out, or may not be meant."""


class _Row(NamedTuple):
    valued: tuple[tuple[str, str], ...]
    """Each segment that a column gives, after that column's name."""
    split: str | None
    fold: int | None
    date: str


def read_traits(source: Source, *, name: str | None = None) -> pl.DataFrame:
    """Read a frame of topic, segments, split, fold and date: null for what the file lacks."""
    return parse_traits(source, name=name).frame


def parse_traits(source: Source, *, name: str | None = None) -> Traits:
    name = source_name(source, name)
    return traits_of(read_records(source, name, LAYOUT), name)


def traits_of(records: Iterable[Record], name: str) -> Traits:
    rows: dict[str, tuple[int, _Row]] = {}
    tags: dict[str, set[str]] = defaultdict(set)
    columns: set[str] = set()
    for record in records:
        topic = record.id("topic", "topic")
        for key in (*_WORDING.find(record.others), *_DATE.find(record.others), *ROW_NUMBERS):
            record.others.pop(key, None)
        columns.update(record.values, ["segments"] if record.others else [])
        # A topic may take a row for each of its tags.
        tags[topic].update(_take_tags(record))
        row = _row(record)
        line, earlier = rows.setdefault(topic, (record.line, row))
        if earlier != row:
            raise record.error(f"topic {quoted(topic)} is also on line {line}, with other traits")
        if len(tags[topic].union(segment for _, segment in row.valued)) > MAX_SEGMENTS_OF_A_TOPIC:
            limit = f"more segments than the limit of {MAX_SEGMENTS_OF_A_TOPIC}"
            raise record.error(f"topic {quoted(topic)} has {limit}")
    columns.discard("topic")
    if not columns:
        cause = "there are no traits here; add a column such as language, tags, split, fold or date"
        raise InputError(cause, file=name)
    days: dict[str, int] = {}
    for line, row in rows.values():
        days.setdefault(row.date, line)
    dates = parse_dates({day: line for day, line in days.items() if day}, name)
    left_out = _columns_to_leave_out(row for _, row in rows.values())
    listed = {
        topic: sorted(tags[topic].union(s for column, s in row.valued if column not in left_out))
        for topic, (_, row) in rows.items()
        if "segments" in columns
    }
    notes = (*left_out.values(), *notes_on_case(s for each in listed.values() for s in each))
    table = [
        (topic, listed.get(topic), row.split, row.fold, dates.get(row.date))
        for topic, (_, row) in rows.items()
    ]
    return Traits(pl.DataFrame(table, schema=_SCHEMA, orient="row"), frozenset(columns), notes)


def _columns_to_leave_out(rows: Iterable[_Row]) -> dict[str, str]:
    """Each with a note that says why."""
    values = defaultdict(list)
    for row in rows:
        for column, segment in row.valued:
            values[column].append(segment.removeprefix(f"{column}="))
    return {
        column: f"The traits' column {quoted(column)} is left out, since {why}. To make segments "
        "of it, group its values under a few names."
        for column, each in values.items()
        if (why := why_no_segments(each))
    }


def _row(record: Record) -> _Row:
    split, fold, day = (record.text(role).strip() for role in ("split", "fold", "date"))
    if split.lower() not in _SPLITS:
        raise record.error(f"the split {quoted(split)} is neither dev nor test")
    whole = re.fullmatch(r"([0-9]{1,4})(?:[.,]00?)?", fold)
    if fold and not (whole and int(whole[1]) <= MAX_FOLD):
        raise record.error(f"the fold {quoted(fold)} is not a whole number from 0 to {MAX_FOLD:,}")
    kinds = {column: " ".join(column.lower().split()) for column in record.others}
    valued = (
        (kinds[column], _checked(f"{kinds[column]}={text}", record))
        for column, value in record.others.items()
        for text in _texts(value, column, record)
    )
    return _Row(tuple(sorted(valued)), _SPLITS[split.lower()], whole and int(whole[1]), day)


def _take_tags(record: Record) -> Iterator[str]:
    for column in _TAGS.find(record.others):
        value = record.others.pop(column)
        if isinstance(value, str):
            value = _tags_in(value)
        yield from (_checked(text, record) for text in _texts(value, column, record))


def _tags_in(cell: str) -> list[str]:
    """A frame's list is saved as ['a', 'b'] or ["a", "b"]. Within quotes, a comma is text."""
    listed = re.fullmatch(r"\[(.*)\]", cell.strip(), re.DOTALL)
    if listed is None:
        return re.split(r"[,;|\n]", cell)
    return [_unquoted(tag.strip()) for tag in _LISTED_TAG.findall(listed[1])]


def _unquoted(tag: str) -> str:
    if tag[0] == '"':
        with suppress(ValueError):
            return str(json.loads(tag))
    return tag[1:-1] if tag[0] in "'\"" and tag[0] == tag[-1] else tag


def _texts(value: Any, column: str, record: Record) -> Iterator[str]:
    for part in value if isinstance(value, list) else [value]:
        if isinstance(part, dict | list) and part:
            raise record.error(f"{quoted(column)} is neither a plain value nor a list of them")
        if isinstance(part, bool):
            yield str(part).lower()
        elif part not in (None, {}, []) and (text := " ".join(str(part).split())):
            yield text


def _checked(segment: str, record: Record) -> str:
    if len(segment) > MAX_ID_LENGTH:
        cause = f"is longer than {MAX_ID_LENGTH} characters; if that column is prose, remove it"
        raise record.error(f"the segment {quoted(segment)} {cause}")
    if re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", segment):
        raise record.error(f"the segment {quoted(segment)} holds a control character")
    return segment
