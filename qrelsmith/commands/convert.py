"""`qrelsmith convert`."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import polars as pl

from qrelsmith.commands.arguments.hints import naming_the_option, said
from qrelsmith.commands.output import print_lines, warn
from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.documents import Document, iter_documents
from qrelsmith.formats.hints import hinted
from qrelsmith.formats.labels import LABEL_COLUMNS, parse_labels
from qrelsmith.formats.qrels import parse_qrels
from qrelsmith.formats.runs import parse_run
from qrelsmith.formats.sources import Source
from qrelsmith.formats.topics import read_topics
from qrelsmith.formats.writing import write_csv, write_parquet, write_qrels
from qrelsmith.wording import some_of

_DOCUMENT_SCHEMA = dict.fromkeys(("id", "title", "text"), pl.String)
_DOCUMENTS_AT_ONCE = 1000
_FIELDS_NAMED = 100

_encode = json.JSONEncoder(ensure_ascii=False).encode


def run(args: argparse.Namespace) -> None:
    if args.to == "parquet" and sys.stdout.isatty():
        raise InputError("Parquet is not for a terminal; send it to a file with > FILE")
    with naming_the_option():
        _CONVERTERS[args.kind](hinted(args.file, said(args)), args.to)


def _topics(source: Source, to: str) -> None:
    topics = read_topics(source)
    queries = topics.select("id", "query").iter_rows()
    if to == "tsv":
        print_lines(f"{topic}\t{' '.join(query.split())}" for topic, query in queries)
    elif to == "beir":
        print_lines(_encode({"_id": topic, "text": query}) for topic, query in queries)
    else:
        _print_frame(topics, to)


def _documents(source: Source, to: str) -> None:
    documents = iter_documents(source)
    if to == "beir":
        print_lines(
            _encode({"_id": doc, "title": title, "text": text, "metadata": fields})
            for doc, title, text, fields in documents
        )
        return
    rows = _without_fields(documents)
    if to == "anserini":
        print_lines(
            _encode({"id": doc, "contents": f"{title}\n{text}" if title else text})
            for doc, title, text in rows
        )
    elif to == "csv":
        header = True
        while batch := list(islice(rows, _DOCUMENTS_AT_ONCE)):
            frame = pl.DataFrame(batch, schema=_DOCUMENT_SCHEMA, orient="row")
            sys.stdout.buffer.write(write_csv(frame, header=header))
            header = False
    elif to == "jsonl":
        print_lines(_json_lines(_DOCUMENT_SCHEMA, rows))
    else:
        # Polars streams from a file, but not from Python.
        with tempfile.TemporaryFile() as lines:
            lines.writelines(f"{line}\n".encode() for line in _json_lines(_DOCUMENT_SCHEMA, rows))
            lines.seek(0)
            scan = pl.scan_ndjson(lines, schema=_DOCUMENT_SCHEMA)
            scan.sink_parquet(sys.stdout.buffer, row_group_size=10 * _DOCUMENTS_AT_ONCE)


def _without_fields(documents: Iterator[Document]) -> Iterator[tuple[str, str, str]]:
    left_out: set[str] = set()
    for doc, title, text, fields in documents:
        if len(left_out) < _FIELDS_NAMED:
            left_out.update(key for key, value in fields.items() if value not in ("", None, {}))
        yield doc, title, text
    if left_out:
        warn(f"left out {some_of([*map(quoted, sorted(left_out))])}; --to beir keeps all fields")


def _run(source: Source, to: str) -> None:
    parsed = parse_run(source)
    if to == "trec":
        # The tag may be the file's name.
        rows, tag = parsed.ranking.iter_rows(), "_".join(parsed.tag.split())
        print_lines(f"{topic} Q0 {doc} {rank} {score!r} {tag}" for topic, doc, rank, score in rows)
    else:
        _print_frame(parsed.ranking, to)


def _qrels(source: Source, to: str) -> None:
    qrels = parse_qrels(source, subtopics=to == "jsonl")
    for note in qrels.notes:
        warn(note)
    if to == "jsonl":
        _print_frame(qrels.frame, to)
    else:
        sys.stdout.buffer.write(write_qrels(qrels.frame, to))


def _labels(source: Source, to: str) -> None:
    labels = parse_labels(source)
    for note in labels.notes:
        warn(note)
    _print_frame(labels.frame.select(LABEL_COLUMNS), to)


def _print_frame(frame: pl.DataFrame, to: str) -> None:
    if to == "jsonl":
        print_lines(_json_lines(frame.columns, frame.iter_rows()))
    else:
        sys.stdout.buffer.write(write_csv(frame) if to == "csv" else write_parquet(frame))


def _json_lines(keys: Iterable[str], rows: Iterable[tuple[object, ...]]) -> Iterator[str]:
    return (_encode(dict(zip(keys, row, strict=True))) for row in rows)


_CONVERTERS: dict[str, Callable[[Source, str], None]] = {
    "topics": _topics,
    "documents": _documents,
    "run": _run,
    "qrels": _qrels,
    "labels": _labels,
}
