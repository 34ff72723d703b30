"""Reading the topics and segments that an owner has typed or pasted."""

import re
from collections.abc import Iterable

from judging.staffing.allocations import Staffing
from projects.errors import Refusal
from projects.models import Project
from projects.topics import topic_ids
from qrelsmith.errors import quoted
from qrelsmith.wording import some_of


def topics_named(project: Project, typed: Iterable[str]) -> frozenset[int]:
    """Ids as they are pasted: on lines, or between spaces or commas. An id may hold either."""
    known = dict(project.earlier_ids.values_list("key", "topic")) | topic_ids(project)
    parts = [each.strip() for each in typed]
    for separator in (r"[\r\n]+", r"\s+", r"[,;]+"):
        split = ([part] if part in known else re.split(separator, part) for part in parts)
        parts = [piece.strip() for pieces in split for piece in pieces if piece.strip()]
    if unknown := [quoted(part) for part in dict.fromkeys(parts) if part not in known]:
        raise Refusal(f"The project has no topic {some_of(unknown)}.", field="topics")
    return frozenset(known[part] for part in parts)


def segments_named(staffing: Staffing, typed: Iterable[str]) -> frozenset[str]:
    """One that no topic has yet is allowed, unless it looks like a slip."""
    known = set[str]().union(
        *staffing.segments.values(), *(s.segments for s in staffing.shares.values())
    )
    names = frozenset(filter(None, (each.strip() for each in typed)))
    alike = {_bare(name): name for name in known}
    alike = {_bare(name.partition("=")[2]): name for name in known if "=" in name} | alike
    for name in sorted(names - known):
        if meant := alike.get(_bare(name)):
            cause = f"No topic has the segment {quoted(name)}. Did you mean {quoted(meant)}?"
            raise Refusal(cause, field="segments")
    return names


def _bare(segment: str) -> str:
    return "".join(segment.casefold().split())
