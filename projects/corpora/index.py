"""A corpus's documents by id, in a SQLite file, so that its own files are read only once.

It is a cache. It lies in the machine's data folder, is in no backup, and is made again if missing.
"""

import json
import sqlite3
import time
import uuid
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from django.conf import settings

from projects.models.corpora import Corpus
from qrelsmith.formats.documents import Document

_AMONG = "FROM documents WHERE id IN (SELECT value FROM json_each(?))"
_CLASH = """
    SELECT one.id, one.file, other.file FROM documents one
    JOIN documents other ON other.id = one.id AND other.rowid > one.rowid
    WHERE one.id IN (SELECT id FROM documents GROUP BY id HAVING count(*) > 1)
    AND (one.title, one.text, one.fields) != (other.title, other.text, other.fields)
"""
_ABANDONED_AFTER_SECONDS = 24 * 3600
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def folder() -> Path:
    return Path(settings.DATA_DIR) / "corpus-indexes"


def path_of(corpus: Corpus, version: str) -> Path:
    return folder() / f"{corpus.key.hex}.{version}.sqlite3"


class Writer:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("CREATE TABLE documents (id TEXT, file, title, text, fields)")

    def add(self, document: Document, file: int) -> None:
        doc, title, text, fields = document
        if title.strip() or text.strip():
            row = (doc, file, title, text, _as_json(fields) if fields else "{}")
            self._database.execute("INSERT INTO documents VALUES (?, ?, ?, ?, ?)", row)

    def finish(self, *, may_repeat: bool) -> tuple[str, int, int] | None:
        """If two files give an id different content: that id, and their numbers."""
        # Sorting once at the end is far quicker than keeping the ids in order.
        self._database.execute("CREATE INDEX by_id ON documents (id)")
        self._database.commit()
        return self._database.execute(_CLASH).fetchone() if may_repeat else None

    def count(self) -> int:
        return int(self._database.execute("SELECT count(DISTINCT id) FROM documents").fetchone()[0])


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    """It appears whole or not at all, and takes the place of the corpus's earlier ones."""
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    clear_away()
    for earlier in folder().glob(f"{path.name.partition('.')[0]}.*.sqlite3"):
        if earlier != path:
            earlier.unlink(missing_ok=True)
    part = path.with_suffix(f".{uuid.uuid4().hex}.part")
    try:
        with closing(sqlite3.connect(part)) as database:
            yield Writer(database)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def ids_among(path: Path, docs: Collection[str]) -> set[str]:
    with _reading(path) as database:
        return {doc for (doc,) in database.execute(f"SELECT id {_AMONG}", [_as_json(list(docs))])}


def documents_among(path: Path, docs: Collection[str]) -> Iterator[Document]:
    with _reading(path) as database:
        query = f"SELECT id, title, text, fields {_AMONG} GROUP BY id"
        for doc, title, text, fields in database.execute(query, [_as_json(list(docs))]):
            yield Document(doc, title, text, json.loads(fields))


def clear_away() -> None:
    """Those of corpora that have gone, and what a crash has left."""
    keys = {key.hex for key in Corpus.objects.exclude(path="").values_list("key", flat=True)}
    for file in folder().glob("*"):
        with suppress(FileNotFoundError):
            is_old = file.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS
            if file.name.partition(".")[0] not in keys or (file.suffix == ".part" and is_old):
                file.unlink()


def _reading(path: Path) -> "closing[sqlite3.Connection]":
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1&mode=ro", uri=True))
