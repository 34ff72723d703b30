"""Taking out of an export what its reader must not see. A row is known by its topic and doc."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from projects.access import JUDGING_ROLES, Member, Permission
from projects.database import batches
from projects.topics import topic_ids
from workflows.finding.cover import Cover

Sections = dict[str, Any]
Row = dict[str, Any]
_SEALED = "Rows of topics that are sealed to whoever made this export may be left out."
_BLIND = (
    "Whoever made this export judges in this project, so answers that they must not see are left "
    "out. Someone who does not judge in it can export them."
)


def keep_the_seal(reader: Member, sections: Sections) -> None:
    """For one's own data. One's answers are sealed only to a researcher, as on the desk."""
    _seal(reader, sections, with_judging=reader.judges_only_dev)


def show_to_another(reader: Member, sections: Sections) -> None:
    """As on an item's page: a pair that the reader could still judge stays covered."""
    _seal(reader, sections, with_judging=True)
    if reader.roles & JUDGING_ROLES and not reader.can(Permission.OVERSEE):
        # Any finer choice would tell them work from checks.
        _drop(_tables(sections), lambda row: "doc" in row)
        sections["left_out"].append(_BLIND)
        return
    cover, topics, docs = Cover(reader), topic_ids(reader.project), defaultdict(set)
    for rows in _tables(sections):
        for row in rows:
            if "doc" in row:
                docs[row["topic"]].add(row["doc"])
    covered = {key: _covered(cover, topics[key], docs[key]) for key in docs}
    if any(covered.values()):
        _drop(_tables(sections), lambda row: "doc" in row and row["doc"] in covered[row["topic"]])
        sections["left_out"].append(_BLIND)
    cover.note_shown({(topics[key], doc) for key in docs for doc in docs[key] - covered[key]})


def _seal(reader: Member, sections: Sections, *, with_judging: bool) -> None:
    if sealed := reader.sealed_topics:
        _drop(_tables(sections, with_judging=with_judging), lambda row: row.get("topic") in sealed)
        sections["left_out"].append(_SEALED)


def _covered(cover: Cover, topic: int, docs: set[str]) -> set[str]:
    if not cover.applies:
        return set()
    at_stake = cover.member.project.items.filter(cover.at_stake(), topic=topic)
    found = (at_stake.filter(doc__in=some).values_list("doc", flat=True) for some in batches(docs))
    return set().union(*found)


def _drop(tables: Iterator[list[Row]], is_out: Callable[[Row], bool]) -> None:
    for rows in tables:
        rows[:] = [row for row in rows if not is_out(row)]


def _tables(sections: Sections, *, with_judging: bool = True) -> Iterator[list[Row]]:
    for name, part in sections.items():
        if isinstance(part, list) and name != "left_out":
            yield part
        elif isinstance(part, dict) and name == "judging" and with_judging:
            yield from _tables(part)
