"""The lines in which two releases differ: a page of them, or all as a file."""

from typing import Any

import polars as pl
from django.http import HttpResponse

from judging.corrections.blindness import note_pairs_seen
from judging.release_downloads import note_taken, stem_of
from projects.web.downloads import text_download
from qrelsmith.formats.writing import write_csv
from workflows.finding.cover import Cover
from workflows.finding.criteria import Kind, kinds_for
from workflows.finding.released_rows import hidden_among, topics_of
from workflows.upkeep.diffs import Diff

FILTERS = {"topic": "topic", "change": "change", "from_grade": "before", "to_grade": "after"}


class Rows:
    """A frame, for a paginator."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame

    def __len__(self) -> int:
        return self.frame.height

    def __getitem__(self, part: slice) -> list[dict[str, Any]]:
        return self.frame[part].to_dicts()


class Lines(Rows):
    """As in a search, someone who could still judge a pair is not shown its grades.

    Such a line is left off its page, and counted in `covered`: a filter would give it away.
    """

    def __init__(self, diff: Diff, asked: dict[str, Any]) -> None:
        wanted = {column: asked[name] for name, column in FILTERS.items() if name in asked}
        if "topic" in wanted:
            wanted["topic"] = diff.present.get(wanted["topic"], wanted["topic"])
        super().__init__(diff.grades.lines.filter(True, **wanted))
        self._diff, self.covered = diff, 0

    def __getitem__(self, part: slice) -> list[dict[str, Any]]:
        member, topics = self._diff.member, topics_of(self._diff.member.project)
        lines = self.frame[part].join(topics, on="topic", how="left", maintain_order="left")
        lines, shown = lines.with_columns(pl.col("query").fill_null("")), []
        if Kind.GRADES in kinds_for(member):
            hidden = hidden_among(Cover(member), self._diff.releases, lines)
            shown = [row for row in lines.to_dicts() if (row["owner"], row["doc"]) not in hidden]
        note_pairs_seen(member, {(row["owner"], row["doc"]) for row in shown if row["owner"]})
        self.covered = lines.height - len(shown)
        return shown

    def download(self) -> HttpResponse:
        """Like the two releases' own files, it covers nothing, and is on record as taken."""
        before, after = self._diff.releases
        for release in (before, after):
            note_taken(self._diff.member, release, "diff")
        name = f"{stem_of(before)}-to-{after.name}.csv"
        return text_download(name, write_csv(self.frame).decode(), "text/csv")
