"""Finding ids that come twice, in memory that does not grow with the file."""

import sqlite3
from collections.abc import Sequence

from qrelsmith.errors import InputError, quoted


class SeenIds:
    """A nameless SQLite database keeps 16 MB in memory, and the rest in a temporary file."""

    def __init__(self, name: str) -> None:
        self._name, self._count = name, 0
        self._table = sqlite3.connect("", check_same_thread=False)
        self._table.execute("PRAGMA journal_mode = OFF")
        self._table.execute("PRAGMA cache_size = -16000")
        columns = "id TEXT PRIMARY KEY, digest, line, place"
        self._table.execute(f"CREATE TABLE seen ({columns}) WITHOUT ROWID")

    def repeats_among(self, batch: Sequence[tuple[str, int, int]]) -> set[int]:
        """The places of exact repeats in a batch of id, digest of the content, and line."""
        first, self._count = self._count, self._count + len(batch)
        rows = [(*row, place) for place, row in enumerate(batch, first)]
        added = self._table.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?, ?, ?)", rows)
        if added.rowcount == len(rows):
            return set()
        return {row[3] - first for row in rows if self._is_repeat(*row)}

    def close(self) -> None:
        self._table.close()

    def _is_repeat(self, doc: str, digest: int, line: int, place: int) -> bool:
        query = "SELECT digest, line, place FROM seen WHERE id = ?"
        earlier, its_line, its_place = self._table.execute(query, [doc]).fetchone()
        if earlier != digest:
            cause = f"document {quoted(doc)} is also on line {its_line}, with other content"
            raise InputError(cause, file=self._name, line=line)
        return bool(its_place != place)
