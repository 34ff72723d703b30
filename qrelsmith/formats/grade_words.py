"""Grades that are not written as whole numbers: words, NTCIR's levels, or `2,0`."""

import re
from collections.abc import Sequence

import polars as pl

from qrelsmith.errors import quoted
from qrelsmith.formats.hints import Hints, Unclear
from qrelsmith.formats.pairs import Origin, first_row
from qrelsmith.wording import some_of

# With more, the column is hardly one of grades, and no form could ask about each.
_MOST_WORDS = 30
_LONGEST_WORD = 255
_WITH_DECIMAL_COMMA = r"^(-?[0-9]+),00?$"
_LEVEL = re.compile(r"L([0-9]{1,2})")
# As in "Relevant (1)", "1 - Relevant" and "1: Relevant".
_STATING_ITS_GRADE = re.compile(
    r"[^\W0-9][^0-9]*\((-?[0-9]{1,2})\)|(-?[0-9]{1,2})(?: ?[:=(]| [-\u2013]) ?[^\W0-9][^0-9]*"
)

Part = tuple[Origin, pl.DataFrame]


def with_numbers(parts: Sequence[Part], hints: Hints) -> tuple[list[pl.DataFrame], list[str]]:
    """The rows of each file with numbers for their words, and notes. One question covers all."""
    frames = [rows for _, rows in parts]
    grades = pl.concat(rows["grade"] for rows in frames).drop_nulls()
    if not hints.grades and not grades.cast(pl.Int64, strict=False).has_nulls():
        return frames, []
    values = grades.unique(maintain_order=True)
    numbers = values.str.replace(_WITH_DECIMAL_COMMA, "${1}").cast(pl.Float64, strict=False)
    is_whole = (numbers.is_finite() & (numbers == numbers.floor())).fill_null(False)
    words, known, notes = values.filter(~is_whole).to_list(), _given(values, hints), []
    if not hints.grades and len(words) == len(values) <= _MOST_WORDS:
        known = _stated(words, _LEVEL)
        if not known and (known := _stated(words, _STATING_ITS_GRADE)):
            pairs = [f"{quoted(word)} as {grade}" for word, grade in known.items()]
            notes = [f"Read each label as the grade that it states: {some_of(pairs)}."]
    if len(words) <= _MOST_WORDS and all(len(word) <= _LONGEST_WORD for word in words):
        _ask_about(parts, words, known)
    replaced = pl.col("grade").replace({word: str(grade) for word, grade in known.items()})
    plain = replaced.str.replace(_WITH_DECIMAL_COMMA, "${1}")
    return [rows.with_columns(plain) for rows in frames], notes


def _given(values: pl.Series, hints: Hints) -> dict[str, int]:
    if not hints.grades:
        return {}
    loosely = {_loose(word): grade for word, grade in hints.grades.items()}
    found = {value: hints.grades.get(value, loosely.get(_loose(value))) for value in values}
    return {value: grade for value, grade in found.items() if grade is not None}


def _loose(word: str) -> str:
    return " ".join(word.split()).casefold()


def _stated(words: list[str], pattern: re.Pattern[str]) -> dict[str, int]:
    """Only if every word has a number, and no two have the same."""
    found = {word: match for word in words if (match := pattern.fullmatch(word))}
    grades = {word: int(match[match.lastindex or 0]) for word, match in found.items()}
    return grades if len(set(grades.values())) == len(words) else {}


def _ask_about(parts: Sequence[Part], words: list[str], known: dict[str, int]) -> None:
    unknown = [word for word in words if word not in known]
    for origin, rows in parts if unknown else ():
        if row := first_row(rows, rows["grade"].is_in(unknown).fill_null(False)):
            raise Unclear(
                f"the grade {quoted(row['grade'])} is not a whole number; correct it, or say which "
                f"grade each of these stands for: {some_of([*map(quoted, unknown)], 10)}",
                about="grades",
                file=origin.name,
                line=row["line"],
                words=words,
                guess=known,
            )
