"""Label Studio's JSON export. Only annotations count: no prediction, draft or history does."""

from collections.abc import Iterator
from itertools import tee
from typing import Any

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.hints import Unclear
from qrelsmith.formats.records import Objects, Record, assign_roles
from qrelsmith.formats.roles import Layout
from qrelsmith.formats.sources import Content
from qrelsmith.formats.tool_json import objects_under
from qrelsmith.wording import some_of

_GRADING_RESULTS = ("choices", "rating", "number")
_MOST_CONTROLS = 50

Answers = dict[str, list[Any]]
"""By the name of each control that could be the grade."""


def is_task(value: object) -> bool:
    return isinstance(value, dict) and "annotations" in value and "data" in value


def task_records(tasks: Objects, content: Content, layout: Layout) -> Iterator[Record]:
    """The ids are among a task's `data`, under whatever names its owner chose."""
    whole, ahead = tee(_checked(tasks, content))
    pairs = assign_roles(((line, task["data"]) for line, task in ahead), content, layout)
    annotations = []
    for pair, (_, task) in zip(pairs, whole, strict=True):
        own = objects_under(task, "annotations", pair)
        annotations += [_annotation(pair, annotation) for annotation in own]
        if not own:
            yield Record(pair.file, pair.line, {}, {})
    controls = list(dict.fromkeys(control for _, answers in annotations for control in answers))
    control = _chosen(controls, content)
    for record, answers in annotations:
        record.values["grade"] = answers.get(control)
        yield record


def _checked(tasks: Objects, content: Content) -> Objects:
    for line, task in tasks:
        if not is_task(task):
            cause = f"a task with data and annotations was expected, but found {quoted(task)}"
            raise InputError(cause, file=content.name, line=line)
        yield line, task


def _annotation(pair: Record, annotation: dict[str, Any]) -> tuple[Record, Answers]:
    answers: Answers = {}
    comments = []
    is_skip = annotation.get("was_cancelled")
    for result in [] if is_skip else objects_under(annotation, "result", pair):
        value = result.get("value")
        # A result about a span of the text or a part of a picture is not about the document.
        if not isinstance(value, dict) or "start" in value or "x" in value:
            continue
        if (kind := result.get("type")) in _GRADING_RESULTS:
            answers.setdefault(str(result.get("from_name")), []).extend(_listed(value.get(kind)))
        elif kind == "textarea":
            comments += _listed(value.get("text"))
    who = annotation.get("completed_by")
    values = {
        "assessor": who.get("email") or who.get("id") if isinstance(who, dict) else who,
        "comment": comments,
        "seconds": annotation.get("lead_time"),
        "time": annotation.get("created_at"),
    }
    return Record(pair.file, pair.line, pair.values | values, {}), answers


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _chosen(controls: list[str], content: Content) -> str:
    stated = content.hints.control
    if not controls:
        cause = "no annotation has a choice, a rating or a number, so there is no grade"
        raise InputError(cause, file=content.name)
    if stated in controls or (len(controls) == 1 and not stated):
        return stated or controls[0]
    cause = (
        f"no result is named {quoted(stated)}" if stated else "several results could be the grade"
    )
    raise Unclear(
        f"{cause}; choose among {some_of([*map(quoted, controls)], 12)}",
        about="control",
        file=content.name,
        choices=controls[:_MOST_CONTROLS],
    )
