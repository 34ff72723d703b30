"""`qrelsmith eval`."""

import argparse
from itertools import groupby

from qrelsmith.commands.given_files import given_files
from qrelsmith.commands.output import (
    JUDGED_LEGEND,
    print_json,
    print_table,
    print_text,
    print_tsv,
    warn,
)
from qrelsmith.evaluation import Evaluation, Result, evaluate_runs
from qrelsmith.measures import Measure

_ALL = "all"


def run(args: argparse.Namespace) -> None:
    with given_files(args, args.qrels, *args.runs) as (qrels, *runs):
        evaluation = evaluate_runs(
            qrels,
            runs,
            args.measures,
            without_relevant=args.without_relevant,
            match_topics=args.match_topics,
        )
    for message in evaluation.warnings:
        warn(message)
    if args.per_topic and _ALL in evaluation.topics:
        warn(f"a topic has the id {_ALL}, as the mean does; each run's means come last")
    results = list(evaluation.results(per_topic=args.per_topic, summaries=True))
    if args.format == "tsv":
        rows = [(each.run, each.topic or _ALL, each.measure, each.value) for each in results]
        print_tsv(("run", "topic", "measure", "value"), rows)
    elif args.format == "json":
        _print_json(evaluation, results)
    else:
        _print_for_reading(evaluation, results)


def _print_json(evaluation: Evaluation, results: list[Result]) -> None:
    measures = evaluation.measures
    conventions = {name: evaluation.conventions(each) for name, each in measures.items()}
    print_json(
        {
            "topics": len(evaluation.topics),
            "topics_counted": {name: _counted(evaluation, each) for name, each in measures.items()},
            "measures": {name: each.description for name, each in measures.items()},
            "results": [
                each._asdict()
                | {"topic": each.topic or _ALL, "conventions": conventions[each.measure]}
                for each in results
            ],
        }
    )


def _print_for_reading(evaluation: Evaluation, results: list[Result]) -> None:
    measures = evaluation.measures
    rows = [["run", "topic", *(cell for name in measures for cell in (name, "judged"))]]
    for (run, topic), group in groupby(results, key=lambda each: (each.run, each.topic)):
        cells = dict.fromkeys(measures, ("-", "-"))
        for each in group:
            cells[each.measure] = (measures[each.measure].format(each.value), f"{each.judged:.1%}")
        rows.append([run, topic or _ALL, *(cell for pair in cells.values() for cell in pair)])
    print_table(rows, text_columns=2)
    print_text("", JUDGED_LEGEND)
    for name, measure in measures.items():
        print_text(f"{name}: {measure.description}", f"  {evaluation.describe(measure)}")


def _counted(evaluation: Evaluation, measure: Measure) -> int:
    return int(evaluation.counted(measure).sum())
