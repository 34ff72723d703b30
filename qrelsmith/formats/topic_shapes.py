"""The shapes that topics come in, as records."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.column_questions import as_rows, ask_for_columns
from qrelsmith.formats.headers import ROWS_SEARCHED, has_digit
from qrelsmith.formats.json_values import is_json
from qrelsmith.formats.records import Objects, Record, assign_roles, objects_of
from qrelsmith.formats.roles import Layout, Role
from qrelsmith.formats.sgml import is_markup
from qrelsmith.formats.sources import Content
from qrelsmith.formats.topic_columns import is_trait
from qrelsmith.formats.topic_lines import as_tsv
from qrelsmith.formats.topic_traits import ROW_NUMBERS, TOPIC_ID
from qrelsmith.formats.trec_topics import read_trec_topics

_QUERY_NAMES = (
    *("query queries", "query_text query_string search_query user_query", "title", "text"),
    *("question", "contents content", "search_term search_terms keyword keywords"),
)
_NAMED_LIKE_AN_ID = re.compile(r"(?i:(?:^|[\W_])(?:id|nr|no|key|code))\W*$|[a-z]I[dD]$|#$")


def _columns_without_header(cells: list[str]) -> tuple[str, ...] | None:
    if len(cells) == 1:
        return ("query",)
    # A query may be followed by its id, or by how often it was asked.
    is_query_first = " " in cells[0] or (not has_digit(cells[0]) and cells[1].isdigit())
    return ("id", "query") if len(cells) == 2 and not is_query_first else None


_LAYOUT = Layout(
    "topics",
    roles=(
        replace(TOPIC_ID, name="id", required=False),
        Role("query", _QUERY_NAMES),
        Role("description", ("description desc", "question", "information_need"), omissible=True),
        Role("narrative", ("narrative narr",), omissible=True),
        Role("guidance", ("guidance",), omissible=True),
        Role("warning", ("warning content_warning",), omissible=True),
    ),
    shapes="a table, JSON, TREC topics or a query on each line",
    columns_without_header=_columns_without_header,
    one_of=("query", "description"),
    open_ended=True,
    is_further_column=is_trait,
    topic="id",
)


def topic_records(content: Content) -> Iterator[Record]:
    objects = _objects(content)
    opening = list(islice(objects, ROWS_SEARCHED))
    if opening and not content.hints.columns and all(isinstance(v, dict) for _, v in opening):
        rows, line = as_rows([v for _, v in opening]), opening[0][0]
        _ask_about_possible_ids(rows, content.name, line)
        if content.hints.header is None and content.kind != "parquet" and not is_json(content):
            _ask_whether_header_is_a_topic(rows, content.name, line)
    return assign_roles(chain(opening, objects), content, _LAYOUT)


def _objects(content: Content) -> Objects:
    if is_markup(content):
        text = b"".join(block.data for block in content.blocks()).decode()
        return read_trec_topics(text, content.name)
    objects = objects_of(content, _LAYOUT, untabled=partial(as_tsv, content, _LAYOUT))
    return _unwrapped(objects, content.name) if is_json(content) else objects


def _unwrapped(values: Objects, name: str) -> Objects:
    """A string is a query. A lone object may be an OpenSearch query set, or queries by id."""
    opening = list(islice(values, 2))
    if len(opening) == 1 and isinstance(whole := opening[0][1], dict):
        line = opening[0][0]
        if listed := _listed_in(whole, name, line):
            opening = [(line, each) for each in listed]
        elif whole and all(map(has_digit, whole)):
            opening = [(line, {"id": key, "query": query}) for key, query in whole.items()]
    for line, value in chain(opening, values):
        yield line, {"query": value} if isinstance(value, str) else value


def _listed_in(whole: dict[str, Any], name: str, line: int) -> list[Any]:
    """The topics that an object holds, unless it is one itself."""
    keys = ("querySetQueries", "queries", "topics")
    key = next((each for each in keys if isinstance(whole.get(each), list)), None)
    if key is None:
        return []
    own = _LAYOUT.find(each for each in whole if each != key).get("query")
    if own and key != "querySetQueries":
        if "query" in own[0].lower():
            return []
        if not all(isinstance(each, dict) for each in whole[key]):
            cause = f"either {quoted(own[0])} or {quoted(key)} could hold the queries; remove one"
            raise InputError(cause, file=name, line=line)
    return list(whole[key])


def _ask_whether_header_is_a_topic(rows: list[list[str]], name: str, line: int) -> None:
    """Where ids are words, `alpha` and `text` may be an id and its query."""
    if len(rows[0]) != 2:
        return
    (first, second), ids = rows[0], [row[0] for row in rows]
    is_everyday_word = second.isalpha() and "quer" not in second.lower()
    is_known = is_trait(first) or _LAYOUT.find([first]) or first in ROW_NUMBERS
    are_ids = len(set(ids)) == len(ids) and all(
        each and " " not in each and each.islower() == first.islower() for each in ids
    )
    if is_everyday_word and are_ids and not is_known:
        cause = (
            f"{quoted(first)} and {quoted(second)} above this row may be a header, or an id and "
            "its query; say which with `header`, or start with the header id, query"
        )
        unclear = ask_for_columns(cause, rows, _LAYOUT, name, line)
        unclear.question["guess"] = {"columns": {"id": 1, "query": 2}, "header": False}
        raise unclear


def _ask_about_possible_ids(rows: list[list[str]], name: str, line: int) -> None:
    """Ids are not made up beside a column that may hold the real ones."""
    found = _LAYOUT.find(rows[0])
    if "id" in found and found["id"][0].lower() == "topic":
        place = rows[0].index(found["id"][0])
        if worded := next((row[place] for row in rows[1:] if " " in row[place]), None):
            cause = f"{quoted(worded)} under {quoted(rows[0][place])} is words, and no id"
            unclear = ask_for_columns(cause, rows, _LAYOUT, name, line)
            unclear.question["guess"]["columns"] = {"id": 0} | (
                {} if "query" in found else {"query": place + 1}
            )
            raise unclear
    if "id" in found or "query" not in found:
        return
    taken = {*chain(*found.values()), *ROW_NUMBERS}
    for place, (column, *cells) in enumerate(zip(*rows, strict=True), 1):
        is_like = _NAMED_LIKE_AN_ID.search(column) or (place == 1 and all(map(has_digit, cells)))
        are_ids = len(set(cells)) == len(cells) and " " not in "".join(cells)
        if column not in taken and is_like and are_ids:
            cause = f"{quoted(column)} may hold the topics' ids; name it id, or say that none does"
            unclear = ask_for_columns(cause, rows, _LAYOUT, name, line)
            unclear.question["guess"]["columns"]["id"] = place
            raise unclear
