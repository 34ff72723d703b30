"""Deploy notes, which every trend of the project shows."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from monitoring import clock
from monitoring.models.schedules import Note
from monitoring.watching import start_watching
from projects import audit
from projects.access import Member
from projects.models import Project
from projects.topic_turns import beside_judging

_REPEAT_WITHIN = timedelta(minutes=1)


def notes_of(project: Project) -> QuerySet[Note]:
    return project.notes.order_by("-at", "-pk")


@beside_judging()
def add_note(by: Member, *, text: str, at: datetime | None = None) -> Note:
    """Sent twice, it is kept once."""
    text, when = " ".join(text.split()), at or clock.now()
    same = by.project.notes.filter(text=text, at__range=(at or when - _REPEAT_WITHIN, when))
    start_watching(by.project)
    return same.first() or by.project.notes.create(text=text, at=when)


@beside_judging()
def remove_note(by: Member, public_id: UUID) -> None:
    get_object_or_404(by.project.notes, public_id=public_id).delete()
    audit.record(by.project, by.user, "deploy note removed")
