"""What runs, qrels and labels share when they are read a row at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import polars as pl

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.column_questions import ask_for_columns
from qrelsmith.formats.hints import Unclear
from qrelsmith.formats.json_values import read_members
from qrelsmith.formats.limits import MAX_LINES
from qrelsmith.formats.roles import Layout
from qrelsmith.formats.sources import Content, Line

Row = tuple[str | int | None, ...]

_BATCH_ROWS = 50_000


def as_frame(rows: Iterator[Row], columns: Sequence[str], name: str, kind: str) -> pl.DataFrame:
    """The columns as text, and then `line`."""
    schema = pl.Schema({**dict.fromkeys(columns, pl.String), "line": pl.Int64})
    parts = []
    while batch := list(islice(rows, _BATCH_ROWS)):
        parts.append(pl.DataFrame(batch, schema=schema, orient="row"))
        if len(parts) * _BATCH_ROWS > MAX_LINES:
            raise InputError(f"the file has more rows than the limit of {MAX_LINES:,}", file=name)
    if not parts:
        raise InputError(f"the file holds no {kind}", file=name)
    return pl.concat(parts)


def read_nested(content: Content, number: str) -> pl.DataFrame:
    """`{topic: {doc: number}}`, as ranx and pytrec_eval have it. A row has its topic's line."""

    def rows() -> Iterator[Row]:
        for line, topic, docs in read_members(content):
            if not isinstance(docs, dict):
                shape = f"{{topic: {{doc: {number}}}}}"
                cause = f"expected {shape}, but {quoted(topic)} holds {quoted(docs)}"
                raise InputError(cause, file=content.name, line=line)
            for doc, value in docs.items():
                if type(value) not in (int, float, str):
                    pair = f"document {quoted(doc)} of topic {quoted(topic)}"
                    cause = f"{pair} has {quoted(value)} in place of a {number}"
                    raise InputError(cause, file=content.name, line=line)
                yield topic, doc, str(value), line

    return as_frame(rows(), ("topic", "doc", number), content.name, f"{number}s")


def with_guess_at(unclear: Unclear, layout: Layout, *likely: str) -> Unclear:
    """Guesses columns from left to right, and requires none for which another can stand."""
    question = unclear.question
    if question["about"] == "columns":
        roles = tuple(replace(role, required=role.name in likely) for role in layout.roles)
        asked = ask_for_columns(
            "", question["rows"], replace(layout, roles=roles, one_of=()), "", 0
        )
        question["guess"] = asked.question["guess"]
        question["roles"] = [{"name": r.name, "required": r.required} for r in layout.roles]
    return unclear


def spaces_as_tabs(opening: list[Line], lines: Iterator[Line]) -> Iterator[Line] | None:
    """So that columns can be stated for a file that has only spaces between them."""
    if any(mark in opening[0][1] for mark in ",;|") or " " not in opening[0][1].strip():
        return None
    return ((line, "\t".join(text.split())) for line, text in lines if not text.startswith("#"))
