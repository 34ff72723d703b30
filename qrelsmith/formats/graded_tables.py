"""Grades as rows or objects: plain tables, Quepid's wide CSV, Doccano and Label Studio."""

import re
from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from qrelsmith.errors import quoted
from qrelsmith.formats.batches import spaces_as_tabs, with_guess_at
from qrelsmith.formats.column_questions import as_rows, ask_for_columns
from qrelsmith.formats.hints import Unclear
from qrelsmith.formats.label_studio import is_task, task_records
from qrelsmith.formats.records import Objects, Record, assign_roles, objects_of
from qrelsmith.formats.roles import ASSESSOR, DOC, GRADE, TOPIC, Layout, Role, plain_name
from qrelsmith.formats.shapes import stem_of
from qrelsmith.formats.sources import Content
from qrelsmith.formats.trec_columns import COLUMNS
from qrelsmith.wording import some_of

_TOPIC = replace(TOPIC, required=False)
_QUERY = Role("query", ("query", "query_text"), omissible=True)
_TEXTS = (
    Role("text", ("doc_text", "document_text", "text", "passage", "document"), omissible=True),
    Role("title", ("doc_title", "document_title", "title"), omissible=True),
)
QRELS = Layout(
    "qrels",
    roles=(_TOPIC, DOC, GRADE, _QUERY),
    shapes="TREC's four columns, JSON, or a table under the header topic, doc, grade",
    columns_without_header=lambda cells: (
        COLUMNS["qrels"] if len(cells) == 4 and cells[1] in ("Q0", "0") else None
    ),
    one_of=("topic", "query"),
)
LABELS = Layout(
    "labels",
    roles=(
        *(_TOPIC, DOC, replace(ASSESSOR, required=False), GRADE),
        Role("comment", ("comment", "comments", "note", "notes"), omissible=True),
        Role("seconds", ("seconds", "lead_time", "work_time_in_seconds"), omissible=True),
        Role("time", ("timestamp", "submitted_at", "created_at", "time", "date"), omissible=True),
        *(_QUERY, *_TEXTS),
    ),
    shapes="a table under the header topic, doc, assessor, grade, or from JSON",
    one_of=("topic", "query"),
)
_TASKS = replace(LABELS, roles=(_TOPIC, DOC, _QUERY, *_TEXTS))
_NO_ASSESSOR = "the header has no assessor; say which column that is, or whose labels these are"
_MAY_BE_WIDE = (
    "the header has no grade; say which column that is, or that none is (grade=0) "
    "if each further column holds one assessor's grades"
)
_is_like_an_id = re.compile(r"[A-Za-z_.-]{0,20}[0-9][\w.:/-]*").fullmatch
_is_quepids_rating = re.compile(r"(?:(?:[0-9]|10)\.0)?").fullmatch


def table_records(content: Content, layout: Layout, notes: list[str]) -> Iterator[Record]:
    # Quepid's wide table has no column of grades, so the header is looked for without one.
    is_said_wide = content.hints.columns.get("grade") in (0, "0", "")
    may_be_wide = content.kind != "text" or "docid" in plain_name(content.opening[:2000])
    loose = replace(layout, roles=tuple(replace(r, required=r is DOC) for r in layout.roles))
    try:
        sought = loose if may_be_wide or is_said_wide else layout
        objects = objects_of(content, sought, untabled=spaces_as_tabs)
        opening = list(islice(objects, 6))
        line, first = opening[0] if opening and isinstance(opening[0][1], dict) else (0, {})
        objects = chain(opening, objects)
        shown = [fields for _, fields in opening if isinstance(fields, dict)]
        rows, is_wide = as_rows(shown), False
        if is_task(first):
            layout = _TASKS
            rows = as_rows([task["data"] for task in shown if is_task(task)])
            records = task_records(objects, content, layout)
        elif _is_doccano(first):
            records = _doccano(objects, content, layout, notes)
        elif is_wide := is_said_wide or (not content.hints.columns and _is_quepids(rows)):
            records = _wide(objects, content, loose, notes)
        elif not content.hints.columns and _may_be_wide(first):
            layout = loose
            raise ask_for_columns(_MAY_BE_WIDE, rows, layout, content.name, line)
        elif layout is LABELS and _may_name_its_assessor_otherwise(first, content):
            raise ask_for_columns(_NO_ASSESSOR, rows, layout, content.name, line)
        else:
            records = assign_roles(objects, content, layout)
        doubtful = yield from _noting_ids_as_queries(records, content)
    except Unclear as unclear:
        header = unclear.question.get("rows", [[]])[0]
        key = "query" if _QUERY.find(header) else "topic"
        likely = ["doc"] if layout is loose and len(header) > 3 else ["doc", "grade"]
        raise with_guess_at(unclear, layout, key, *likely) from None
    if doubtful:
        raise _ask_whether_ids(doubtful, rows, loose if is_wide else layout)


def _noting_ids_as_queries(
    records: Iterator[Record], content: Content
) -> Generator[Record, None, Record | None]:
    """Returns the first record known by its query, if all such queries could be topic ids."""
    first, hints = None, content.hints
    is_settled = "topic" in hints.columns or "query" in hints.columns
    for record in records:
        if not is_settled and not record.name("topic") and (query := record.text("query").strip()):
            is_settled = not _is_like_an_id(query) or query in hints.topic_ids
            first = first or record
        yield record
    return None if is_settled else first


def _ask_whether_ids(record: Record, rows: list[list[str]], layout: Layout) -> Unclear:
    cause = (
        f"the queries all look like ids, as {quoted(record.text('query'))} does; "
        "say whether that column is the topic (its id) or the query (its words)"
    )
    unclear = with_guess_at(ask_for_columns(cause, rows, layout, record.file, record.line), layout)
    guess = unclear.question["guess"]["columns"]
    guess["topic"] = guess.pop("query", 0)
    return unclear


def _may_name_its_assessor_otherwise(first: dict[str, Any], content: Content) -> bool:
    if content.hints.assessor or content.hints.columns:
        return False
    found = LABELS.find(first)
    return "assessor" not in found and not LABELS.lacking(found) and len(found) < len(first)


def _may_be_wide(first: dict[str, Any]) -> bool:
    return len(first) > 2 and set(LABELS.find(first)) == {"query", "doc"}


def _is_quepids(rows: list[list[str]]) -> bool:
    """Its own header, the names of people, and ratings written as `2.0`."""
    judges = rows[0][2:]
    return (
        rows[0][:2] == ["query", "docid"]
        and _may_be_wide(dict.fromkeys(rows[0]))
        and (len(judges) > 1 or judges == ["Anonymous"])
        and all("@" in judge or not judge.islower() for judge in judges)
        and not {"rank", "position"}.intersection(map(plain_name, judges))
        and all(_is_quepids_rating(cell) for row in rows[1:] for cell in row[2:])
    )


def _wide(objects: Objects, content: Content, layout: Layout, notes: list[str]) -> Iterator[Record]:
    judges: dict[str, None] = {}
    for row in assign_roles(objects, content, layout):
        if all(grade in (None, "") for grade in row.others.values()):
            yield Record(row.file, row.line, {}, {})
        for judge, grade in row.others.items():
            if grade not in (None, ""):
                judges[quoted(judge)] = None
                yield Record(
                    row.file, row.line, row.values | {"assessor": judge, "grade": grade}, {}
                )
    notes.append(f"Read as a table with a column for each assessor: {some_of([*judges])}.")


def _is_doccano(first: dict[str, Any]) -> bool:
    return "id" in first and "text" in first and isinstance(first.get("label"), list)


def _doccano(
    objects: Objects, content: Content, layout: Layout, notes: list[str]
) -> Iterator[Record]:
    """Doccano names each file after the member who made it, or `all` if they shared the work."""
    member = "" if content.hints.assessor else stem_of(content.name)
    is_used = False
    for record in assign_roles(map(_with_one_comment, objects), content, layout):
        if layout is LABELS and member not in ("", "all") and "assessor" not in record.values:
            record.values["assessor"], is_used = member, True
        yield record
    if is_used:
        notes.append(f"Read as the labels of {quoted(member)}, after the name of Doccano's file.")


def _with_one_comment(each: tuple[int, Any]) -> tuple[int, Any]:
    """`Comments` is Doccano's own key. `comments` comes of importing an earlier export."""
    line, fields = each
    if isinstance(fields, dict) and isinstance(own := fields.get("Comments"), list):
        fields.pop("comments", None)
        fields["Comments"] = [comment for comment in own if isinstance(comment, str)]
    return line, fields
