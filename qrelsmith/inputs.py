"""Qrels, runs and labels from whatever a caller holds: a file, a nested dict or a frame."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard, TypeVar

import polars as pl

from qrelsmith.errors import InputError
from qrelsmith.formats.archives import is_archive, members
from qrelsmith.formats.hints import Hinted, hints_of
from qrelsmith.formats.in_memory import (
    is_frame,
    is_named_tuple,
    may_be_named_tuples,
    read_rows,
    read_strata,
)
from qrelsmith.formats.pairs import check_ids, parse_scores, refuse_repeated_pairs
from qrelsmith.formats.qrels import Qrels, checked_qrels, parse_qrels
from qrelsmith.formats.roles import ASSESSOR, DOC, GRADE, SCORE, TOPIC
from qrelsmith.formats.run_parts import map_run
from qrelsmith.formats.runs import parse_run
from qrelsmith.formats.sources import Source, source_name
from qrelsmith.ranking import rank_results

if TYPE_CHECKING:
    from qrelsmith.formats.labels import Labels

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class LoadedRun:
    ranking: pl.DataFrame
    names: tuple[str, ...]
    """What the run could be called, best first. The last is what messages call it."""


@dataclass(frozen=True, eq=False)
class GivenRun:
    """A run that has not been read yet."""

    run: object
    name: str
    is_named: bool = False
    """Whether the caller chose the name. If not, a file's own names are better."""
    file_name: str | None = None
    """For a file that has no name of its own."""

    @property
    def is_path(self) -> bool:
        plain = self.run.source if isinstance(self.run, Hinted) else self.run
        return isinstance(plain, str | os.PathLike)

    def unpacked(self) -> Iterator["GivenRun"]:
        """Each run of an archive, to be read before the next is taken. Or else just this one."""
        if not (is_file(self.run) and is_archive(self.run)):
            yield self
            return
        archive, hints = source_name(self.run, None), hints_of(self.run)
        for path, file in members(self.run):
            yield GivenRun(
                Hinted(file, hints), f"{self.name}/{path}", self.is_named, f"{archive}/{path}"
            )

    def load(self) -> LoadedRun:
        if is_file(self.run):
            parsed = parse_run(self.run, name=self.file_name)
            return LoadedRun(parsed.ranking, self._names(self.run, parsed.tag))
        rows, origin = read_rows(self.run, (TOPIC, DOC, SCORE), self.name)
        check_ids(rows, origin)
        rows = rows.with_columns(parse_scores(rows, origin))
        refuse_repeated_pairs(rows, origin)
        return LoadedRun(rank_results(rows.drop("line")), (self.name,))

    def map(self, work: Callable[[pl.DataFrame], Result]) -> tuple[tuple[str, ...], list[Result]]:
        """The run's names, and what `work` makes of its ranking, some whole topics at a time."""
        if not is_file(self.run):
            loaded = self.load()
            return loaded.names, [work(loaded.ranking)]
        tag, results = map_run(self.run, work, name=self.file_name)
        return self._names(self.run, tag), results

    def _names(self, file: Source, tag: str) -> tuple[str, ...]:
        path = source_name(file, self.file_name)
        return (self.name,) if self.is_named else (tag, Path(path).name, path)


def load_qrels(qrels: object) -> pl.DataFrame:
    return given_qrels(qrels).frame


def given_qrels(qrels: object) -> Qrels:
    if is_file(qrels):
        return parse_qrels(qrels)
    rows, origin = read_rows(qrels, (TOPIC, DOC, GRADE), "qrels")
    return Qrels(checked_qrels(rows, origin), read_strata(qrels, origin))


def load_labels(labels: object) -> "Labels":
    # Scoring should not wait for the readers of every other tool to load.
    from qrelsmith.formats.labels import checked_labels, parse_labels

    if is_file(labels):
        return parse_labels(labels)
    rows, origin = read_rows(labels, (ASSESSOR, TOPIC, DOC, GRADE), "labels")
    is_gap = pl.col("grade").cast(pl.Float64, strict=False).is_nan()
    rows = rows.with_columns(grade=pl.when(is_gap).then(None).otherwise("grade"))
    return checked_labels(rows, origin)


def load_runs(runs: Any) -> Iterator[LoadedRun]:
    """Only one is in memory at a time."""
    return (run.load() for given in given_runs(runs) for run in given.unpacked())


def given_runs(runs: Any) -> Iterator[GivenRun]:
    """One run, several, or a dict of them by name."""
    if isinstance(runs, Mapping) and _is_keyed_by_name(runs):
        for name, run in runs.items():
            yield GivenRun(run, str(name), is_named=True)
    elif is_file(runs) or is_frame(runs) or isinstance(runs, Mapping):
        yield GivenRun(runs, "run")
    elif isinstance(runs, Iterable):
        position, rest = 0, iter(runs)
        for position, run in enumerate(rest, 1):
            if position == 1 and is_named_tuple(run):
                yield GivenRun(chain([run], rest), "run")
                return
            yield GivenRun(run, f"run{position}")
        if position == 0:
            raise InputError("no run was given")
    else:
        raise InputError(f"expected a run, or a list or dict of runs, not {type(runs).__name__}")


def distinct_names(choices: Sequence[tuple[str, ...]]) -> list[str]:
    """For each run, the best of its names that no other run ends up with."""
    remaining = [list(names) for names in choices]
    while True:
        taken = Counter(names[0] for names in remaining)
        clashing = [(n, names) for n, names in enumerate(remaining, 1) if taken[names[0]] > 1]
        if not clashing:
            return [names[0] for names in remaining]
        for position, names in clashing:
            names[:] = names[1:] or [f"{names[0]} ({position})"]


def is_file(value: object) -> TypeGuard[Source]:
    # A pandas frame has an attribute for each of its columns.
    return isinstance(value, str | os.PathLike | Hinted) or (
        hasattr(value, "read") and not is_frame(value)
    )


def _is_keyed_by_name(runs: Mapping[Any, Any]) -> bool:
    """A single run is a dict too, but one of topics that hold scores."""
    return any(
        isinstance(next(iter(value.values()), None), Mapping)
        if isinstance(value, Mapping)
        else is_file(value) or is_frame(value) or may_be_named_tuples(value)
        for value in runs.values()
    )
