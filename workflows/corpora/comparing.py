"""What has changed between two versions of a document, short enough for a list."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import Any, NamedTuple

from projects.display import texts_of
from projects.models import Project, Unit

_MOST_FIELDS, _MOST_EDITS, _LONGEST = 10, 4, 300
_CONTEXT = 40
# Comparing takes time by the square of this.
_MOST_WORDS = 250
# Scripts without spaces are compared by character.
_WORD = re.compile(r"(?:[^\W\u0e00-\u0eff\u3040-\u9fff]|(?<=\d)[.,](?=\d)){1,40} ?|. ?", re.DOTALL)


class Edit(NamedTuple):
    before: str
    removed: str
    added: str
    after: str


class Difference(NamedTuple):
    field: str
    edits: list[Edit]
    has_more: bool


class Entry(NamedTuple):
    topic: str
    query: str
    warning: str
    doc: str
    changed: list[str]
    differences: list[Difference]


def entries(project: Project, rows: Sequence[Any]) -> list[Entry]:
    """For one page of a listing's rows."""
    units = Unit.objects.in_bulk({pk for row in rows for pk in row[2:4]})
    topics = {each.key: each for each in project.topics.filter(key__in={row[0] for row in rows})}
    found = []
    for key, doc, judged, current, fields in rows:
        # A kept list may be older than an undo, or than a topic's new id.
        if key in topics and judged in units and current in units:
            differences = [
                difference(name, _value(units[judged], name), _value(units[current], name))
                for name in fields[:_MOST_FIELDS]
            ]
            topic = topics[key]
            found.append(Entry(key, topic.query, topic.warning, doc, fields, differences))
    return found


def difference(field: str, old: str, new: str) -> Difference:
    """Word by word, from the first change on."""
    start = max(0, _length_in_common(old, new) - _CONTEXT)
    (ours, ours_ends), (theirs, theirs_ends) = _words(old, start), _words(new, start)
    is_whole = ours_ends and theirs_ends
    steps = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    changes = [step[1:] for step in steps if step[0] != "equal"]
    # Where the words were cut off, the last change may be no more than the cut.
    if not is_whole and len(changes) > 1 and steps[-1][0] != "equal":
        changes.pop()
    spans: list[list[int]] = []
    for a, b, c, d in changes:
        if spans and a - spans[-1][1] <= 2:
            spans[-1][1], spans[-1][3] = b, d
        else:
            spans.append([a, b, c, d])
    edits = []
    for a, b, c, d in spans[:_MOST_EDITS]:
        old_end, new_end = start + len("".join(ours[:b])), start + len("".join(theirs[:d]))
        removed, added = "".join(ours[a:b]), "".join(theirs[c:d])
        place = new_end - len(added)
        before = "…" * (place > _CONTEXT) + new[max(0, place - _CONTEXT) : place]
        after = _cut(new[new_end : new_end + _CONTEXT + 1], _CONTEXT)
        edits.append(Edit(before, _cut(removed, _LONGEST), _cut(added, _LONGEST), after))
    return Difference(field, edits, bool(edits) and old[old_end:] != new[new_end:])


def _length_in_common(old: str, new: str) -> int:
    """By blocks first, since a document can have millions of characters."""
    start = 0
    for block in (1000, 1):
        while start < len(old) and old[start : start + block] == new[start : start + block]:
            start += block
    return start


def _words(text: str, start: int) -> tuple[list[str], bool]:
    """The first from `start` on, and whether they are all."""
    words = [found[0] for found in islice(_WORD.finditer(text, start), _MOST_WORDS)]
    return words, start + sum(map(len, words)) == len(text)


def _value(unit: Unit, field: str) -> str:
    if field in ("title", "text"):
        return str(getattr(unit, field))
    return ", ".join(texts_of(unit.extra_fields.get(field)))


def _cut(text: str, most: int) -> str:
    return text[:most] + "…" * (len(text) > most)
