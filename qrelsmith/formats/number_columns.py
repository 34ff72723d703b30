"""Columns of numbers, with decimal points or commas, and any marks between thousands."""

import polars as pl

from qrelsmith.errors import quoted
from qrelsmith.formats.feature_tables import FeatureTable

_MISSING = ["", "-", "?", "\\n", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"]
_GROUPING = {".": "[,'\u2019 ]", ",": "[.'\u2019 ]"}
_PATTERNS = {
    mark: rf"(?i)^[-+\u2212]?((([0-9]+|[1-9][0-9]{{0,2}}({group}[0-9]{{3}})+)([{mark}][0-9]*)?"
    rf"|[{mark}][0-9]+)(e[-+]?[0-9]+)?\s?%?|inf|infinity)$"
    for mark, group in _GROUPING.items()
}


def is_missing(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().is_in(_MISSING)


def is_number(cells: pl.Series) -> pl.Series:
    return cells.str.contains(_PATTERNS["."]) | cells.str.contains(_PATTERNS[","])


def read_numbers(cells: pl.Series, table: FeatureTable) -> pl.Series:
    """Each cell must be a number, or missing. One 0,5 in the file settles what 1,234 is."""
    marks = _fitting_marks(cells)
    if not marks:
        odd = ~(is_missing(cells) | cells.str.contains(_PATTERNS["."]))
        cause = f"{quoted(cells.filter(odd)[0])} has a decimal comma, unlike other numbers"
        raise table.error(f"{cause} in {quoted(cells.name)}; write them all one way", odd)
    first, *others = (_read(cells, mark) for mark in marks)
    if not others or not (differ := first.ne_missing(others[0])).any():
        return first
    told = {each[0] for each in map(_fitting_marks, table.columns.values()) if len(each) == 1}
    if len(told) == 1:
        return _read(cells, told.pop())
    # Semicolons suggest decimal commas, and so does 1.234 beside 850, unless commas part the cells.
    has_semicolons = table.delimiter == ";" and len(table.columns) > 1
    has_hundreds = table.delimiter != "," and cells.str.contains("^[0-9]{3}$").any()
    if not (has_semicolons or has_hundreds or cells.str.contains(",").any()):
        return first
    cause = f"the mark in {quoted(cells.filter(differ)[0])} could be for decimals or for thousands"
    raise table.error(
        f"{cause}; save {quoted(cells.name)} with commas between columns, a "
        "decimal point, and no marks between thousands",
        differ,
    )


def _fitting_marks(cells: pl.Series) -> list[str]:
    filled = cells.filter(~is_missing(cells))
    return [mark for mark, pattern in _PATTERNS.items() if filled.str.contains(pattern).all()]


def _read(cells: pl.Series, mark: str) -> pl.Series:
    digits = cells.str.replace_all(_GROUPING[mark], "").str.replace_many(
        [",", "\u2212"], [".", "-"]
    )
    # Moving the point in the text gives 7.1% the very number that 0.071 is.
    plain = digits.str.replace(r"(?i)^([^e]*?)\s?%$", "${1}e-2")
    return plain.cast(pl.Float64, strict=False).fill_nan(None)
