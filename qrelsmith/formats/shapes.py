"""Which shape a file of runs, qrels or labels has, from its first lines."""

import re
from collections.abc import Mapping
from itertools import islice
from pathlib import PurePosixPath
from typing import Literal

from qrelsmith.formats.roles import DOC, TOPIC
from qrelsmith.formats.sources import Content

Shape = Literal["columns", "nested", "tool", "records"]
"""White space between columns; `{topic: {doc: number}}`; a search tool's JSON; all the rest."""

UNUSED_COLUMN = r"(?:Q0|[0-9]{1,2}(?:\.[0-9]+)?)"

_LINES_SEARCHED = 20
_CONTENT = re.compile(r"^[ \t]*+([^#\n].*)", re.MULTILINE)
_NUMBER = r"L?[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?"
_is_trec = re.compile(rf"\S++\s++{UNUSED_COLUMN}\s++\S++\s++{_NUMBER}(?:\s|$)").match
_is_number = re.compile(_NUMBER).fullmatch
_DELIMITER = re.compile(r"[\t,;|]")
_JSON = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+[{\]])')
_JSON_LINES = re.compile(r"\}[ \t]*+\n\s*+\{")
_NESTED = re.compile(r'\s*+\{\s*+(?:\}|"(?:[^"\\]|\\.)*+"\s*+:\s*+\{)')
_TOOL = re.compile(r'"(?:query_doc_pairs|judgmentRatings|requests)"\s*+:\s*+\[')
_EXTENSIONS = re.compile(
    r"(\.(gz|csv|tsv|txt|jsonl?|parquet|pq|xlsx|run|res|trec)){1,3}$", re.IGNORECASE
)


def shape_of(content: Content, number_at: Mapping[int, int]) -> Shape:
    """`number_at` has each count of columns that needs no header, and where a number then is."""
    if content.kind != "text":
        return "records"
    lines = _first_lines(content, 2)
    is_told = bool(content.hints.columns or content.hints.header)
    if all(map(_is_trec, lines)):
        return "records" if is_told else "columns"
    if _JSON.match(opening := content.opening):
        if opening.lstrip().startswith("[") or _JSON_LINES.search(opening):
            return "records"
        return (
            "tool" if _TOOL.search(opening) else "nested" if _NESTED.match(opening) else "records"
        )
    if is_told or any(map(_is_header, _first_lines(content, _LINES_SEARCHED))):
        return "records"
    fields = lines[0].split()
    if len(fields) > 1 and all(field[-1] in ",;|" for field in fields[:-1]):
        return "records"
    fits = len(fields) in number_at and _is_number(fields[number_at[len(fields)]])
    is_columns = fits or _is_trec(lines[0]) or not _DELIMITER.search(lines[0])
    return "columns" if is_columns else "records"


def width_of(content: Content) -> int:
    """Of the first line, if white space is between its columns."""
    return len("".join(_first_lines(content, 1)).split())


def stem_of(name: str) -> str:
    """A file's name without its folders and extensions, or "" if it has no name."""
    return "" if name == "the file" else _EXTENSIONS.sub("", PurePosixPath(name).name).strip()


def _first_lines(content: Content, count: int) -> list[str]:
    lines = (found[1].strip() for found in _CONTENT.finditer(content.opening))
    return list(islice(filter(None, lines), count))


def _is_header(line: str) -> bool:
    cells = [cell.strip(' "') for cell in _DELIMITER.split(line[:2000])]
    return bool(DOC.find(cells) and (TOPIC.find(cells) or "query" in map(str.lower, cells)))
