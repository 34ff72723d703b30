"""Grades as rows or objects: plain tables, Quepid's wide CSV, Doccano and Label Studio."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from qrelsmith.errors import quoted
from qrelsmith.formats.batches import spaces_as_tabs, with_guess_at
from qrelsmith.formats.column_questions import as_rows, ask_for_columns
from qrelsmith.formats.hints import Unclear
from qrelsmith.formats.label_studio import is_task, task_records
from qrelsmith.formats.pairs import RANK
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


def table_records(content: Content, layout: Layout, notes: list[str]) -> Iterator[Record]:
    # Quepid's wide table has no column of grades, so the header is looked for without one.
    may_be_wide = content.kind != "text" or "docid" in plain_name(content.opening[:2000])
    loose = replace(layout, roles=tuple(replace(r, required=r is DOC) for r in layout.roles))
    try:
        objects = objects_of(content, loose if may_be_wide else layout, untabled=spaces_as_tabs)
        opening = list(islice(objects, 6))
        line, first = opening[0] if opening and isinstance(opening[0][1], dict) else (0, {})
        objects = chain(opening, objects)
        if is_task(first):
            layout = _TASKS
            yield from task_records(objects, content, layout)
        elif _is_doccano(first):
            yield from _doccano(objects, content, layout, notes)
        elif _is_wide(first, content):
            yield from _wide(objects, content, notes)
        else:
            if layout is LABELS and _may_name_its_assessor_otherwise(first, content):
                rows = as_rows([fields for _, fields in opening if isinstance(fields, dict)])
                raise ask_for_columns(_NO_ASSESSOR, rows, layout, content.name, line)
            yield from assign_roles(objects, content, layout)
    except Unclear as unclear:
        header = unclear.question.get("rows", [[]])[0]
        key = "query" if _QUERY.find(header) else "topic"
        raise with_guess_at(unclear, layout, key, "doc", "grade") from None


def _may_name_its_assessor_otherwise(first: dict[str, Any], content: Content) -> bool:
    if content.hints.assessor or content.hints.columns:
        return False
    found = LABELS.find(first)
    return "assessor" not in found and not LABELS.lacking(found) and len(found) < len(first)


def _is_wide(first: dict[str, Any], content: Content) -> bool:
    return (
        not content.hints.columns
        and len(first) > 2
        and set(LABELS.find(first)) == {"query", "doc"}
        and {"query", "docid"} <= set(map(plain_name, first))
        and not (RANK.find(first) or "position" in map(plain_name, first))
    )


def _wide(objects: Objects, content: Content, notes: list[str]) -> Iterator[Record]:
    judges: dict[str, None] = {}
    for row in assign_roles(objects, content, replace(_TASKS, roles=(DOC, _QUERY), one_of=())):
        for judge, grade in row.others.items():
            if grade not in (None, ""):
                judges[quoted(judge)] = None
                yield Record(
                    row.file, row.line, row.values | {"assessor": judge, "grade": grade}, {}
                )
    notes.append(f"Read as Quepid's CSV, with a column for each assessor: {some_of([*judges])}.")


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
