"""The files that are given, read and checked before anything is stored."""

from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from projects.rubric_inputs import HIGHEST_GRADE, MOST_GRADES
from qrelsmith.commands.given_files import given_files
from qrelsmith.commands.output import warn
from qrelsmith.errors import InputError
from qrelsmith.formats.documents import Document, iter_documents
from qrelsmith.formats.topic_matching import by_position, guess_mapping, some_pairs
from qrelsmith.formats.topics import parse_topics
from qrelsmith.inputs import distinct_names, given_qrels, load_runs
from qrelsmith.measures import Measure, parse_measure
from qrelsmith.score_warnings import about_run, listed
from qrelsmith.scoring import Scorer
from qrelsmith.selection.candidates import PAIR, candidates_of
from qrelsmith.stats.yardstick import Yardstick
from qrelsmith.wording import count_of, some_of


@dataclass(frozen=True, eq=False)
class Given:
    qrels: pl.DataFrame
    scale: tuple[int, ...]
    measure: Measure
    rankings: dict[str, pl.DataFrame]
    topics: list[str]
    """Those that the scores are over."""
    queries: dict[str, str]
    wordings: list[dict[str, str]]
    """The rows of the topics file, for the topics with holes."""
    documents: list[Document]
    tops: list[pl.DataFrame]
    """The rankings for those topics, down to the cut-off."""
    readable: pl.DataFrame
    """The holes that have a query and a text."""
    output: Path

    @property
    def depth(self) -> int:
        return self.measure.cutoff or 0


def read_given(args: Namespace) -> Given:
    measure, output = parse_measure(args.measure), _output_path(args)
    paths = (args.qrels, args.topics, args.documents, *args.runs)
    with given_files(args, *paths) as (qrels_file, topics_file, documents_file, *run_files):
        read = given_qrels(qrels_file)
        qrels = read.frame.select(pl.col(PAIR).cast(pl.String), pl.col("grade").cast(pl.Int64))
        scale = args.scale or _scale_of(qrels)
        if len(scale) > MOST_GRADES or scale[-1] > HIGHEST_GRADE:
            raise InputError(
                f"the desk takes at most {MOST_GRADES} grades, from 0 to {HIGHEST_GRADE}; "
                "say with --scale which you will give"
            )
        Yardstick.for_holes(measure, scale)
        topics = parse_topics(topics_file)
        sampled = ["the qrels are a sample; the merged file has no strata, and is no sample"]
        for note in [*read.notes, *topics.notes, *(sampled if read.strata is not None else [])]:
            warn(note)
        worded = topics.frame.filter(pl.col("query") != "")
        runs = list(load_runs(run_files))
        names = distinct_names([run.names for run in runs])
        counted = set(qrels["topic"])
        _require_same_ids(set(worded["id"]), counted, args.topics)
        if args.new_topics:
            counted |= set(worded["id"]) & {each for run in runs for each in run.ranking["topic"]}
        scorer = Scorer.over(sorted(counted), qrels)
        for name, run in zip(names, runs, strict=True):
            scores = scorer.score(run.ranking, [measure], name=run.names[-1])
            for message in about_run(name, scores, fate_of_missing="and scores 0 there"):
                warn(message)
            if not set(scores.extra_topics).isdisjoint(worded["id"]):
                warn(f"--new-topics would judge the further topics of {name} too")
        depth = measure.cutoff or 0
        counts = pl.col("topic").is_in(counted) & (pl.col("rank") <= depth)
        tops = [run.ranking.filter(counts) for run in runs]
        candidates = candidates_of(tops, depth=depth, known=qrels)
        holes = candidates.pairs.filter(candidates.is_open)
        found = iter_documents(documents_file, only=set(holes["doc"]))
        documents = [each for each in found if each.title.strip() or each.text.strip()]
    readable = _readable(holes, worded["id"], documents, args)
    wordings = worded.filter(pl.col("id").is_in(readable["topic"].implode())).to_dicts()
    return Given(
        qrels,
        scale,
        measure,
        {name: run.ranking for name, run in zip(names, runs, strict=True)},
        sorted(counted),
        dict(worded.select("id", "query").iter_rows()),
        [row | topics.advice[row["id"]] for row in wordings],
        documents,
        tops,
        readable,
        output,
    )


def _output_path(args: Namespace) -> Path:
    stem = Path(args.qrels).name.removesuffix(".gz")
    path = Path(args.output or f"{Path(stem).stem}.merged.txt").resolve()
    given = (args.qrels, args.topics, args.documents, *args.runs)
    if path in {Path(each).resolve() for each in given}:
        raise InputError("is one of the files to read; give another --output", file=str(path))
    return path


def _scale_of(qrels: pl.DataFrame) -> tuple[int, ...]:
    used = np.union1d(qrels["grade"].clip(0).to_numpy(), [0]).tolist()
    return tuple(range(max(used[-1], 1) + 1) if used[-1] < MOST_GRADES else used)


def _require_same_ids(theirs: set[str], ours: set[str], file: str) -> None:
    """Where the ids do not line up, a document would be judged for the wrong query."""
    if guess := guess_mapping(theirs, ours) or by_position(theirs, ours):
        cause = (
            f"its topic ids do not line up with the qrels', which may mean {some_pairs(guess)}; "
            "give the topics the qrels' ids"
        )
        raise InputError(cause, file=file)


def _readable(
    holes: pl.DataFrame, worded: pl.Series, documents: list[Document], args: Namespace
) -> pl.DataFrame:
    has_query = pl.col("topic").is_in(worded.implode())
    has_text = pl.col("doc").is_in([each.id for each in documents])
    unasked, unread = holes.filter(~has_query), holes.filter(has_query & ~has_text)
    faults = []
    if unasked.height:
        topics = listed(unasked["topic"].unique().sort().to_list())
        faults.append((args.topics, f"has no query for {topics}", unasked.height))
    if unread.height:
        docs = some_of(unread["doc"].unique().sort().to_list())
        faults.append((args.documents, f"has no text for {docs}", unread.height))
    readable = holes.filter(has_query & has_text)
    if faults and readable.is_empty():
        file, fault, _ = faults[-1]
        raise InputError(f"it {fault}, so no hole can be judged", file=file)
    for file, fault, count in faults:
        warn(f"{file} {fault}, which leaves {count_of(count, 'hole')} unjudged")
    return readable
