"""Reading and showing a deadline, so that no time zone misleads anyone."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from projects.errors import Refusal
from qrelsmith.errors import quoted

AOE = "AoE"
ANYWHERE_ON_EARTH = "Anywhere on Earth"
_FIXED = {"UTC": UTC, AOE: timezone(timedelta(hours=-12))}
_OFFSET = re.compile(r"(?:UTC)?([+-])(0[0-9]|1[0-4]):([0-5][0-9])", re.IGNORECASE)
_DAY_AND_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}.*")
_REGIONS = (
    "Africa/", "America/", "Antarctica/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Indian/",
    "Pacific/",
)  # fmt: skip


@cache
def places() -> list[str]:
    """Not EST, which ignores summer, nor Etc/GMT+12, whose sign is the reverse of UTC+12's."""
    return sorted(name for name in available_timezones() if name.startswith(_REGIONS))


def zone_named(typed: str) -> str:
    """The spelling under which a zone is kept."""
    if offset := _OFFSET.fullmatch(typed):
        return "UTC{}{}:{}".format(*offset.groups())
    known = {name.casefold(): name for name in (*_FIXED, *places())}
    known[ANYWHERE_ON_EARTH.casefold()] = AOE
    if typed.casefold() not in known:
        raise Refusal(
            f"{quoted(typed)} is not a time zone that can be used. Give AoE, UTC, a place such as "
            "Europe/Paris, or an offset such as +05:30.",
            field="zone",
        )
    return known[typed.casefold()]


def read_instant(typed: str, zone: str | None, *, field: str) -> tuple[datetime, str]:
    """The instant and a zone to show it in, from ISO 8601 with an offset or else in `zone`."""
    try:
        moment = datetime.fromisoformat(typed) if _DAY_AND_TIME.fullmatch(typed) else None
    except ValueError:
        moment = None
    if moment is None or not 2000 <= moment.year < 3000:
        message = f"{quoted(typed)} is not a day and time such as 2030-01-31T23:59:59-12:00."
        raise Refusal(message, field=field)
    if moment.tzinfo is not None:
        zone = zone or _zone_of(moment)
    elif zone is None:
        message = f"{quoted(typed)} is in no time zone. Add an offset such as -12:00, or a `zone`."
        raise Refusal(message, field=field)
    else:
        moment = moment.replace(tzinfo=_rules_of(zone))
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise Refusal(
                f"The clocks change then in {zone}, so that time comes twice or never. "
                "Choose another, or give it in UTC.",
                field=field,
            )
    return moment.astimezone(UTC).replace(microsecond=0), zone


def in_zone(instant: datetime, zone: str) -> datetime:
    return instant.astimezone(_rules_of(zone))


def spelled(instant: datetime, zone: str = "UTC") -> str:
    """Such as `31 Jan 2030, 23:59:59 Anywhere on Earth (1 Feb 2030, 11:59:59 UTC)`."""
    universal = f"{_clock(instant.astimezone(UTC))} UTC"
    if zone == "UTC":
        return universal
    return f"{_clock(in_zone(instant, zone))} {label_of(zone)} ({universal})"


def label_of(zone: str) -> str:
    return ANYWHERE_ON_EARTH if zone == AOE else zone.replace("_", " ")


def _clock(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y, %H:%M:%S}"


def _zone_of(moment: datetime) -> str:
    offset = f"{moment:%z}"
    named = {"+0000": "UTC", "-1200": AOE}.get(offset)
    return named or zone_named(f"{offset[:3]}:{offset[3:]}")


def _rules_of(zone: str) -> tzinfo:
    if offset := _OFFSET.fullmatch(zone):
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3]))
        return timezone(-ahead if offset[1] == "-" else ahead)
    return _FIXED.get(zone) or ZoneInfo(zone)
