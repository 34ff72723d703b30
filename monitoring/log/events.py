"""From what was sent to events that are checked, and that hold no user's id."""

import json
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from typing import Any

from monitoring import clock
from monitoring.log import values
from monitoring.log.logs import EVENT, SESSION, USER, Hasher
from monitoring.log.values import Fault
from qrelsmith.errors import quoted
from qrelsmith.formats.limits import MAX_ID_LENGTH
from qrelsmith.formats.wordings import LONGEST_QUERY

FIELDS = (
    "id", "time", "query", "latency_ms", "error", "segments", "user", "session", "features",
    "embedding", "thumbs",
)  # fmt: skip
_KNOWN = frozenset(FIELDS)
_CLOCK_SKEW = timedelta(minutes=10)


@dataclass(slots=True)
class Rating:
    key: str
    at: datetime
    rating: int


@dataclass(slots=True)
class Query:
    place: int
    """Its number in the batch, or its line."""
    key: str
    at: datetime
    query: str
    latency_ms: float | None
    error: bool
    segments: list[str]
    user_hash: str | None
    session_hash: str | None
    features: str | None
    """As JSON."""
    embedding: bytes | None
    rating: int


Event = Query | Rating


class Checker:
    """For one batch or file."""

    def __init__(self, hasher: Hasher) -> None:
        self._hash, self._now = hasher, clock.now()
        self._latest = self._now + _CLOCK_SKEW
        self._alike = Counter[str]()

    def event(self, sent: Any, place: int) -> Event:
        if type(sent) is not dict:
            raise Fault("it must be an object")
        if not _KNOWN.issuperset(sent):
            raise Fault(_about_unknown(next(name for name in sent if name not in _KNOWN)))
        get = sent.get
        key = "" if (given := get("id")) is None else values.text(given, "id", MAX_ID_LENGTH)
        at = self._now if (given := get("time")) is None else self._time(given)
        rating = 0 if (given := get("thumbs")) is None else values.thumbs(given)
        if get("query") is None:
            if not key or given is None or get("latency_ms") is not None or get("error"):
                raise Fault("it has no query; only a rating may lack one, and has an id and thumbs")
            return Rating(key, at, rating)
        features = None if (given := get("features")) is None else values.features(given)
        query = Query(
            place,
            key,
            at,
            values.text(sent["query"], "query", LONGEST_QUERY),
            None if (given := get("latency_ms")) is None else values.latency(given),
            False if (given := get("error")) is None else values.error(given),
            [] if (given := get("segments")) is None else values.segments(given),
            self._hashed(get("user"), USER),
            self._hashed(get("session"), SESSION),
            json.dumps(features) if features else None,
            None if (given := get("embedding")) is None else values.embedding(given),
            rating,
        )
        if not key:
            if get("time") is None:
                raise Fault("it needs an id or a time, or it would count again if sent again")
            query.key = self._made_up_id(query)
        return query

    def _time(self, given: Any) -> datetime:
        at = given if isinstance(given, datetime) else values.time(given)
        if at.tzinfo is None:
            raise Fault("the time has no zone; end it with Z for UTC, or an offset like +02:00")
        if at > self._latest:
            raise Fault(
                f"the time is in the future, as it is now {self._now:%Y-%m-%d %H:%M} UTC; "
                "is its zone right?"
            )
        return at.astimezone(UTC)

    def _hashed(self, given: Any, kind: bytes) -> str | None:
        name = "" if given is None else values.text(given, kind.decode(), MAX_ID_LENGTH)
        return self._hash(name, kind) if name else None

    def _made_up_id(self, query: Query) -> str:
        """The same when it is sent again, while twins in one batch or file both count."""
        told = (query.at.timestamp(), query.query, query.latency_ms, query.error, query.segments)
        digest = self._hash(json.dumps([*told, query.user_hash, query.session_hash]), EVENT)
        self._alike[digest] += 1
        return f"{digest}-{self._alike[digest]}"


def _about_unknown(name: str) -> str:
    meant = get_close_matches(name[:100], FIELDS, n=1)
    advice = f"did you mean {meant[0]}?" if meant else f"an event has {', '.join(FIELDS)}"
    return f"there is no field {quoted(name)}; {advice}"
