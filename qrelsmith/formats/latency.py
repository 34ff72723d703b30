"""How long a run took on each topic, from a table or JSON."""

import re
from collections.abc import Iterable
from decimal import Decimal
from statistics import median

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.records import Record, read_records
from qrelsmith.formats.roles import Layout, Role
from qrelsmith.formats.sources import Source, source_name
from qrelsmith.formats.topic_traits import TOPIC_ID

MAX_MILLISECONDS = 86_400_000
_LEAST_MEDIAN_WITHOUT_UNIT = 2

_MILLISECONDS_IN = {"ns": "1e-6", "us": "1e-3", "ms": "1", "s": "1000", "minutes": "60000"}
_UNITS = {
    spelling: spellings.split()[0]
    for spellings in (
        "ns nanos nanosecond nanoseconds",
        "us μs usec micros microsecond microseconds",
        "ms msec msecs millis millisecond milliseconds",
        "s sec secs second seconds",
        "minutes minute",
    )
    for spelling in spellings.split()
}
# Elasticsearch's `took` and Solr's `QTime` are milliseconds. A bare "time" could be anything.
_HEADING = re.compile(
    r"(?:query|search|response|total|wall|run|elapsed)?"
    rf"(?:(latency|took|qtime)|(time|duration|elapsed))?(?:(?:in)?({'|'.join(_UNITS)}))?"
)
_AMOUNT = re.compile(r"\+?([0-9][0-9.,]{0,40}|\.[0-9]{1,40})(e[+-]?[0-9]{1,3})?\s*([^\W\d]*)")
_MAYBE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}(?![0-9.,eE])")
_ADVICE = "name it latency_ms, or latency_s for seconds"


class _Timing(Role):
    """The columns whose heading gives this unit, or says only "latency" or "time"."""

    def find(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if _kind_of_heading(name) == self.name]


_KINDS = (*_MILLISECONDS_IN, "latency", "time")
LATENCY_ROLES = (
    *(_Timing(kind, (), omissible=True) for kind in _KINDS),
    Role("unit", ("unit units latency_unit time_unit",), omissible=True),
)
_LAYOUT = Layout(
    "latencies",
    roles=(TOPIC_ID, *LATENCY_ROLES),
    shapes="a table under the header topic, latency_ms, or from JSON",
    topic="topic",
    columns_without_header=lambda cells: ("topic", "latency") if len(cells) == 2 else None,
)


class Latencies:
    """Reads those of one file, whose layout has `LATENCY_ROLES`."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._cells: dict[str, int] = {}
        self._without_unit: list[float] = []

    @staticmethod
    def are_in(record: Record) -> bool:
        return not record.values.keys().isdisjoint(_KINDS)

    @property
    def lack_a_unit(self) -> bool:
        return bool(self._without_unit)

    def read(self, record: Record) -> float | None:
        """In milliseconds."""
        if (timing := _milliseconds(record)) is None:
            return None
        milliseconds, has_unit = timing
        if not has_unit:
            self._without_unit.append(milliseconds)
        if isinstance(cell := record.values[_kind_of_column(record)], str):
            self._cells.setdefault(cell, record.line)
        return milliseconds

    def check_together(self) -> None:
        _refuse_points_between_thousands(self._cells, self._name)
        _refuse_what_may_be_seconds(self._without_unit, self._name)


def read_latency(source: Source, *, name: str | None = None) -> dict[str, float]:
    """Read each topic's latency in milliseconds. A topic whose cell is blank is left out."""
    name = source_name(source, name)
    seen: dict[str, tuple[int, float]] = {}
    latencies = Latencies(name)
    for record in read_records(source, name, _LAYOUT):
        topic, milliseconds = record.id("topic", "topic"), latencies.read(record)
        if milliseconds is None:
            continue
        line, earlier = seen.setdefault(topic, (record.line, milliseconds))
        if earlier != milliseconds:
            raise record.error(
                f"topic {quoted(topic)} is also on line {line}, with another latency; "
                "give one for each topic, such as the median of its timings"
            )
    if not seen:
        raise InputError("every latency is blank", file=name)
    latencies.check_together()
    return {topic: milliseconds for topic, (_, milliseconds) in seen.items()}


def _kind_of_heading(name: str) -> str | None:
    found = _HEADING.fullmatch(re.sub(r"[\s_./()\[\]-]", "", name.casefold()))
    # The s of "times" and of "runs" is a plural.
    if found is None or (found[3] == "s" and re.search(r"[a-z]s\W*$", name.casefold())):
        return None
    return _UNITS.get(found[3]) or (found[1] and "latency") or (found[2] and "time")


def _milliseconds(record: Record) -> tuple[float, bool] | None:
    """With whether the file states the unit."""
    kind = _kind_of_column(record)
    text = record.text(kind).strip()
    if not text:
        return None
    amount = _AMOUNT.fullmatch(text.casefold())
    if amount is None:
        raise record.error(f"the latency {quoted(text)} is not a number of 0 or more")
    unit = _unit(record, kind, amount[3])
    size = _MILLISECONDS_IN[unit or "ms"]
    milliseconds = Decimal(_plain_number(amount[1], record) + (amount[2] or "")) * Decimal(size)
    if milliseconds > MAX_MILLISECONDS:
        raise record.error(f"the latency {quoted(text)} is more than a day; is its unit right?")
    return float(milliseconds), unit is not None


def _kind_of_column(record: Record) -> str:
    kinds = [kind for kind in _KINDS if kind in record.values]
    if not kinds:
        found = ", ".join(map(quoted, list(record.others)[:12])) or "nothing else"
        raise record.error(f"no column is a latency in a known unit (found {found}); {_ADVICE}")
    # Beside a latency, a column called "time" says when the query ran.
    if len(set(kinds) - {"time"}) > 1:
        raise record.error("several columns could be the latency; keep one")
    return kinds[0]


def _unit(record: Record, kind: str, after_number: str) -> str | None:
    stated = [unit for unit in (after_number, record.text("unit").strip().casefold()) if unit]
    for unit in stated:
        if unit not in _UNITS:
            raise record.error(f"{quoted(unit)} is not a known unit; use ns, us, ms or s")
    units = {_UNITS[unit] for unit in (kind, *stated) if unit in _UNITS}
    if len(units) > 1:
        raise record.error(f"the latency has two units, {' and '.join(sorted(units))}")
    if not units and kind == "time":
        raise record.error(f"the column of times does not say its unit; {_ADVICE}")
    return units.pop() if units else None


def _refuse_what_may_be_seconds(timings: list[float], name: str) -> None:
    if timings and (middle := median(timings)) < _LEAST_MEDIAN_WITHOUT_UNIT:
        raise InputError(
            f"no unit is stated, and with a median of {middle:.3g} these could be seconds; "
            "head the column latency_s if they are, or latency_ms if they are milliseconds",
            file=name,
        )


def _refuse_points_between_thousands(cells: dict[str, int], name: str) -> None:
    """2.300 may be thousands beside 12,5, or where all other cells are whole, like 850."""
    grouped = {cell: line for cell, line in cells.items() if _MAYBE_THOUSANDS.match(cell)}
    others = [cell for cell in cells if cell not in grouped]
    has_decimal_comma = any(re.search(r",[0-9]*[^0-9.,]*$", cell) for cell in others)
    are_whole = not any("." in cell for cell in others)
    if has_decimal_comma or (are_whole and any(re.match(r"[0-9]{3}\b", cell) for cell in others)):
        for cell, line in grouped.items():
            cause = f"the point in {quoted(cell)} could mark thousands, given the other rows"
            raise InputError(f"{cause}; write all numbers without such marks", file=name, line=line)


def _plain_number(digits: str, record: Record) -> str:
    """With a decimal point, and without marks between thousands."""
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", digits):
        advice = f"write {digits.replace(',', '')} or {digits.replace(',', '.')}"
        raise record.error(f"the comma in {quoted(digits)} could mark thousands; {advice}")
    if re.fullmatch(r"[0-9]*[.,]?[0-9]*", digits):
        return digits.replace(",", ".")
    if re.fullmatch(r"[0-9]{1,3}(,[0-9]{3})+(\.[0-9]+)?", digits):
        return digits.replace(",", "")
    if re.fullmatch(r"[0-9]{1,3}(\.[0-9]{3})+(,[0-9]+)?", digits):
        return digits.replace(".", "").replace(",", ".")
    raise record.error(f"the latency {quoted(digits)} is not a number of 0 or more")
