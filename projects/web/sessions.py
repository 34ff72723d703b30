"""Django's sessions in the database, with the lookup that every request makes built once."""

from datetime import datetime

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from projects.prepared import first, prepared


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        found = first(_live(self.session_key or "", timezone.now()))
        if found is None:
            self._session_key = None  # Or a caller could choose the key of their next session.
        return found


@prepared
def _live(key: str, now: datetime) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now)
