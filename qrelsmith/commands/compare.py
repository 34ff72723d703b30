"""`qrelsmith compare`."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict

from qrelsmith.commands.given_files import given_files
from qrelsmith.commands.output import (
    JUDGED_LEGEND,
    print_json,
    print_table,
    print_text,
    print_tsv,
    warn,
)
from qrelsmith.comparing import Study, compare_runs
from qrelsmith.measures import Measure
from qrelsmith.stats.comparisons import Comparison
from qrelsmith.stats.method import Method
from qrelsmith.stats.power import POWER
from qrelsmith.stats.sentences import p_value, sentence
from qrelsmith.wording import count_of, some_of

_MOST_SENTENCES = 50
_UNDEFINED = "-"


def run(args: argparse.Namespace) -> None:
    with given_files(args, args.qrels, *args.runs) as (qrels, *runs):
        study = compare_runs(
            qrels,
            runs,
            args.measures,
            Method(args.test, args.correction, args.seed, args.draws, args.alpha),
            all_pairs=args.all_pairs,
            without_relevant=args.without_relevant,
            wanted_difference=args.wanted_difference,
            match_topics=args.match_topics,
        )
    for message in study.warnings:
        warn(message)
    if args.format == "tsv":
        frame = study.frame()
        print_tsv(frame.columns, frame.rows())
    elif args.format == "json":
        measures = study.evaluation.measures.items()
        print_json(
            {
                "comparisons": list(study.records()),
                "method": asdict(study.method)
                | {
                    "all_pairs": study.all_pairs,
                    "wanted_difference": study.wanted_difference,
                    "description": study.method.description,
                },
                "measures": {name: each.description for name, each in measures},
            }
        )
    else:
        for spelling in study.comparisons:
            _print_for_reading(study, spelling)
        print_text(*_about_method(study))


def _print_for_reading(study: Study, spelling: str) -> None:
    measure, comparisons = study.evaluation.measures[spelling], study.comparisons[spelling]
    print_text(f"{spelling}: {measure.description}", study.evaluation.describe(measure), "")
    if len(comparisons) <= _MOST_SENTENCES:
        print_text(*(sentence(each, measure, study.method) for each in comparisons), "")
    print_table(_run_rows(study, measure, comparisons), text_columns=1)
    print_text("")
    cells = [_cells(study, each) for each in comparisons]
    print_table([list(cells[0]), *(list(row.values()) for row in cells)], text_columns=2)
    print_text(*_notes(comparisons), "")


def _run_rows(study: Study, measure: Measure, comparisons: list[Comparison]) -> list[list[str]]:
    means = {comparisons[0].baseline: comparisons[0].baseline_mean}
    means |= {each.run: each.run_mean for each in comparisons}
    rows = (
        [run, f"{mean:.4f}", f"{study.evaluation.judged(run, measure):.1%}"]
        for run, mean in means.items()
    )
    return [["run", "mean", "judged"], *rows]


def _cells(study: Study, each: Comparison) -> dict[str, str]:
    def shown(value: float | None, style: str) -> str:
        return _UNDEFINED if value is None else format(value, style)

    def p(value: float | None) -> str:
        if value is None:
            return _UNDEFINED
        return p_value(value, alpha=study.method.alpha).removeprefix("p ").removeprefix("= ")

    interval = f"[{each.ci[0]:.4f}, {each.ci[1]:.4f}]" if each.ci else _UNDEFINED
    cells = {
        "baseline": each.baseline,
        "run": each.run,
        "difference": f"{each.difference:+.4f}{'*' if each.significant else ' '}",
        "relative": shown(each.relative, "+.1%"),
        f"{study.method.confidence} interval": interval,
    }
    is_corrected = study.method.is_corrected and each.family > 1
    if not (is_corrected and study.method.test == "tukey"):
        cells["p"] = p(each.p)
    if is_corrected:
        cells["corrected p"] = p(each.p_adjusted)
    cells["effect"] = shown(each.effect_size, "+.2f")
    cells["win/tie/loss"] = f"{each.wins}/{each.ties}/{each.losses}"
    if study.method.test == "wilcoxon":
        cells["basis"] = each.basis
    if study.wanted_difference is not None:
        cells["topics needed"] = shown(study.topics_needed(each), ",")
    return cells


def _notes(comparisons: list[Comparison]) -> Iterator[str]:
    """Each note once, with the comparisons that it is about."""
    about = defaultdict(list)
    for each in comparisons:
        for note in each.notes:
            about[note].append(f"{each.run} against {each.baseline}")
    for note, pairs in about.items():
        yield f"Note: {note}" + (f" ({some_of(pairs, 3)})" if len(pairs) < len(comparisons) else "")


def _about_method(study: Study) -> Iterator[str]:
    method, first = study.method, next(iter(study.comparisons.values()))[0]
    is_all = study.all_pairs or method.test == "tukey"
    family = "all pairs of runs" if is_all else f"each run against {first.baseline}"
    yield f"Method: {method.description}"
    yield f"Family: {family}, {count_of(first.family, 'comparison')} for each measure."
    yield "*: Significant. effect: The difference over the SD of the per-topic differences."
    yield JUDGED_LEGEND
    if study.wanted_difference is not None:
        yield (
            f"topics needed: To find a true difference of {study.wanted_difference:g} with "
            f"{POWER:.0%} power, by one uncorrected t test, if topics vary as they do here."
        )
