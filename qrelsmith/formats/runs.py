"""Runs, from TREC's `topic Q0 doc rank score tag` or from a file of another shape."""

import hashlib
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Unpack

import polars as pl

from qrelsmith.errors import quoted
from qrelsmith.formats.archives import only_file
from qrelsmith.formats.hints import Said, hinted
from qrelsmith.formats.limits import MAX_ID_LENGTH, MAX_TREC_BYTES
from qrelsmith.formats.pairs import (
    Origin,
    check_ids,
    first_row,
    parse_scores,
    refuse_repeated_pairs,
    with_topic_ids,
)
from qrelsmith.formats.shapes import shape_of, width_of
from qrelsmith.formats.sources import Content, Source, open_content, source_name
from qrelsmith.formats.trec_columns import split_columns
from qrelsmith.ranking import rank_results
from qrelsmith.threads import one_ahead

RANKING_COLUMNS = ("topic", "doc", "rank", "score")

_NUMBER_AT = {3: 2, 6: 4}


@dataclass(frozen=True, eq=False)
class Run:
    """A parsed run file."""

    tag: str
    """The tag on the last line, as trec_eval has it, or else the file's name."""
    tags: list[str]
    ranking: pl.DataFrame
    stated_ranks: pl.Series
    """The file's own rank column, in the ranking's order; null where it is no number."""

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the tag and the ranking, however the file was laid out or packed."""
        digest = hashlib.sha256(f"{self.tag}\n".encode())
        for part in self.ranking.select("topic", "doc").iter_slices(100_000):
            ids = part.write_csv(separator=" ", include_header=False, quote_style="never")
            digest.update(ids.encode())
        # Adding zero turns -0.0 into 0.0.
        digest.update((self.ranking["score"].to_numpy() + 0.0).astype("<f8").tobytes())
        return digest.hexdigest()


def read_run(source: Source, *, name: str | None = None, **said: Unpack[Said]) -> pl.DataFrame:
    """Read a run as a frame of topic, doc, rank and score, ranked by score."""
    return parse_run(hinted(source, said), name=name).ranking


def parse_run(source: Source, *, name: str | None = None) -> Run:
    origin = Origin(source_name(source, name))
    tags: dict[str, None] = {}
    parts = []
    for rows in read_results(source, origin):
        tags.update(dict.fromkeys(rows["tag"].unique(maintain_order=True)))
        tag = rows["tag"][-1]
        stated = rows["rank"].cast(pl.Float32, strict=False).alias("stated")
        parts.append(rows["topic", "doc", "score", "line"].hstack([stated]))
    results = pl.concat(parts)
    # Ranking copies the rows, so nothing else should hold on to them.
    parts.clear()
    refuse_repeated_pairs(results, origin)
    results = results.drop("line").rechunk()
    ranked = rank_results(results)
    return Run(tag, list(tags), ranked.select(RANKING_COLUMNS), ranked["stated"])


def read_results(
    source: Source, origin: Origin, *, ignore_surplus: bool = False
) -> Generator[pl.DataFrame, None, None]:
    """Blocks of lines that are each sound, with `score` a number. Repeats are not looked for.

    With `ignore_surplus` it reads as trec_eval does: six columns, and any words after them.
    """
    opening = open_content if ignore_surplus else only_file
    with (
        opening(source, origin.name, limit=MAX_TREC_BYTES) as content,
        closing(_blocks(content, ignore_surplus)) as blocks,
    ):
        for block in blocks:
            rows = with_topic_ids(block, content.hints)
            check_ids(rows, origin)
            _check_tags(rows, origin)
            yield rows.replace_column(rows.get_column_index("score"), parse_scores(rows, origin))


def _blocks(content: Content, ignore_surplus: bool) -> Generator[pl.DataFrame, None, None]:
    shape = shape_of(content, _NUMBER_AT)
    if ignore_surplus or (shape == "columns" and width_of(content) != 3):
        yield from one_ahead(split_columns(content, "run", ignore_surplus=ignore_surplus))
    else:
        # Scoring a TREC file should not wait for this to load.
        from qrelsmith.formats.run_shapes import read_other_shape

        yield read_other_shape(content, shape)


def _check_tags(rows: pl.DataFrame, origin: Origin) -> None:
    if rows["tag"].str.len_bytes().to_numpy().max() <= MAX_ID_LENGTH:
        return
    if row := first_row(rows, rows["tag"].str.len_chars() > MAX_ID_LENGTH):
        cause = f"the tag {quoted(row['tag'])} is longer than {MAX_ID_LENGTH} characters"
        raise origin.error(cause, row["line"])
