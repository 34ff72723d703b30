"""`qrelsmith drift`."""

import argparse
from dataclasses import asdict, replace
from typing import Any

import polars as pl

from qrelsmith.commands.arguments.hints import naming_the_option, said
from qrelsmith.commands.output import print_json, print_table, print_text, print_tsv, warn
from qrelsmith.drift.calibration import Bootstrap
from qrelsmith.drift.covariate import compare_features
from qrelsmith.drift.examples import moved_rows, moved_values
from qrelsmith.drift.mmd import compare_embeddings
from qrelsmith.drift.monte_carlo import MOST_DRAWS
from qrelsmith.drift.result import Drift
from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.embeddings import holds_embeddings, read_embeddings
from qrelsmith.formats.feature_tables import FeatureTable, read_feature_table
from qrelsmith.formats.features import headings, pair_features
from qrelsmith.formats.hints import hinted
from qrelsmith.formats.number_columns import is_missing
from qrelsmith.formats.roles import plain_name
from qrelsmith.wording import count_of

_FIELDS = ("feature", "method", "statistic", "p", "p_adjusted", "effect", "threshold", "drift")

_Examples = list[dict[str, Any]]


def run(args: argparse.Namespace) -> None:
    _check_options(args)
    paths = (args.reference, args.current)
    kinds = [holds_embeddings(path) for path in paths]
    if kinds[0] != kinds[1]:
        raise InputError(
            "this is a .npy file and the other is not; give two of them, or two CSV files",
            file=paths[kinds.index(True)],
        )
    found, examples = _of_embeddings(args) if kinds[0] else _of_features(args)
    if not found.tests:
        raise InputError("; ".join(["no column is left to test", *found.notes]), file=args.current)
    for note in found.notes:
        warn(note)
    if args.format == "json":
        print_json(asdict(found) | {"examples": examples, "alpha": args.alpha, "seed": args.seed})
    elif args.format == "tsv":
        rows = [asdict(test) | {"drift": str(test.drift).lower()} for test in found.tests]
        print_tsv(_FIELDS, ([row[field] for field in _FIELDS] for row in rows))
    else:
        _print_for_reading(found, examples, args.alpha)


def _check_options(args: argparse.Namespace) -> None:
    for holds, cause in (
        (1e-12 <= args.alpha < 1, "--alpha must be above 0 and below 1"),
        (0 <= args.min_effect <= 1, "--min-effect must be from 0 to 1"),
        (args.seed >= 0, "--seed must be 0 or more"),
        (
            args.draws is None or 1 <= args.draws <= MOST_DRAWS,
            f"--draws must be from 1 to {MOST_DRAWS:,}",
        ),
    ):
        if not holds:
            raise InputError(cause)


def _of_embeddings(args: argparse.Namespace) -> tuple[Drift, _Examples]:
    if args.categorical or args.ignore or args.days:
        raise InputError("--categorical, --ignore and --days are for CSV files, not embeddings")
    old, new = read_embeddings(args.reference), read_embeddings(args.current)
    try:
        found = compare_embeddings(
            old,
            new,
            alpha=args.alpha,
            permutations=args.draws,
            seed=args.seed,
            min_effect=args.min_effect,
        )
    except InputError as error:
        raise InputError(error.cause, file=args.current) from None
    if not found.drift:
        return found, []
    gained, lost = moved_rows(old, new, seed=args.seed)
    return found, [{"feature": "embedding", "current_rows": gained, "reference_rows": lost}]


def _of_features(args: argparse.Namespace) -> tuple[Drift, _Examples]:
    with naming_the_option():
        old, new = (
            read_feature_table(hinted(p, said(args))) for p in (args.reference, args.current)
        )
    bootstrap = Bootstrap(_days(old, args.days).to_numpy()) if args.days else None
    ignored = [*args.ignore, args.days] if args.days else args.ignore
    pair = pair_features(old, new, categorical=args.categorical, ignored=ignored)
    found = compare_features(
        pair.reference,
        pair.current,
        alpha=args.alpha,
        seed=args.seed,
        categorical=pair.categorical,
        min_effect=args.min_effect,
        bootstrap=bootstrap,
        draws=args.draws,
    )
    drifted = {test.feature for test in found.tests if test.drift}
    examples = [
        {
            "feature": name,
            "value": moved.value,
            "reference_share": moved.reference_share,
            "current_share": moved.current_share,
            "lines": [new.lines[row] for row in moved.rows],
        }
        for name in pair.reference.columns
        if name in drifted or f"{name} (missing)" in drifted
        for moved in moved_values(
            pair.reference[name], pair.current[name], categorical=name in pair.categorical
        )
    ]
    return replace(found, notes=(*pair.notes, *found.notes)), examples


def _days(table: FeatureTable, name: str) -> pl.Series:
    cells = table.columns.get(plain_name(name))
    if cells is None:
        cause = f"there is no column {quoted(name)}; the header has {headings(table)}"
        raise InputError(cause, file=table.file)
    if is_missing(cells).any():
        raise table.error(f"this row has no {quoted(cells.name)}", is_missing(cells))
    days = cells.str.replace(r"[T ][0-9]{1,2}:[0-9]{2}.*", "")
    if 2 * days.n_unique() > len(days):
        cause = f"most values of {quoted(cells.name)} occur once, so they do not name days"
        raise InputError(cause, file=table.file)
    return days


def _print_for_reading(found: Drift, examples: _Examples, alpha: float) -> None:
    rows = [["feature", "method", "statistic", "p", "adjusted p", "effect", "drift"]]
    for test in found.tests:
        figures = [f"{test.statistic:.4g}", f"{test.p:.3g}", f"{test.p_adjusted:.3g}"]
        verdict = "yes" if test.drift else "no"
        rows.append([test.feature, test.method, *figures, f"{test.effect:.3f}", verdict])
    print_table(rows, text_columns=2)
    drifted = sum(test.drift for test in found.tests)
    verdict = f"Drift in {drifted:,} of" if drifted else "No drift found in"
    print_text("", f"{verdict} {count_of(len(found.tests), 'test')}, at alpha {alpha:g}.")
    for each in examples:
        if "value" in each:
            shares = f"{each['reference_share']:.1%} of rows to {each['current_share']:.1%}"
            print_text(f"{each['feature']}: {each['value']} went from {shares}.")
        else:
            print_text(
                f"Most typical of what is new: current rows {each['current_rows']}, from 0.",
                f"Most typical of what has gone: reference rows {each['reference_rows']}.",
            )
