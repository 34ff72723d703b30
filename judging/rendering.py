"""What is read before a grade is given, as templates/judging/_reading.html draws it."""

import re
from collections.abc import Iterable
from typing import Any

from judging.highlighting import MOST_MARKS, Highlighter
from pooling.models import Item
from projects.display import display_of
from projects.drawing import document_of
from projects.models.collection import Display
from qrelsmith.chunks import Span


def reading_of(
    item: Item,
    *,
    terms: Iterable[str] = (),
    display: Display | None = None,
    new_guidance: Iterable[str] = (),
) -> dict[str, Any]:
    """`terms` are the assessor's own. With several items, pass `display_of(project)` to each."""
    topic, unit = item.topic, item.unit
    reading: dict[str, Any] = {
        "topic": topic,
        "guidance": _in_parts(topic.guidance, new_guidance),
        "doc": item.doc,
        "body": None,
    }
    if unit is None:
        return reading | {"title": "", "fields": [], "chunk": None}
    chunk = Span(item.start, item.end) if unit.text[item.start : item.end] else None
    highlighter = Highlighter(topic.query, terms)
    reading |= document_of(unit, display or display_of(item.project_id), highlighter, chunk)
    if highlighter.marks >= MOST_MARKS:
        reading["reading_notes"].append(f"Only the first {MOST_MARKS:,} matches are highlighted.")
    place = {"number": item.chunk_number, "count": item.chunk_count}
    return reading | {"marks": highlighter.marks, "chunk": place if chunk else None}


def _in_parts(guidance: str, new: Iterable[str]) -> list[tuple[str, bool]]:
    """Each with whether it is new."""
    if not (choice := "|".join(map(re.escape, sorted(new, key=len, reverse=True)))):
        return [(guidance, False)] if guidance else []
    parts = re.split(f"^({choice})$", guidance, flags=re.MULTILINE)
    return [(part.strip(), place % 2 == 1) for place, part in enumerate(parts) if part.strip()]
