"""Lines that are no table: bare queries, or queries behind a number, as in `7:tide tables`."""

import re
from collections.abc import Iterator

from qrelsmith.errors import InputError
from qrelsmith.formats.column_questions import ask_for_columns
from qrelsmith.formats.roles import Layout
from qrelsmith.formats.sources import Content, Line

_ID = r'^\s*"?([A-Za-z_-]{0,20}[0-9][\w.-]{0,40}?)"?'
# Where a digit follows, it may be a time, a ratio or a thousand.
_BEFORE_COLON = re.compile(rf"{_ID}:(?=[^\s0-9])")
_BEFORE_DELIMITER = re.compile(rf"{_ID}[,;|](?=[^\s0-9])")
_RUN_OR_QRELS = re.compile(r"^\s*\S+ +(?:Q?0 +\S+ +-?[0-9]+(?: |$)|\S+ +L[0-9] *$)")
_NUMBER = r"\s*(?P<id>(?P<prefix>[A-Za-z_-]{0,20})(?P<number>[0-9]{1,18})(?P<suffix>[\w.-]{0,40}?))"
_NUMBERED = re.compile(rf"{_NUMBER}(?P<mark>[.):,;|]| [-:|]|)\s+(?P<query>\S.*)")
_NUMBERED_BY_COLON = re.compile(rf"^{_NUMBER}(?P<mark>:)\s*(?P<query>\S.*)")
_is_time_or_ratio = re.compile(r"\s*(?:[0-9]{1,2}:[0-9]{1,2}(?![0-9])|1:[0-9])").match
_DELIMITED = re.compile(r"[,;|](?!\s|$|[0-9]{3}\b)|[^0-9][,;|][0-9]")


def as_tsv(
    content: Content, layout: Layout, opening: list[Line], lines: Iterator[Line]
) -> Iterator[Line] | None:
    """None if the lines are CSV after all."""
    texts = [text for _, text in opening]

    def mostly(pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.search(text)) for text in texts) > len(texts)

    if mostly(_RUN_OR_QRELS):
        cause = "this looks like a run or qrels, and not like topics"
        raise InputError(cause, file=content.name, line=opening[0][0])
    if mostly(_BEFORE_COLON):
        return ((line, text.replace(":", "\t", 1)) for line, text in lines)
    if mostly(_BEFORE_DELIMITER) or (len(texts) > 1 and mostly(_DELIMITED)):
        return None
    colons = [text for text in texts if _NUMBERED_BY_COLON.match(text)]
    by_colon = mostly(_NUMBERED_BY_COLON) and not all(map(_is_time_or_ratio, colons))
    patterns = (_NUMBERED_BY_COLON, _NUMBERED) if by_colon else (_NUMBERED,)
    numbered = [found for text in texts if (found := _number_in(text, patterns))]
    if not _may_be_ids(numbered, len(texts)):
        return lines
    if len(numbered) == len(texts) > 1 and _count_up(numbered):
        return ((line, "\t".join(_three_ways(text, patterns)[:2])) for line, text in lines)
    if not content.hints.columns:
        cause = "the numbers that start the lines may be ids, or part of the queries"
        advice = "put a tab after each id, or else the word query on a line above them"
        rows = [_three_ways(text, patterns) for text in texts]
        question = ask_for_columns(f"{cause}; {advice}", rows, layout, content.name, opening[0][0])
        question.question["guess"] = {"columns": {"id": 1, "query": 2}, "header": False}
        raise question
    return ((line, "\t".join(_three_ways(text, patterns))) for line, text in lines)


def _may_be_ids(numbered: list[re.Match[str]], lines: int) -> bool:
    if lines == 1:
        return any(found["prefix"] and found["mark"] for found in numbered)
    marked = {found["id"] for found in numbered if found["mark"]}
    patterns = {(found["prefix"], bool(found["suffix"])) for found in numbered}
    # One line may be a heading.
    is_uniform = len(patterns) == 1 and len({f["id"] for f in numbered}) >= max(2, lines - 1)
    return is_uniform or 2 * len(marked) > lines


def _count_up(numbered: list[re.Match[str]]) -> bool:
    """Behind letters, only from 1: `ps4:` and `ps5:` count up too."""
    prefix = numbered[0]["prefix"]
    return all(
        found["mark"]
        and (found["prefix"], int(found["number"]), found["suffix"]) == (prefix, n, "")
        for n, found in enumerate(numbered, 1 if prefix else int(numbered[0]["number"]))
    )


def _number_in(text: str, patterns: tuple[re.Pattern[str], ...]) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(text) for pattern in patterns)), None)


def _three_ways(text: str, patterns: tuple[re.Pattern[str], ...]) -> list[str]:
    """The number, the rest and the whole."""
    found = _number_in(text, patterns)
    return [found["id"], found["query"], text] if found else ["", text, text]
