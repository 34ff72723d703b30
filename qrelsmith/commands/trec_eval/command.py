"""Reads the two files, scores the run, and prints trec_eval's lines."""

import argparse
import io
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from qrelsmith.commands.output import print_lines, warn
from qrelsmith.commands.trec_eval.names import ENTRIES
from qrelsmith.commands.trec_eval.relstring import grade_strings
from qrelsmith.commands.trec_eval.selection import Line, selected_lines
from qrelsmith.errors import InputError
from qrelsmith.formats.limits import MAX_TREC_BYTES
from qrelsmith.formats.qrels import read_trec_qrels
from qrelsmith.formats.run_parts import map_run
from qrelsmith.formats.sources import Source, source_name
from qrelsmith.score_warnings import about_run, nothing_relevant
from qrelsmith.scoring import Matches, RunScores, Scorer

_STANDARD_INPUT = "-"


@dataclass(frozen=True, eq=False)
class _Report:
    topics: list[str]
    counted: NDArray[np.bool_]
    scores: RunScores
    tag: str
    grade_strings: dict[str, str]

    def by_topic(self, lines: Sequence[Line]) -> Iterator[str]:
        columns = [(line, self._column(line)) for line in lines if ENTRIES[line.name].per_topic]
        for row in np.flatnonzero(self.counted).tolist():
            for line, values in columns:
                yield _printed(line, self.topics[row], values[row])

    def summary(self, lines: Sequence[Line]) -> Iterator[str]:
        for line in lines:
            if line.measure:
                values = self.scores.values[line.measure.name][self.counted]
                yield _printed(line, "all", line.measure.format(line.measure.summarise(values)))
            elif line.name == "runid":
                yield _printed(line, "all", self.tag)

    def _column(self, line: Line) -> list[str]:
        if line.measure:
            return list(map(line.measure.format, self.scores.values[line.measure.name].tolist()))
        empty = "-" if line.shows_placeholder else ""
        return [f"'{self.grade_strings.get(topic, empty)}'" for topic in self.topics]


def run(args: argparse.Namespace) -> None:
    lines = list(selected_lines(args))
    report = _score(args, lines)
    if args.per_topic:
        print_lines(report.by_topic(lines))
    if not args.no_summary:
        print_lines(report.summary(lines))


def _score(args: argparse.Namespace, lines: Sequence[Line]) -> _Report:
    if args.qrels == args.results == _STANDARD_INPUT:
        raise InputError("only one of the two files can come from standard input")
    qrels = read_trec_qrels(*_opened(args.qrels))
    source, name = _opened(args.results)
    scorer, measures = Scorer(qrels), [line.measure for line in lines if line.measure]
    strings: dict[str, str] = {}

    def match(part: pl.DataFrame) -> Matches:
        ranking = part.filter(pl.col("rank") <= args.depth) if args.depth else part
        for line in lines:
            if line.name == "relstring" and args.per_topic:
                settings = {"judged_only": args.judged_only, **line.settings}
                strings.update(grade_strings(qrels, ranking, **settings))
        return scorer.match(ranking)

    tag, parts = map_run(source, match, name=name, ignore_surplus=True)
    scores = scorer.score_matches(parts, measures, name=name)

    if topics := scorer.topics_without_relevant(args.level):
        warn(nothing_relevant(args.level, topics))
    fate = "scored as empty because of -c" if args.complete else "left out; -c would count them"
    for message in about_run(name, scores, fate_of_missing=fate):
        warn(message)

    left_out = set() if args.complete else set(scores.missing_topics)
    counted = np.array([topic not in left_out for topic in scorer.topics])
    return _Report(scorer.topics, counted, scores, tag, strings)


def _opened(path: str) -> tuple[Source, str]:
    if path != _STANDARD_INPUT:
        return path, source_name(path, None)
    # One byte more than the limit is enough for the reader to refuse it.
    return io.BytesIO(sys.stdin.buffer.read(MAX_TREC_BYTES + 1)), "standard input"


def _printed(line: Line, topic: str, value: str) -> str:
    # Scripts look ids up in this output, so they are never escaped.
    return f"{line.label:<22}\t{topic}\t{value}"
