"""Documents from a table, JSON or TREC's SGML, streamed."""

import json
from collections.abc import Iterator, Set
from contextlib import closing
from typing import Any, NamedTuple, Unpack

import polars as pl

from qrelsmith.formats.hints import Said, hinted
from qrelsmith.formats.records import Record, assign_roles, objects_of
from qrelsmith.formats.repeats import SeenIds
from qrelsmith.formats.roles import Layout, Role
from qrelsmith.formats.sgml import is_markup
from qrelsmith.formats.sieve import Sieve
from qrelsmith.formats.sources import Content, Source, open_content, source_name
from qrelsmith.formats.trec_documents import read_trec_documents

_BATCH_CHARACTERS = 128 * 1024
_OVERHEAD_CHARACTERS = 100


class Document(NamedTuple):
    id: str
    title: str
    text: str
    fields: dict[str, Any]
    """The record's other keys or columns."""


def _columns_without_header(cells: list[str]) -> tuple[str, ...] | None:
    # MS MARCO's documents.
    if len(cells) == 4 and "://" in cells[1]:
        return ("id", "url", "title", "body")
    return ("id", "text") if len(cells) == 2 and " " not in cells[0] else None


_LAYOUT = Layout(
    "documents",
    roles=(
        Role("id", ("id doc_id docno document_id pid", "doc", "corpus_id passage_id"), True),
        Role("title", ("title",)),
        Role("text", ("text", "contents", "body", "content", "passage", "segment", "abstract")),
    ),
    shapes="a table of id and text, JSON or TREC's SGML",
    columns_without_header=_columns_without_header,
    one_of=("text", "title"),
)


def iter_documents(
    source: Source, *, name: str | None = None, only: Set[str] | None = None
) -> Iterator[Document]:
    """Yield each document once, in constant memory.

    With `only`, other ids are passed over unchecked, and reading stops once all have been found.
    """
    name = source_name(source, name)
    with open_content(source, name, limit=None) as content, closing(SeenIds(name)) as seen:
        for documents, marks in _batches(_records(content, only)):
            repeats = seen.repeats_among(marks)
            yield from (each for place, each in enumerate(documents) if place not in repeats)


def read_documents(
    source: Source, *, name: str | None = None, **said: Unpack[Said]
) -> pl.DataFrame:
    """Read documents as a frame of id, title, text and fields (the other keys, as JSON)."""
    rows = [
        (doc, title, text, json.dumps(fields, ensure_ascii=False))
        for doc, title, text, fields in iter_documents(hinted(source, said), name=name)
    ]
    return pl.DataFrame(rows, schema=dict.fromkeys(Document._fields, pl.String), orient="row")


def _records(content: Content, only: Set[str] | None) -> Iterator[Record]:
    sieve = None if only is None else Sieve(only)
    if is_markup(content):
        objects = read_trec_documents(content, sieve)
    else:
        objects = objects_of(content, _LAYOUT, sieve)
    records = assign_roles(objects, content, _LAYOUT, sieve)
    return records if only is None else _until_found(records, set(only))


def _until_found(records: Iterator[Record], missing: set[str]) -> Iterator[Record]:
    while missing and (record := next(records, None)):
        missing.discard(record.name("id"))
        yield record


def _batches(
    records: Iterator[Record],
) -> Iterator[tuple[list[Document], list[tuple[str, int, int]]]]:
    """Documents, and the id, digest and line of each."""
    documents, marks, size = [], [], 0
    for record in records:
        doc, title, text = record.id("id", "document"), record.text("title"), record.text("text")
        fields = repr(sorted(record.others.items())) if record.others else ""
        documents.append(Document(doc, title, text, record.others))
        marks.append((doc, hash((title, text, fields)), record.line))
        size += len(title) + len(text) + len(fields) + _OVERHEAD_CHARACTERS
        if size > _BATCH_CHARACTERS:
            yield documents, marks
            documents, marks, size = [], [], 0
    yield documents, marks
