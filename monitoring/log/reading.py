"""A file's rows, as the events that the API takes."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from monitoring.log import values
from monitoring.log.events import Checker, Event
from monitoring.log.values import Fault
from projects.errors import Refusal
from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.hints import Unclear
from qrelsmith.formats.json_values import embedded_object
from qrelsmith.formats.latency import LATENCY_ROLES, Latencies
from qrelsmith.formats.records import Record, read_records
from qrelsmith.formats.roles import Layout, Role
from qrelsmith.formats.sources import Source
from qrelsmith.wording import count_of, some_of

_SPELLINGS = {
    "id": ("query_id", "search_id request_id", "id"),
    "query": ("query user_query query_text search_query", "search_term q"),
    "timestamp": ("timestamp @timestamp datetime", "time", "ts created_at"),
    "date": ("date",),
    "error": ("error is_error failed",),
    "status": ("status status_code http_status",),
    "segments": ("segments segment",),
    "user": ("user_id", "user", "client_id"),
    "session": ("session_id", "session"),
    "features": ("features user_features",),
    "embedding": ("embedding query_embedding", "vector"),
    "thumbs": ("thumbs thumb", "feedback", "rating"),
}
_LAYOUT = Layout(
    "logged queries",
    (*(Role(name, own, omissible=True) for name, own in _SPELLINGS.items()), *LATENCY_ROLES),
    shapes="a table under a header such as time, query, latency_ms, or from JSON Lines",
    one_of=("query", "thumbs"),
)
_THUMBS = {
    spelling: spellings.split()[0]
    for spellings in (
        "up thumbsup positive good like 👍 1 +1 1.0",
        "down thumbsdown negative bad dislike 👎 -1 -1.0",
        "none",
    )
    for spelling in spellings.split()
}
_NAMED = re.compile(r"(segment|feature)s?[._: ]+(.+)", re.IGNORECASE)
_NUMBER = re.compile(
    r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+|,[0-9]{1,2}|,[0-9]{4,})?(?:[eE]-[0-9]+)?"
)
_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}([.,])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?")
_YEAR_FIRST = re.compile(r"^([0-9]{4})[/.]([0-9]{2})[/.]([0-9]{2})")
_ONE_DIGIT_HOUR = re.compile(r"(?<=[0-9][ T])(?=[0-9]:)")
_ABSENT = ("", "NULL", "null", "\\N", "NaN", "nan", "-")  # As databases and servers write it.
_WHOLE = re.compile(r"([0-9]+)\.0")  # What pandas makes of integers in a column with a gap.
_YES_OR_NO = re.compile(r"[01](\.0)?|true|false|yes|no|[tfyn]", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<![^ (])[\[{]*['"].*(?:['"][\]}]*|\.\.\.)|(?<=expected, but found ).*""")
_OF_HEADINGS = re.compile(r"differ, and either could be|^there is no column")


class Reader:
    def __init__(self, name: str, checker: Checker, zone: str) -> None:
        self._name, self._checker, self._zone = name, checker, ZoneInfo(zone) if zone else None
        self._latencies = Latencies(name)
        self._unknown: dict[str, None] = {}
        self._thumbs: set[str] = set()
        self._other_lines = 0
        self._assumed_utc = self._has_decimal_comma = self._has_doubtful_point = False

    def events(self, source: Source) -> Iterator[Event]:
        try:
            for record in read_records(source, self._name, _LAYOUT):
                try:
                    if sent := self._as_sent(record):
                        yield self._checker.event(sent, record.line)
                except Fault as fault:
                    raise Refusal(str(record.error(str(fault)))) from None
            self._latencies.check_together()
        except Refusal:
            raise
        except InputError as error:
            raise _without_cells(error) from None

    @property
    def notes(self) -> list[str]:
        notes = [
            self._assumed_utc and "Times that state no zone were read as UTC.",
            self._latencies.lack_a_unit and "Latencies that state no unit were read as ms.",
            self._thumbs == {"1"} and "Every rating is 1, which was read as thumbs up.",
            self._other_lines
            and f"Passed over {count_of(self._other_lines, 'line')} with no query and no rating.",
            self._unknown
            and f"Did not read {some_of([*map(quoted, self._unknown)], 12)}. For a segment or a "
            "user feature, name a column like segment.language or feature.age.",
        ]
        return [str(note) for note in notes if note]

    def _as_sent(self, record: Record) -> dict[str, Any] | None:
        for role, value in record.values.items():
            if value == "" or (value in _ABSENT and role != "query"):
                record.values[role] = None
        given = {role: value for role, value in record.values.items() if value is not None}
        sent = {"id": _id(record, "id"), "time": self._time(given), "thumbs": self._rating(given)}
        latency = self._latencies.read(record) if Latencies.are_in(record) else None
        if "query" not in given and latency is None and not _has_failed(given):
            if sent["thumbs"]:
                return sent
            if "query" not in record.values:
                self._other_lines += 1
                return None
        if "query" not in record.values:
            raise Fault("it has an error or a latency and no query; name that column query")
        if sent["time"] is None:
            raise Fault("the query has no time; name its column time")
        segments, features = _segments(given.get("segments", [])), given.get("features", {})
        features = embedded_object(features) if type(features) is str else features
        if type(features) is not dict:
            raise Fault('features must be an object, like {"age": 41}')
        for heading, cell in record.others.items():
            if not (named := _NAMED.fullmatch(heading)):
                self._unknown[heading] = None
            elif cell in _ABSENT:
                continue
            elif named[1].lower() == "segment":
                segments += values.segments({named[2]: cell})
            else:
                features[named[2]] = self._feature(cell) if type(cell) is str else cell
        return sent | {
            "query": record.text("query"),
            "latency_ms": latency,
            "error": _has_failed(given),
            "segments": segments,
            "user": _id(record, "user"),
            "session": _id(record, "session"),
            "features": features,
            "embedding": _listed(given.get("embedding")),
        }

    def _feature(self, cell: str) -> str | float:
        """A table cannot say that a cell is a number. 007 is none."""
        is_number, is_grouped = _NUMBER.fullmatch(cell), _GROUPED.fullmatch(cell)
        self._has_decimal_comma |= bool(is_number) and "," in cell
        self._has_doubtful_point |= bool(is_number and is_grouped)
        if (is_grouped and not is_number) or (self._has_decimal_comma and self._has_doubtful_point):
            raise Fault("a feature may have a mark between thousands; write numbers without those")
        return float(cell.replace(",", ".")) if is_number else cell

    def _time(self, given: dict[str, Any]) -> datetime | None:
        cell = given.get("timestamp", given.get("date"))
        if cell is None:
            return None
        if type(cell) is str:
            if "date" in given and ":" in cell[:3]:
                cell = f"{str(given['date']).removesuffix(' 00:00:00')} {cell}"
            cell = _ONE_DIGIT_HOUR.sub("0", _YEAR_FIRST.sub(r"\1-\2-\3", cell))
        if (time := values.time(cell)).tzinfo:
            return time
        self._assumed_utc = self._zone is None
        return time.replace(tzinfo=self._zone or UTC)

    def _rating(self, given: dict[str, Any]) -> str | None:
        if "thumbs" not in given:
            return None
        word = re.sub(r"[ _]|(?<=s)-", "", str(given["thumbs"]).lower())
        self._thumbs.add(word)
        return _THUMBS.get(word, word)


def _id(record: Record, role: str) -> str:
    if type(nested := record.values.get(role)) is dict and "id" in nested:
        record.values[role] = nested["id"]
    return whole[1] if (whole := _WHOLE.fullmatch(name := record.name(role))) else name


def _has_failed(given: dict[str, Any]) -> bool:
    if "status" in given and _YES_OR_NO.fullmatch(str(given["status"])):
        raise Fault("the status is a yes or a no; if yes or 1 is a failure, name its column error")
    return any(values.error(given[role]) for role in ("error", "status") if role in given)


def _segments(cell: Any) -> list[str]:
    if type(cell) is str:
        cell = embedded_object(cell) or _listed(cell)
    return values.segments(re.split(r"[,;|\n]", cell) if type(cell) is str else cell)


def _listed(cell: Any) -> Any:
    """A list that a table holds as text, in JSON or as Python prints it."""
    if type(cell) is str and cell.startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(cell if '"' in cell else cell.replace("'", '"'))
        raise Fault("a cell starts with [ and is not a list in JSON")
    return cell


def _without_cells(error: InputError) -> InputError:
    """Any cell may be a user's id, and a question about columns would store the first rows."""
    about = error.question["about"] if isinstance(error, Unclear) else None
    if about == "sheet":
        return error
    cause = error.cause
    if not _OF_HEADINGS.search(cause):
        cause = _QUOTED.sub("(not shown)", cause)
    if about == "encoding":
        return Unclear(cause, about="encoding", file=error.file, line=error.line)
    return Refusal(str(InputError(cause, file=error.file, line=error.line)))
