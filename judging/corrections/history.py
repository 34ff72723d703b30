"""What has been reopened, corrected, undone and added, and who may read why."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from judging.corrections.records import waiting_pairs
from judging.corrections.standing import Stands, standings, uploaded_grades
from judging.models.corrections import CorrectedPair
from projects.access import Member, Permission
from projects.models import Topic, User

_WITHOUT_GRADE = {
    Stands.WAITING: "waiting for a new grade",
    Stands.EXCLUDED: "excluded from the next release",
    Stands.ABSENT: "no grade in the next release",
}


class Event(NamedTuple):
    when: datetime
    by: str
    """A username, or empty if the account is gone."""
    what: str
    reason: str
    """Show it only where `may_read_reasons` holds."""


def may_read_reasons(member: Member) -> bool:
    """A reason may name any team's run, and an event tells a judge that the pair is special."""
    return member.can(Permission.POOL)


def events_of(topic: Topic, doc: str) -> list[Event]:
    """Oldest first, with the reopenings of the whole topic that reached the document."""
    pairs = CorrectedPair.objects.filter(topic=topic.pk or 0, doc=doc)
    events = []
    for pair in pairs.select_related("correction__made_by", "correction__taken_back_by"):
        act = pair.correction
        what = act.get_kind_display() + ("" if act.doc else ", with its whole topic")
        events.append(Event(act.created, _name(act.made_by), what, act.reason))
        if pair.withdrawn and act.taken_back:
            events.append(
                Event(act.taken_back, _name(act.taken_back_by), f"Taken back: {what}", "")
            )
    return sorted(events)


def marks_since(topic: Topic, when: datetime, docs: Collection[str]) -> dict[str, str]:
    """Where a release of that date may no longer tell a document's grade, a few words on it."""
    pairs = CorrectedPair.objects.filter(topic=topic, withdrawn=False, correction__created__gt=when)
    waiting = waiting_pairs(topic.project).filter(topic=topic)
    touched = {doc for rows in (pairs, waiting) for doc in rows.values_list("doc", flat=True)}
    if not (shown := touched.intersection(docs)):
        return {}
    return {
        each.doc: _WITHOUT_GRADE.get(each.stands) or f"grade {each.grade} in the next release"
        for each in standings(topic, shown, uploaded_grades(topic))
    }


def _name(user: User | None) -> str:
    return user.username if user else ""
