"""Further wordings of topics' queries, from a table or JSON."""

from typing import NamedTuple

from qrelsmith.errors import quoted
from qrelsmith.formats.records import Record, read_records
from qrelsmith.formats.roles import Layout, Role
from qrelsmith.formats.sources import Source, source_name

MAX_WORDINGS = 100_000
LONGEST_QUERY = 10_000

_LAYOUT = Layout(
    "wordings",
    roles=(
        Role("topic", ("topic topic_id",), required=True),
        Role("id", ("wording_id variant_id variation_id", "id qid query_id"), omissible=True),
        Role("query", ("query query_text wording variant variation", "text"), required=True),
    ),
    shapes="a table of topic and query, or JSON",
    topic="topic",
    columns_without_header=lambda cells: ("topic", "query") if len(cells) == 2 else None,
)


class WordingRow(NamedTuple):
    topic: str
    id: str
    """Empty where the file gives none."""
    query: str
    line: int


def read_wordings(source: Source, *, name: str | None = None) -> list[WordingRow]:
    """In the file's order. A row that comes again, as when two people wrote the same, is one."""
    name = source_name(source, name)
    rows: dict[str | tuple[str, str], WordingRow] = {}
    for record in read_records(source, name, _LAYOUT):
        row = _row(record)
        earlier = rows.setdefault(row.id or (row.topic, row.query), row)
        if (earlier.topic, earlier.query) != (row.topic, row.query):
            where = f"is also on line {earlier.line}, with another topic or query"
            raise record.error(f"the id {quoted(row.id)} {where}")
        if len(rows) > MAX_WORDINGS:
            raise record.error(f"there are more wordings than the limit of {MAX_WORDINGS:,}")
    return list(rows.values())


def _row(record: Record) -> WordingRow:
    topic, query = record.id("topic", "topic"), " ".join(record.text("query").split())
    if not query:
        raise record.error(f"a wording of topic {quoted(topic)} has no query")
    if len(query) > LONGEST_QUERY:
        raise record.error(f"the query is longer than {LONGEST_QUERY:,} characters")
    key = record.id("id", "topic") if record.text("id") else ""
    return WordingRow(topic, key, query, record.line)
