"""Two tables of features as typed frames. Each column's kind is settled for both files at once."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.feature_tables import FeatureTable
from qrelsmith.formats.number_columns import is_missing, is_number, read_numbers
from qrelsmith.formats.roles import plain_name
from qrelsmith.wording import some_of

_MOST_CODES = 20
_SECONDS_IN_2001 = 1e9
_names_ids = re.compile(r"(?i:(?:^|[\W_])(?:q|doc|user|g?u|uu)?id)$|[a-z]I[dD]$").search
_names_rows = re.compile(r"#|index|idx|row|line|no|nr|(?:row|line)(?:no|num|number)").fullmatch
_names_times = re.compile(r"(?i)time|date|(?:^|[\W_])(?:ts|at)$").search
_DATE = (
    r"^([0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}"
    r"|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}|[0-9]{1,2}[- ]\p{L}{3,9}[- ][0-9]{2,4}"
    r"|\p{L}{3,9} [0-9]{1,2}, [0-9]{4})([T, ]|$)"
)


@dataclass(frozen=True, eq=False)
class Features:
    reference: pl.DataFrame
    current: pl.DataFrame
    categorical: list[str]
    """Columns whose numbers are codes."""
    notes: list[str]


def pair_features(
    reference: FeatureTable,
    current: FeatureTable,
    *,
    categorical: Collection[str] = (),
    ignored: Collection[str] = (),
) -> Features:
    """Columns are named as in the reference."""
    tables, notes = (reference, current), reference.notes + current.notes
    for name in (*categorical, *ignored):
        if not any(plain_name(name) in table.columns for table in tables):
            cause = f"there is no column {quoted(name)}; the header has {headings(reference)}"
            raise InputError(cause, file=reference.file)
    if reference.columns.keys().isdisjoint(current.columns):
        cause = f"its columns ({headings(current)}) are none of those in {reference.file}"
        raise InputError(f"{cause} ({headings(reference)})", file=current.file)
    are_codes, left_out = set(map(plain_name, categorical)), set(map(plain_name, ignored))
    pairs, codes = [], []
    for key in reference.columns | current.columns:
        holders = [table for table in tables if key in table.columns]
        name = holders[0].columns[key].name
        if key in left_out:
            continue
        if len(holders) == 1:
            notes.append(f"{quoted(name)} is only in {holders[0].file}, and is not tested")
            continue
        is_coded = key in are_codes or bool(_names_ids(name))
        pair = _typed(tables, key, is_coded=is_coded)
        if key not in are_codes and (reason := _why_no_feature(pair)):
            notes.append(f"{quoted(name)} is not tested: {reason}")
            continue
        if not is_coded and (doubt := _doubt_about(pair)):
            notes.append(f"{quoted(name)} {doubt}")
        pairs.append([column.alias(name) for column in pair])
        codes += [name] * is_coded
    old, new = (pl.DataFrame([pair[side] for pair in pairs]) for side in (0, 1))
    return Features(old, new, codes, notes)


def headings(table: FeatureTable) -> str:
    return some_of([quoted(column.name) for column in table.columns.values()], 12)


def _typed(tables: tuple[FeatureTable, ...], key: str, *, is_coded: bool) -> list[pl.Series]:
    both = [table.columns[key] for table in tables]
    numbers = [is_number(cells) for cells in both]
    words = [~(found | is_missing(cells)) for cells, found in zip(both, numbers, strict=True)]
    if not any(found.any() for found in words):
        return [read_numbers(table.columns[key], table) for table in tables]
    distinct = pl.concat(map(pl.Series.filter, both, numbers)).n_unique()
    # As 1, 2 and 3+ are.
    are_categories = distinct <= _MOST_CODES and all(found.any() for found in words)
    if (
        is_coded
        or are_categories
        or all(n.sum() <= w.sum() for n, w in zip(numbers, words, strict=True))
    ):
        return _categories(both)
    table, cells, odd = next(
        each for each in zip(tables, both, words, strict=True) if each[2].any()
    )
    raise table.error(
        f"{quoted(cells.filter(odd)[0])} is not a number, but other values of {quoted(cells.name)} "
        "are; correct it, or name the column with --categorical or --ignore",
        odd,
    )


def _categories(both: list[pl.Series]) -> list[pl.Series]:
    """R writes NA where pandas leaves a blank. Beside blanks, though, NA is North America."""
    are_words = any(
        cells.filter(is_missing(cells)).n_unique() > 1 and "" in cells for cells in both
    )
    filled = [cells.set(cells == "" if are_words else is_missing(cells), None) for cells in both]
    lower = [cells.str.to_lowercase() for cells in filled]
    return lower if all(cells.is_in(["true", "false"]).all() for cells in lower) else filled


def _why_no_feature(pair: list[pl.Series]) -> str:
    name, values = pair[0].name, pl.concat(pair).drop_nulls()
    if values.is_empty():
        return "it has no values"
    if values.dtype == pl.String:
        are_times = values.str.contains(_DATE).all()
    else:
        are_times = bool(_names_times(name)) and (values >= _SECONDS_IN_2001).all()
    if are_times:
        return "it holds dates, in which two periods always differ"
    are_rising = all(each.dtype.is_numeric() and (each.diff() > 0).all() for each in pair)
    return "it numbers the rows" if _names_rows(plain_name(name)) and are_rising else ""


def _doubt_about(pair: list[pl.Series]) -> str:
    if pair[0].dtype.is_numeric():
        counts_up = all(len(each) > 2 and each.diff()[1:].eq_missing(1).all() for each in pair)
        return "rises by 1 a row; if it is no feature, use --ignore" if counts_up else ""
    cells = pl.concat(pair).drop_nulls()
    if is_number(cells).sum() > len(cells) / 2:
        word = quoted(cells.filter(~is_number(cells))[0])
        return f"is tested as categories, since {word} is not a number"
    values = cells.unique().sort()
    plain = values.str.to_lowercase().str.strip_chars_end(".")
    if plain.is_duplicated().any():
        alike = values.filter(plain == plain.filter(plain.is_duplicated())[0])
        return f"has both {quoted(alike[0])} and {quoted(alike[1])}, which count as different"
    return ""
