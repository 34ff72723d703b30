"""Looking up one topic and document in a release's files, without reading them whole."""

import json
from bisect import bisect_left
from collections.abc import Iterator
from typing import IO, Any

from django.db.models.fields.files import FieldFile

Account = dict[str, Any]


def lines_in(stored: FieldFile, ids: list[str], doc: str) -> list[Account]:
    """Of provenance.jsonl or chunks.jsonl, under any of the topic's ids."""
    with stored.storage.open(str(stored), "rb") as file:
        return [line for key in ids for line in lines_about(file, stored.size, key, doc)]


def lines_about(file: IO[bytes], size: int, topic: str, doc: str) -> Iterator[Account]:
    """A release's lines are sorted by topic and document, so some thirty of them are read."""

    def line_from(place: int) -> bytes:
        file.seek(max(0, place - 1))
        if place:
            file.readline()
        return file.readline()

    def is_reached(place: int) -> bool:
        return not (line := line_from(place)) or _pair(json.loads(line)) >= (topic, doc)

    line = line_from(bisect_left(range(size), True, key=is_reached))
    while line and _pair(account := json.loads(line)) == (topic, doc):
        yield account
        line = file.readline()


def _pair(account: Account) -> tuple[str, str]:
    return account["topic"], account["doc"]
