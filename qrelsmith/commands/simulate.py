"""`qrelsmith simulate`."""

import argparse
import math

from qrelsmith.commands.given_files import given_files
from qrelsmith.commands.output import print_json, print_table, print_text, print_tsv, warn
from qrelsmith.errors import InputError
from qrelsmith.inputs import distinct_names, given_qrels, load_runs
from qrelsmith.measures import Measure, parse_measure
from qrelsmith.score_warnings import about_run
from qrelsmith.scoring import Scorer
from qrelsmith.selection.candidates import DEPTH
from qrelsmith.selection.replay import Collection, Replay
from qrelsmith.selection.sensitivity import depth_of
from qrelsmith.wording import count_of

Row = tuple[str, float, float | None, float | None, float]

_ESTIMATES = {
    "sampled": "estimate: From the sample, with a 95% interval where the measure has one.",
    "adaptive": "estimate: A model's, for a pool of depth {depth}, with its 95% interval.",
}


def run(args: argparse.Namespace) -> None:
    if len(args.measures) > 1:
        raise InputError("a replay follows one measure; give -m once")
    measure = parse_measure(args.measures[0])
    names, collection = _read(args, measure)
    if args.strategy in _ESTIMATES and (measure.cutoff or math.inf) > DEPTH:
        warn(f"this strategy sees the top {DEPTH} of each run, and estimates {measure.name} there")
    replay = collection.replay(args.strategy, budget=args.budget, seed=args.seed)
    if replay.judged.height < args.budget:
        warn(f"the strategy had nothing left to ask after {replay.judged.height:,} judgments")
    found = replay.estimates
    rows: list[Row] = [
        (name, float(value), _or_none(low), _or_none(high), float(full))
        for name, value, low, high, full in zip(
            names, found.value, found.low, found.high, collection.full, strict=True
        )
    ]
    if args.format == "json":
        _print_json(args, replay, rows)
    elif args.format == "tsv":
        whole = (replay.judged.height, _or_none(replay.kendall_tau))
        header = ("run", "estimate", "low", "high", "full", "judgments", "kendall_tau")
        print_tsv(header, [(*row, *whole) for row in rows])
    else:
        _print_for_reading(args, measure, replay, rows)


def _read(args: argparse.Namespace, measure: Measure) -> tuple[list[str], Collection]:
    with given_files(args, args.qrels, *args.runs) as (qrels_file, *run_files):
        qrels, runs = given_qrels(qrels_file), list(load_runs(run_files))
    scorer, names = Scorer(qrels.frame), distinct_names([each.names for each in runs])
    for note in qrels.notes:
        warn(note)
    for name, each in zip(names, runs, strict=True):
        scores = scorer.score(each.ranking, [], name=each.names[-1])
        for message in about_run(name, scores, fate_of_missing="and scores 0 there"):
            warn(message)
    return names, Collection(qrels.with_strata, [each.ranking for each in runs], measure)


def _print_json(args: argparse.Namespace, replay: Replay, rows: list[Row]) -> None:
    print_json(
        {
            "strategy": args.strategy,
            "measure": args.measures[0],
            "seed": args.seed,
            "judgments": replay.judged.height,
            "kendall_tau": _or_none(replay.kendall_tau),
            "estimates": {name: value for name, value, *_ in rows},
            "intervals": {name: [low, high] for name, _, low, high, _ in rows if low is not None},
            "full": {name: full for name, *_, full in rows},
            "judged": replay.judged.select("topic", "doc").rows(),
        }
    )


def _print_for_reading(
    args: argparse.Namespace, measure: Measure, replay: Replay, rows: list[Row]
) -> None:
    def cell(value: float | None) -> str:
        return "-" if value is None else measure.format(value)

    table = [["run", "estimate" if args.strategy in _ESTIMATES else "score", "low", "high", "full"]]
    table += [[name, *map(cell, rest)] for name, *rest in sorted(rows, key=lambda row: -row[1])]
    has_ends = any(low is not None for _, _, low, *_ in rows)
    print_table([row if has_ends else [*row[:2], row[-1]] for row in table], text_columns=1)
    legend = _ESTIMATES.get(args.strategy, "score: With the unjudged counted as not relevant.")
    tau = f"{replay.kendall_tau:.3f}"
    if math.isnan(replay.kendall_tau):
        tau = "undefined, as one of them tells no runs apart"
    print_text(
        "",
        legend.format(depth=depth_of(measure)),
        f"full: {measure.name} under all of the qrels.",
        f"After {count_of(replay.judged.height, 'judgment')} ({args.strategy}, seed {args.seed}), "
        f"Kendall's tau between the two rankings is {tau}.",
    )


def _or_none(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
