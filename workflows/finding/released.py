"""What the releases say of one topic and document, read from their own files."""

import json
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import IO, Any

from django.db.models.fields.files import FieldFile

from judging.models import Release
from judging.releases import releases_of
from projects.models import Topic
from workflows.finding.reasons import basis_in_words, sources_in_words
from workflows.finding.topic_ids import ids_of

Account = dict[str, Any]


@dataclass(frozen=True)
class Released:
    release: Release
    line: Account
    """That of provenance.jsonl. Empty if the release has none."""
    why: str

    @property
    def grade(self) -> int | None:
        return self.line.get("grade")

    @property
    def is_judged(self) -> bool:
        """A negative grade marks a pair that was pooled but not judged."""
        return self.grade is not None and self.grade >= 0


def in_releases(topic: Topic, doc: str) -> list[Released]:
    """Newest first. The caller minds the seal."""
    ids = ids_of(topic)
    return [_in_release(release, ids, doc) for release in releases_of(topic.project)]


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


def _in_release(release: Release, ids: list[str], doc: str) -> Released:
    if not (lines := _read(release.provenance, ids, doc)):
        return Released(release, {}, _why_absent(release, ids, doc))
    why = basis_in_words(lines[0])
    return Released(release, lines[0], why + sources_in_words(release.sources) * release.uploaded)


def _why_absent(release: Release, ids: list[str], doc: str) -> str:
    if not release.uploaded:
        excluded, unfinished = _left_out(release, release.manifest.name)
        for pair in ((key, part) for key in ids for part in (None, doc)):
            if pair in excluded:
                return f"{'it' if pair[1] else 'its topic'} was excluded: “{excluded[pair]}”"
        if not unfinished.isdisjoint(ids):
            return "its topic was not finished"
    if release.chunks and _read(release.chunks, ids, doc):
        return "only some of its chunks had a grade"
    return "the uploaded qrels have no line for it" if release.uploaded else "it had no grade"


def _read(stored: FieldFile, ids: list[str], doc: str) -> list[Account]:
    with stored.storage.open(str(stored), "rb") as file:
        return [line for key in ids for line in lines_about(file, stored.size, key, doc)]


@lru_cache(maxsize=256)
def _left_out(
    release: Release, file: str
) -> tuple[dict[tuple[str, str | None], str], frozenset[str]]:
    """A manifest holds every topic, so it is read once. `file` is unique; a row's id may recur."""
    with release.manifest.storage.open(file, "rb") as stored:
        manifest = json.load(stored)
    excluded = {(e["topic"], e["doc"]): e["reason"] for e in manifest.get("exclusions", [])}
    return excluded, frozenset(manifest.get("unfinished_topics", []))


def _pair(account: Account) -> tuple[str, str]:
    return account["topic"], account["doc"]
