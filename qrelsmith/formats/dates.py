"""A column of dates, in any spelling that leaves no doubt."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime

from qrelsmith.errors import InputError, quoted

_TIME = re.compile(
    r"(?:T|,? )\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?(?: ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?))?$",
    re.IGNORECASE,
)
_DAY_FIRST, _MONTH_FIRST = "%d %m %Y", "%m %d %Y"
_PLAIN = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_LONGEST = 60
_ADVICE = "write dates as year-month-day, like 2024-01-31"


def parse_dates(texts: Mapping[str, int], name: str) -> dict[str, date]:
    """The date of each text, given with its line. One 31/01/2024 settles what 01/02/2024 is."""
    # Timestamps all differ, but few of their days do, and reading one is slow.
    days = {text: _TIME.sub("", text) for text in texts if len(text) <= _LONGEST}
    readings = {day: _readings(day) for day in set(days.values())}
    known = {text: readings[day] for text, day in days.items()}
    orders = {_DAY_FIRST, _MONTH_FIRST}
    for text, line in texts.items():
        if not known.get(text):
            raise InputError(f"{quoted(text)} is not a date; {_ADVICE}", file=name, line=line)
        orders &= known[text].keys()
        if not orders:
            cause = f"{quoted(text)} has day and month in another order than an earlier date"
            raise InputError(f"{cause}; {_ADVICE}", file=name, line=line)
    dates = {}
    for text, line in texts.items():
        dates[text], *others = {known[text][order] for order in orders}
        if others:
            cause = f"{quoted(text)} could have the day or the month first; {_ADVICE}"
            raise InputError(cause, file=name, line=line)
    return dates


def _readings(text: str) -> dict[str, date]:
    """The date that the text is in a file with the day first, and in one with the month first."""
    words = " ".join(re.split(r"[\s/.,-]+", text))
    words = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", words)
    readings = {}
    for order in (_DAY_FIRST, _MONTH_FIRST):
        for pattern in (*_PLAIN, order):
            with suppress(ValueError):
                readings[order] = datetime.strptime(words, pattern).date()
                break
    return readings
