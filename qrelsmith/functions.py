"""The public functions that compute. Their arguments and columns may grow, but never change.

Qrels, runs and labels may each be a path, a file open in binary mode, a nested dict, or a pandas
or Polars frame. The annotations say `Any` because pandas is not a dependency.
"""

import warnings
from collections.abc import Iterable
from typing import Any, Literal

import polars as pl

from qrelsmith.evaluation import evaluate_runs
from qrelsmith.inputs import load_labels, load_runs
from qrelsmith.selection.depth import depth_pool
from qrelsmith.stats.agreement_report import measure_labels


def evaluate(
    qrels: Any,
    runs: Any,
    measures: str | Iterable[str],
    *,
    per_topic: bool = False,
    without_relevant: Literal["zero", "omit"] = "zero",
    match_topics: bool = False,
) -> pl.DataFrame:
    """Score runs, as a frame of run, measure, value, judged (a share) and the conventions used.

    `qrels` is a path, a frame or `{topic: {doc: grade}}`. `runs` is one run, a list of runs or a
    dict of them by name, where a run is a path, a frame or `{topic: {doc: score}}`. A zip or
    a tar stands for the runs in it. `measures` are spelled like "nDCG@10" or "AP(rel=2)".

    A value is the mean over every topic in the qrels (geometric for GMAP, and a sum for counts).
    `without_relevant="omit"` leaves out the topics that have no relevant document. With
    `per_topic` there is a row for each topic instead, and a `topic` column. Topics that only one
    side has give a `UserWarning`. `match_topics` reads a run's `051` or `MB051` as the qrels' `51`.
    """
    evaluation = evaluate_runs(
        qrels, runs, measures, without_relevant=without_relevant, match_topics=match_topics
    )
    for message in evaluation.warnings:
        warnings.warn(message, stacklevel=2)
    rows = evaluation.results(per_topic=per_topic, summaries=not per_topic)
    conventions = pl.DataFrame(
        [
            {"measure": spelling} | evaluation.conventions(measure)
            for spelling, measure in evaluation.measures.items()
        ],
        schema_overrides={"gain": pl.String},
    )
    results = pl.DataFrame(list(rows)).join(conventions, on="measure", maintain_order="left")
    return results if per_topic else results.drop("topic")


def pool(runs: Any, *, depth: int) -> pl.DataFrame:
    """The distinct pairs in the top `depth` of any run, as a sorted frame of topic and doc.

    `runs` is as for `evaluate`.
    """
    return depth_pool((run.ranking for run in load_runs(runs)), depth=depth)


def agreement(labels: Any) -> dict[str, Any]:
    """Agreement between assessors, as the dict that `qrelsmith agree --format json` prints.

    `labels` is a path, a frame of topic, doc, assessor and grade, or each assessor's qrels as
    `{assessor: {topic: {doc: grade}}}`. A statistic that is undefined is None.
    """
    return measure_labels(load_labels(labels).frame)
