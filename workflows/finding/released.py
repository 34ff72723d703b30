"""What the releases say of one topic and document, read from their own files."""

import json
from dataclasses import dataclass
from functools import lru_cache

from judging.models import Release
from judging.models.releases import FILLED
from judging.release_lines import Account, lines_in
from judging.releases import releases_of
from projects.models import Topic
from projects.other_ids import ids_of
from workflows.finding.reasons import basis_in_words, sources_in_words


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
    def is_filled(self) -> bool:
        return self.line.get("basis") == FILLED

    @property
    def is_judged(self) -> bool:
        """A negative grade marks a pair that was pooled but not judged."""
        return self.grade is not None and self.grade >= 0


def in_releases(topic: Topic, doc: str) -> list[Released]:
    """Newest first. The caller minds the seal."""
    ids = ids_of(topic)
    return [_in_release(release, ids, doc) for release in releases_of(topic.project)]


def _in_release(release: Release, ids: list[str], doc: str) -> Released:
    if not (lines := lines_in(release.provenance, ids, doc)):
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
    if release.chunks and lines_in(release.chunks, ids, doc):
        return "only some of its chunks had a grade"
    return "the uploaded qrels have no line for it" if release.uploaded else "it had no grade"


@lru_cache(maxsize=256)
def _left_out(
    release: Release, file: str
) -> tuple[dict[tuple[str, str | None], str], frozenset[str]]:
    """A manifest holds every topic, so it is read once. `file` is unique; a row's id may recur."""
    with release.manifest.storage.open(file, "rb") as stored:
        manifest = json.load(stored)
    excluded = {(e["topic"], e["doc"]): e["reason"] for e in manifest.get("exclusions", [])}
    return excluded, frozenset(manifest.get("unfinished_topics", []))
