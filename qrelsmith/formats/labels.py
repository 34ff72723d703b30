"""Labels: one assessor's grade for one topic and document, from a file of any shape."""

from dataclasses import dataclass, field
from typing import Unpack

import polars as pl

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.archives import files_in
from qrelsmith.formats.documents import Document
from qrelsmith.formats.grade_words import with_numbers
from qrelsmith.formats.graded import Gathering
from qrelsmith.formats.graded_tables import LABELS
from qrelsmith.formats.hints import Said, Unclear, hinted, hints_of
from qrelsmith.formats.limits import MAX_ID_LENGTH, MAX_TABLE_BYTES
from qrelsmith.formats.pairs import Origin, check_ids, first_row, parse_grades
from qrelsmith.formats.shapes import shape_of, stem_of
from qrelsmith.formats.sources import Source, source_name
from qrelsmith.formats.timings import with_timings
from qrelsmith.wording import count_of, some_of

LABEL_COLUMNS = ("topic", "doc", "assessor", "grade")

_NAMELESS = "the assessor is empty or missing"


@dataclass(frozen=True, eq=False)
class Labels:
    frame: pl.DataFrame
    """topic, doc, assessor, grade, comment, seconds, time and line, in the file's order."""
    skipped: int
    """Rows with a blank or negative grade, which are missing data."""
    unread: tuple[str, ...] = ()
    """How the file was taken, and what else was left out."""
    queries: dict[str, str] = field(default_factory=dict)
    """By topic, where the file gives them."""
    generated: frozenset[str] = frozenset()
    """The topics that the file knows only by their query."""
    descriptions: dict[str, str] = field(default_factory=dict)
    documents: list[Document] = field(default_factory=list)
    """Those that have a label, where the file carries their text."""

    @property
    def notes(self) -> list[str]:
        rows = count_of(self.skipped, "row")
        skipped = f"Left out for having a blank or negative grade: {rows}."
        return [skipped, *self.unread] if self.skipped else list(self.unread)


def read_labels(source: Source, *, name: str | None = None, **said: Unpack[Said]) -> pl.DataFrame:
    """Read labels as a frame of topic, doc, assessor and grade."""
    return parse_labels(hinted(source, said), name=name).frame.select(LABEL_COLUMNS)


def parse_labels(source: Source, *, name: str | None = None) -> Labels:
    """The files of an archive are read as one."""
    name, found = source_name(source, name), Gathering()
    parts = [
        (Origin(content.name), found.read(content, shape_of(content, {}), LABELS))
        for content in files_in(source, name, limit=MAX_TABLE_BYTES)
    ]
    found.note_queries_alike()
    frames, notes = with_numbers(parts, hints_of(source))
    files = [_of_file(rows, origin) for rows, (origin, _) in zip(frames, parts, strict=True)]
    rows = pl.concat(labels.frame for labels in files)
    frame, unread = with_timings(_without_repeats(rows, Origin(name)) if files[1:] else rows)
    if doubtful := sorted(found.of_several_texts):
        notes.append(f"Left out the text of {some_of(doubtful)}, which differs from row to row.")
    return Labels(
        frame,
        skipped=sum(labels.skipped for labels in files),
        unread=(*found.notes, *notes, *unread),
        queries=found.queries,
        generated=frozenset(found.generated),
        descriptions=found.descriptions,
        documents=[
            doc for key, doc in found.documents.items() if key not in found.of_several_texts
        ],
    )


def checked_labels(rows: pl.DataFrame, origin: Origin) -> Labels:
    """Labels from rows in which a null grade is a blank one."""
    graded = rows.drop_nulls("grade")
    graded = graded.with_columns(parse_grades(graded, origin)).filter(pl.col("grade") >= 0)
    check_ids(graded, origin)
    _check_assessors(graded, origin)
    return Labels(_without_repeats(graded, origin), skipped=rows.height - graded.height)


def _of_file(rows: pl.DataFrame, origin: Origin) -> Labels:
    try:
        return checked_labels(rows, origin)
    except InputError as error:
        if error.cause != _NAMELESS:
            raise
        raise Unclear(
            f"{_NAMELESS}; say whose the labels without a name are",
            about="assessor",
            file=origin.name,
            line=error.line,
            guess=stem_of(origin.name),
        ) from None


def _check_assessors(rows: pl.DataFrame, origin: Origin) -> None:
    names = rows["assessor"]
    if row := first_row(rows, names == ""):
        raise origin.error(_NAMELESS, row["line"])
    if row := first_row(rows, (names.str.len_chars() > MAX_ID_LENGTH) | names.str.contains("\n")):
        cause = f"is not one line of at most {MAX_ID_LENGTH} characters"
        raise origin.error(f"the assessor {quoted(row['assessor'])} {cause}", row["line"])


def _without_repeats(rows: pl.DataFrame, origin: Origin) -> pl.DataFrame:
    distinct = rows.unique(LABEL_COLUMNS, keep="first", maintain_order=True)
    is_first = distinct.select(pl.struct("topic", "doc", "assessor").is_first_distinct())
    if row := first_row(distinct, ~is_first.to_series()):
        same = distinct.filter(topic=row["topic"], doc=row["doc"], assessor=row["assessor"])
        raise origin.error(
            f"{quoted(row['assessor'])} gives document {quoted(row['doc'])} of topic "
            f"{quoted(row['topic'])} the grade {row['grade']}, but gave it {same['grade'][0]} "
            f"at {origin.unit} {same['line'][0]}",
            row["line"],
        )
    return distinct
