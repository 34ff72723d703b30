"""Qrels: one grade for a topic and a document, from a file of any shape."""

from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Unpack

import polars as pl

from qrelsmith.errors import InputError
from qrelsmith.formats.archives import files_in, only_file
from qrelsmith.formats.grade_words import with_numbers
from qrelsmith.formats.hints import Said, hinted
from qrelsmith.formats.limits import MAX_TREC_BYTES
from qrelsmith.formats.pairs import (
    Origin,
    check_ids,
    parse_grades,
    refuse_repeated_pairs,
    with_topic_ids,
)
from qrelsmith.formats.qrels_columns import read_qrels_columns
from qrelsmith.formats.shapes import Shape, shape_of
from qrelsmith.formats.sources import Content, Source, source_name
from qrelsmith.formats.trec_columns import read_columns
from qrelsmith.wording import count_of

_NUMBER_AT = {3: 2, 4: 3, 5: 4}


@dataclass(frozen=True, eq=False)
class Qrels:
    frame: pl.DataFrame
    """topic, doc and grade, in the file's order."""
    strata: pl.Series | None = None
    """In sampled qrels, the stratum of each row."""
    queries: dict[str, str] = field(default_factory=dict)
    """By topic, where the file gives them."""
    generated: frozenset[str] = frozenset()
    """The topics that the file knows only by their query."""
    notes: list[str] = field(default_factory=list)
    lines: pl.Series | None = None
    """Where in the file each row is."""

    @property
    def with_strata(self) -> pl.DataFrame:
        """The frame, with a `stratum` column if the qrels are sampled."""
        return self.frame if self.strata is None else self.frame.with_columns(stratum=self.strata)


def read_qrels(source: Source, *, name: str | None = None, **said: Unpack[Said]) -> pl.DataFrame:
    """Read qrels as a frame of topic, doc and grade, in the file's order.

    Diversity qrels, which grade a pair once for each subtopic, also have a `subtopic` column.
    Sampled qrels have a `stratum` column.
    """
    return parse_qrels(hinted(source, said), name=name, subtopics=True).with_strata


def read_trec_qrels(source: Source, name: str) -> pl.DataFrame:
    """Only what trec_eval reads."""
    return checked_qrels(pl.concat(read_columns(source, name, "qrels")), Origin(name))


def parse_qrels(source: Source, *, name: str | None = None, subtopics: bool = False) -> Qrels:
    """A pair has one row, unless `subtopics` are allowed."""
    with only_file(source, source_name(source, name), limit=MAX_TREC_BYTES) as content:
        read = _unchecked(content, shape_of(content, _NUMBER_AT))
    origin = Origin(content.name)
    [rows], notes = with_numbers([(origin, read.frame)], content.hints)
    frame = _checked(rows, origin, subtopics)
    strata = rows.get_column("stratum", default=None)
    return Qrels(frame, strata, read.queries, read.generated, [*read.notes, *notes], rows["line"])


def is_plain_qrels(source: Source, name: str) -> bool:
    """One file, in a shape that has no room for an assessor."""
    with closing(files_in(source, name, limit=MAX_TREC_BYTES)) as contents:
        shapes = [shape_of(content, _NUMBER_AT) for content in islice(contents, 2)]
    return shapes in (["columns"], ["nested"])


def checked_qrels(rows: pl.DataFrame, origin: Origin) -> pl.DataFrame:
    frame = _graded(rows, origin)
    refuse_repeated_pairs(rows, origin)
    return frame


def format_qrels(frame: pl.DataFrame) -> bytes:
    """TREC qrels in one fixed order and spelling, so that equal qrels have equal bytes."""
    lines = frame.sort("topic", "doc").select("topic", pl.lit("0"), "doc", "grade")
    return lines.write_csv(separator=" ", include_header=False, quote_style="never").encode()


def _unchecked(content: Content, shape: Shape) -> Qrels:
    if shape == "columns":
        rows, notes = read_qrels_columns(content)
        return Qrels(with_topic_ids(rows, content.hints), notes=notes)
    # Scoring a TREC file should not wait for these to load.
    from qrelsmith.formats.batches import read_nested
    from qrelsmith.formats.graded import Gathering
    from qrelsmith.formats.graded_tables import QRELS

    if shape == "nested":
        return Qrels(with_topic_ids(read_nested(content, "grade"), content.hints))
    found = Gathering()
    rows = found.read(content, shape, QRELS)
    found.note_queries_alike()
    graded = rows.drop_nulls("grade")
    if graded.is_empty():
        raise InputError("no row has a grade", file=content.name)
    if blank := rows.height - graded.height:
        found.notes.append(f"Left out for having a blank grade: {count_of(blank, 'row')}.")
    return Qrels(graded, None, found.queries, frozenset(found.generated), found.notes)


def _graded(rows: pl.DataFrame, origin: Origin) -> pl.DataFrame:
    check_ids(rows, origin)
    return rows.select("topic", "doc").with_columns(parse_grades(rows, origin)).rechunk()


def _checked(rows: pl.DataFrame, origin: Origin, subtopics: bool) -> pl.DataFrame:
    frame = _graded(rows, origin)
    try:
        refuse_repeated_pairs(rows, origin)
    except InputError as repeat:
        if _has_subtopics(rows):
            if subtopics:
                return frame.with_columns(subtopic=rows["iteration"])
            advice = "If the second column is a subtopic, keep each pair's highest grade"
        elif "assessor" in rows.columns and rows["assessor"].n_unique() > 1:
            advice = "The grades of several assessors are labels, not qrels"
        else:
            raise
        raise InputError(f"{repeat.cause}. {advice}", file=repeat.file, line=repeat.line) from None
    return frame


def _has_subtopics(rows: pl.DataFrame) -> bool:
    return (
        "iteration" in rows.columns
        and rows["iteration"].str.contains("^[0-9]+$").all()
        and not rows["topic", "iteration", "doc"].is_duplicated().any()
    )
