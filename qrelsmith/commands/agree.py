"""`qrelsmith agree`."""

import argparse
from typing import Any

from qrelsmith.commands.arguments.hints import naming_the_option, said
from qrelsmith.commands.output import Cell, print_json, print_lines, print_table, print_tsv, warn
from qrelsmith.errors import InputError
from qrelsmith.formats.hints import hinted
from qrelsmith.formats.labels import parse_labels
from qrelsmith.stats.agreement_report import measure_labels
from qrelsmith.wording import count_of

_PAIRS_SHOWN = 30
_OF_PAIRS = {
    "items": "items",
    "percent": "agreement",
    "cohen_kappa": "Cohen's kappa",
    "weighted_kappa": "quadratic kappa",
    "linear_kappa": "linear kappa",
}
_OF_ALL = _OF_PAIRS | {
    "fleiss_kappa": "Fleiss' kappa",
    "alpha_nominal": "nominal alpha",
    "alpha_ordinal": "ordinal alpha",
    "alpha_interval": "interval alpha",
}
_BOUNDARIES = {
    "threshold": "under {upper} against the rest",
    "neighbours": "{lower} against {upper}",
}


def run(args: argparse.Namespace) -> None:
    with naming_the_option():
        labels = parse_labels(hinted(args.labels, said(args)))
    if labels.skipped:
        warn(f"left out {count_of(labels.skipped, 'row')} with a blank or negative grade")
    for note in labels.unread:
        warn(note)
    try:
        report = measure_labels(labels.frame)
    except InputError as error:
        raise InputError(error.cause, file=args.labels) from None
    overall: dict[str, Any] = _flat(report) | {"intervals": _flat(report["intervals"])}
    if args.format == "json":
        print_json(report)
    elif args.format == "tsv":
        rows: list[tuple[Cell, ...]] = [("", "", key, overall[key]) for key in _OF_ALL]
        for pair in report["pairs"]:
            rows += [(*pair["assessors"], key, pair[key]) for key in _OF_PAIRS]
        print_tsv(("assessor", "other_assessor", "statistic", "value"), rows)
    else:
        _print_for_reading(overall)


def _flat(figures: dict[str, Any]) -> dict[str, Any]:
    return figures | {f"alpha_{metric}": value for metric, value in figures["alpha"].items()}


def _print_for_reading(report: dict[str, Any]) -> None:
    overall = [(title, _shown(report, key), _range(report, key)) for key, title in _OF_ALL.items()]
    if report["intervals"]["percent"]:
        overall[0] = (*overall[0][:2], "95% interval")
    print_table(overall, text_columns=1)
    for reason in dict.fromkeys(report["undefined"].values()):
        print_lines(["", reason])
    for finding in report["findings"]:
        print_lines(["", finding["text"], finding["advice"]])
    if report["items"]:
        _print_boundaries(report["boundaries"])
        _print_assessors(report["assessors"])
    if report["pairs"]:
        rows = [
            [", ".join(pair["assessors"]), *(_shown(pair, key) for key in _OF_PAIRS)]
            for pair in sorted(report["pairs"], key=lambda pair: -pair["items"])[:_PAIRS_SHOWN]
        ]
        print_lines([""])
        print_table([["assessors", *_OF_PAIRS.values()], *rows], text_columns=1)
        if rest := len(report["pairs"]) - len(rows):
            print_lines([f"--format tsv or json also lists {count_of(rest, 'smaller pair')}."])


def _print_boundaries(boundaries: list[dict[str, Any]]) -> None:
    rows = [
        [title.format(**each), _shown(each[kind], "cohen_kappa"), _range(each[kind], "cohen_kappa")]
        for kind, title in _BOUNDARIES.items()
        for each in boundaries
    ]
    if rows:
        print_lines([""])
        print_table([["boundary", "Cohen's kappa", "95% interval"], *rows], text_columns=1)


def _print_assessors(assessors: list[dict[str, Any]]) -> None:
    rows = [["assessor", "items", "leniency", "95% interval", "median seconds", "rushed"]]
    for each in sorted(assessors, key=lambda each: -each["items"])[:_PAIRS_SHOWN]:
        leniency = [_shown(each, "items"), _shown(each, "leniency"), _range(each, "leniency")]
        seconds = f"{each['median_seconds']:.1f}" if each["timed"] else ""
        rows.append([each["assessor"], *leniency, seconds, f"{each['rushed']} of {each['timed']}"])
    is_timed = any(each["timed"] for each in assessors)
    print_lines([""])
    print_table([row if is_timed else row[:4] for row in rows], text_columns=1)
    if (rest := len(assessors) - _PAIRS_SHOWN) > 0:
        print_lines([f"--format json also lists {count_of(rest, 'assessor')} with fewer items."])


def _range(figures: dict[str, Any], key: str) -> str:
    ends = figures["intervals"].get(key) or ()
    return " to ".join(format(end, ".1%" if key == "percent" else "z.3f") for end in ends)


def _shown(figures: dict[str, Any], key: str) -> str:
    if figures[key] is None:
        return "undefined"
    return format(figures[key], {"items": ",", "percent": ".1%"}.get(key, ".4f"))
