"""Finding where an account has left traces that no link leads to."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from axes.models import AccessAttempt
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db.models import Max, Q, QuerySet

from projects import audit
from projects.models import AuditEvent, Project, User
from projects.models.accounts import FormerUsername
from workflows.privacy.holdings import OF_AN_ACCOUNT


class Name(NamedTuple):
    """A name, and the time outside which it meant someone else."""

    text: str
    since: datetime | None = None
    until: datetime | None = None

    def held(self, dated: str = "created") -> Q:
        bounds = {f"{dated}__gt": self.since, f"{dated}__lt": self.until}
        return Q(**{lookup: time for lookup, time in bounds.items() if time})


def names_of_account(user: User) -> list[Name]:
    others = FormerUsername.objects.exclude(user=user)
    names = []
    for text, until in [*user.former_names.values_list("name", "until"), (user.username, None)]:
        theirs = others.filter(name__iexact=text)
        earlier = theirs.filter(until__lt=until) if until else theirs
        has_passed_on = until and (
            theirs.filter(until__gt=until).exists()
            or User.objects.filter(username__iexact=text).exclude(pk=user.pk).exists()
        )
        since = earlier.aggregate(last=Max("until"))["last"]
        names.append(Name(text, since, until if has_passed_on else None))
    return names


def about(names: list[Name]) -> Q:
    """Entries on the audit trail whose detail names the account."""
    return Q(*(audit.naming(name.text) & name.held() for name in names), _connector=Q.OR)


def projects_of(user: User) -> QuerySet[Project]:
    """Also those that they have left."""
    ids = set(AuditEvent.objects.filter(about(names_of_account(user))).values_list("project"))
    for holding in OF_AN_ACCOUNT:
        if holding.project:
            ids.update(holding.rows_of(user).values_list(holding.project).distinct())
    return Project.objects.filter(pk__in=[pk for (pk,) in ids]).order_by("pk")


def failed_sign_ins(names: list[Name]) -> QuerySet[Any]:
    tried = (Q(username=name.text.casefold()) & name.held("attempt_time") for name in names)
    attempts: QuerySet[Any] = AccessAttempt.objects.filter(Q(*tried, _connector=Q.OR))
    return attempts


def sessions_of(user: User) -> Iterator[Session]:
    for session in Session.objects.iterator():
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            yield session
