"""A run file in parts of whole topics, so that a large one need never be in memory at once."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from typing import TypeVar

import polars as pl

from qrelsmith.formats.archives import can_be_read_twice
from qrelsmith.formats.pairs import Origin, refuse_repeated_pairs
from qrelsmith.formats.runs import read_results
from qrelsmith.formats.sources import Source, source_name
from qrelsmith.ranking import rank_results, stretches

Result = TypeVar("Result")

_HEAPS = 16


class _Scattered(Exception):
    """A topic came back after its part was handed on."""


def map_run(
    source: Source,
    work: Callable[[pl.DataFrame], Result],
    *,
    name: str | None = None,
    ignore_surplus: bool = False,
) -> tuple[str, list[Result]]:
    """The run's tag, and what `work` makes of the ranking of each part.

    If the file proves not to be grouped by topic, what was made so far is dropped and made anew.
    """
    origin, tag = Origin(source_name(source, name)), ""

    def blocks() -> Generator[pl.DataFrame, None, None]:
        nonlocal tag
        with closing(read_results(source, origin, ignore_surplus=ignore_surplus)) as results:
            for rows in results:
                tag = rows["tag"][-1]
                yield rows["topic", "doc", "score", "line"]

    def work_on(part: pl.DataFrame) -> Result:
        refuse_repeated_pairs(part, origin)
        return work(rank_results(part["topic", "doc", "score"]))

    # A pipe can be read only once, so there is no trying the quick way first.
    if can_be_read_twice(source):
        with suppress(_Scattered), closing(blocks()) as first_reading:
            made = list(map(work_on, _as_they_come(first_reading)))
            return tag, made
    made = list(map(work_on, _dealt_into_heaps(blocks())))
    return tag, made


def _as_they_come(blocks: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """For the usual file, which keeps the lines of a topic together."""
    finished: set[str] = set()
    waiting: list[pl.DataFrame] = []

    def finish() -> pl.DataFrame:
        part = pl.concat(waiting)
        topics = stretches(part["topic"])[0].unique().to_list()
        if not finished.isdisjoint(topics):
            raise _Scattered
        finished.update(topics)
        waiting.clear()
        return part

    for rows in blocks:
        if waiting:
            # A part ends with the topic that its block ended in, which may go on in this block.
            topics, sizes = stretches(rows["topic"])
            going_on = int(sizes[0]) if topics[0] == waiting[-1]["topic"][-1] else 0
            if going_on < rows.height:
                waiting.append(rows[:going_on])
                rows = rows[going_on:]
                yield finish()
        waiting.append(rows)
    yield finish()


def _dealt_into_heaps(blocks: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """For lines in any order. The whole file is held, but only a heap at a time is sorted."""
    heaps: defaultdict[tuple[object, ...], list[pl.DataFrame]] = defaultdict(list)
    for rows in blocks:
        dealt = rows.with_columns(heap=pl.col("topic").hash() % _HEAPS)
        for heap, share in dealt.partition_by("heap", as_dict=True, include_key=False).items():
            heaps[heap].append(share)
    for heap in list(heaps):
        yield pl.concat(heaps.pop(heap))
