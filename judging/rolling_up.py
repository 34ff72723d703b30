"""A release's chunks, and the grades that they give their documents."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import polars as pl

from qrelsmith.chunks import roll_up
from qrelsmith.formats.qrels import format_qrels

ROLLED_UP = "roll_up"
_ID_DIGITS = 8
_COLUMNS = {
    "topic": pl.String,
    "doc": pl.String,
    "chunk": pl.String,
    "grade": pl.Int64,
    "finished": pl.Boolean,
}


class ChunkSet(NamedTuple):
    """The chunks of one topic, document and round that have a grade."""

    round: int
    rule: str
    expected: int
    accounts: list[dict[str, Any]]

    @property
    def is_finished(self) -> bool:
        return len(self.accounts) == self.expected

    @property
    def grade(self) -> int:
        assert self.is_finished
        return roll_up((chunk["grade"] for chunk in self.accounts), self.rule)

    def summary(self) -> dict[str, Any]:
        """For the document's line of provenance."""
        shown = ("chunk", "start", "end", "grade", "basis")
        # The chunks share their text, and are kept together.
        about_text = ("content_sha256", "changed_text", "changed_fields", "current_sha256")
        return {
            "round": self.round,
            **{name: self.accounts[0][name] for name in about_text if name in self.accounts[0]},
            "votes": [],
            "ruling": None,
            "blind": all(chunk["blind"] for chunk in self.accounts),
            "roll_up": self.rule,
            "chunks": [{name: chunk[name] for name in shown} for chunk in self.accounts],
        }


class ChunkFiles(NamedTuple):
    qrels: bytes
    chunks: bytes
    counts: dict[str, int]
    topics: frozenset[str]
    """With those that are left out."""


def chunk_id(doc: str, start: int, end: int, digest: str) -> str:
    """With the text's hash, because two topics may have judged different versions of it."""
    return f"{doc}#{start}-{end}@{digest[:_ID_DIGITS]}"


def chunk_lines(sets: Iterable[ChunkSet]) -> bytes:
    lines = (
        json.dumps({**chunk, "finished": each.is_finished}, ensure_ascii=False) + "\n"
        for each in sets
        for chunk in each.accounts
    )
    return "".join(lines).encode()


def chunk_files(lines: bytes, *, without: Iterable[str] = ()) -> ChunkFiles:
    """Both chunk-level files from the lines of chunks.jsonl, leaving out some topics."""
    each_line = pl.Series(lines.splitlines(keepends=True), dtype=pl.Binary)
    whole = pl.read_ndjson(lines, schema=_COLUMNS).with_columns(line=each_line)
    rows = whole.filter(~pl.col("topic").is_in(list(without)))
    finished = Counter(rows.unique(["topic", "doc"])["finished"].to_list())
    return ChunkFiles(
        qrels=format_qrels(rows.select("topic", "grade", doc="chunk")),
        chunks=b"".join(rows["line"].to_list()),
        counts={
            "lines": rows.height,
            "finished_documents": finished[True],
            "unfinished_documents": finished[False],
        },
        topics=frozenset(whole["topic"].unique()),
    )
