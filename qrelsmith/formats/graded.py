"""Grades from tables and from other tools' exports, with the queries and texts that they carry."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import polars as pl

from qrelsmith.errors import quoted
from qrelsmith.formats.batches import Row, as_frame
from qrelsmith.formats.documents import Document
from qrelsmith.formats.graded_tables import table_records
from qrelsmith.formats.hints import Hints
from qrelsmith.formats.records import Record
from qrelsmith.formats.roles import Layout
from qrelsmith.formats.shapes import Shape
from qrelsmith.formats.sources import Content
from qrelsmith.formats.tool_json import tool_records
from qrelsmith.formats.topics import id_for_query
from qrelsmith.wording import count_of

_COLUMNS = ("topic", "doc", "assessor", "grade", "comment", "seconds", "time")


@dataclass
class Gathering:
    """What one file, or those of an archive, had beside the grades."""

    queries: dict[str, str] = field(default_factory=dict)
    generated: set[str] = field(default_factory=set)
    descriptions: dict[str, str] = field(default_factory=dict)
    documents: dict[str, Document] = field(default_factory=dict)
    of_several_texts: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def read(self, content: Content, shape: Shape, layout: Layout) -> pl.DataFrame:
        """Rows of text, with topic ids as the hints have them. A blank grade is null."""
        is_tool = shape == "tool"
        records = tool_records(content) if is_tool else table_records(content, layout, self.notes)
        rows = self._rows(records, content.hints, is_tool)
        return as_frame(rows, _COLUMNS, content.name, layout.kind)

    def note_queries_alike(self) -> None:
        spellings: dict[str, str] = {}
        for query in (text for key, text in self.queries.items() if key in self.generated):
            if (other := spellings.setdefault(id_for_query(query.casefold()), query)) != query:
                both = f"{quoted(other)} and {quoted(query)}"
                self.notes.append(f"Queries that differ only in letter case stay apart: {both}.")
                return

    def _rows(self, records: Iterable[Record], hints: Hints, is_tool: bool) -> Iterator[Row]:
        made_id = lru_cache(1024)(id_for_query)
        has_ids, without_id, unrated = False, None, 0
        for record in records:
            if not record.values:
                unrated += 1
                continue
            if not (grade := _grade(record)):
                yield *[None] * len(_COLUMNS), record.line
                continue
            topic, doc = record.name("topic"), record.name("doc")
            query = record.text("query").strip() if not topic else _prose(record, "query")
            has_ids = has_ids or bool(topic)
            if topic or not query:
                topic = hints.topic_ids.get(topic, topic)
            else:
                made = made_id(query)
                topic = hints.topic_ids.get(query) or hints.topic_ids.get(made, made)
                if topic == made:
                    self.generated.add(made)
                    without_id = without_id or record
            # In a Quepid book, some queries may carry an id and others not.
            if has_ids and without_id and not is_tool:
                raise without_id.error("the topic is blank, but other rows have one; fill it in")
            if query:
                self.queries.setdefault(topic, query)
            self._keep_texts(record, topic, doc)
            assessor = record.name("assessor").strip() or hints.assessor.strip()
            timings = (_optional(record.values.get(role)) for role in ("seconds", "time"))
            yield topic, doc, assessor, grade, record.text("comment"), *timings, record.line
        if unrated:
            self.notes.append(f"Left out because nobody rated them: {count_of(unrated, 'pair')}.")

    def _keep_texts(self, record: Record, topic: str, doc: str) -> None:
        if description := _prose(record, "description"):
            self.descriptions.setdefault(topic, description)
        title, text = _prose(record, "title"), _prose(record, "text")
        fields = record.values.get("fields")
        if fields is not None:
            self.documents.setdefault(doc, Document(doc, title, text, fields))
        # A column called `title`, on its own, is as likely the topic's.
        elif text and self.documents.setdefault(doc, Document(doc, title, text, {})).text != text:
            self.of_several_texts.add(doc)


def _grade(record: Record) -> str:
    """Several choices together are one word."""
    value = record.values.get("grade")
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, list):
        return record.text("grade").strip()
    if not all(type(choice) in (str, int, float) for choice in value):
        raise record.error(f"the grade is neither a number nor a word: {quoted(value)}")
    return " + ".join(sorted(str(choice).strip() for choice in value))


def _prose(record: Record, role: str) -> str:
    """A grade is worth having whatever stands beside it."""
    value = record.values.get(role)
    return value.strip() if isinstance(value, str) else ""


def _optional(value: object) -> str | None:
    return None if value is None else str(value).strip() or None
