"""One-time links: the first administrator, invitations and password resets."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from projects import accounts, audit, members
from projects.access import Member, may_reset_password
from projects.database import lock_project
from projects.errors import Refusal
from projects.models import AccessLink, Project, Role, User

Kind = AccessLink.Kind
LIFETIME = {
    Kind.FIRST_ADMINISTRATOR: timedelta(days=1),
    Kind.INVITATION: timedelta(days=7),
    Kind.RESET: timedelta(days=1),
}


@transaction.atomic
def first_administrator_link() -> str:
    AccessLink.objects.filter(kind=Kind.FIRST_ADMINISTRATOR).delete()
    return _issue(Kind.FIRST_ADMINISTRATOR)


@transaction.atomic
def invite_to_project(
    by: Member, *, roles: Iterable[str], note: str = "", team: str | None = None
) -> str:
    offer = {"roles": [role.value for role in Role if role in roles], "note": note}
    # Made now, so that it can be renamed or given an extension before anyone has joined.
    if named := members.team_named(by.project, team or ""):
        offer["team"] = named.name
    audit.record(by.project, by.user, "invitation made", **offer)
    return _issue(Kind.INVITATION, project=by.project, created_by=by.user, **offer)


def invite_to_installation(by: User) -> str:
    return _issue(Kind.INVITATION, created_by=by)


@transaction.atomic
def reset_link(account: User, *, by: User | None) -> str:
    """`by` is None on the command line, where whoever asks holds the data folder anyway."""
    if by is not None and not may_reset_password(by, account):
        raise PermissionDenied(
            "An owner can reset only accounts that joined by their invitation and are in no one "
            "else's project. Ask an administrator."
        )
    AccessLink.objects.filter(kind=Kind.RESET, user=account).delete()
    for project in Project.objects.filter(memberships__user=account).distinct():
        audit.record(project, by, "reset link made", username=account.username)
    return _issue(Kind.RESET, user=account, created_by=by)


@transaction.atomic
def withdraw_invitation(by: Member, invitation_id: UUID) -> None:
    invitation = get_object_or_404(by.project.invitations, pk=invitation_id)
    audit.record(by.project, by.user, "invitation withdrawn", note=invitation.note)
    invitation.delete()


def open_invitations(project: Project) -> QuerySet[AccessLink]:
    owners = members.holders_of(project, Role.OWNER)
    working = project.invitations.filter(expires__gt=timezone.now(), created_by__in=owners)
    return working.order_by("expires")


def find_link(secret: str) -> AccessLink:
    link = AccessLink.objects.filter(
        digest=accounts.digest_of(secret), expires__gt=timezone.now()
    ).first()
    if link is None or not _still_authorised(link):
        raise Http404("This link has been used, withdrawn or has expired. Ask for a new one.")
    return link


def redeem(secret: str, *, password: str, username: str = "") -> User:
    """Create the account that the link offers, or set the password that it resets."""
    find_link(secret)
    password_hash = accounts.hash_password(password)
    with transaction.atomic():
        link = _use(secret)
        if link.user is not None:
            if link.user.has_usable_password():
                # The old password may have leaked, and tokens may have been made with it.
                link.user.tokens.all().delete()
            link.user.password = password_hash
            link.user.save(update_fields=["password"])
            return link.user
        if not username:
            raise Refusal("Choose a username.", field="username")
        user = accounts.create_user(
            username,
            password_hash=password_hash,
            admin=link.kind == Kind.FIRST_ADMINISTRATOR,
            invited_by=link.created_by,
        )
        if link.project is not None:
            members.add_roles(link.project, user, link.roles, by=link.created_by, team=link.team)
        return user


@transaction.atomic
def join(secret: str, user: User) -> Project:
    """Accept an invitation with an account that exists."""
    link = _use(secret)
    if link.project is None:
        raise Refusal("This link is not an invitation to a project.")
    members.add_roles(link.project, user, link.roles, by=link.created_by, team=link.team)
    return link.project


def _issue(kind: AccessLink.Kind, **fields: Any) -> str:
    secret, digest = accounts.new_secret()
    expires = timezone.now() + LIFETIME[kind]
    AccessLink.objects.create(kind=kind, digest=digest, expires=expires, **fields)
    return reverse("link", args=[secret])


def _use(secret: str) -> AccessLink:
    link = find_link(secret)
    if link.project_id:
        lock_project(link.project_id)
        link = find_link(secret)  # It may have been withdrawn during the wait.
    link.delete()
    return link


def _still_authorised(link: AccessLink) -> bool:
    """A link is worth no more than its maker's rights today."""
    if link.kind == Kind.FIRST_ADMINISTRATOR:
        return not User.objects.filter(is_superuser=True).exists()
    if link.created_by is None:
        return True
    if link.user is not None:
        return may_reset_password(link.created_by, link.user)
    if link.project is None:
        return link.created_by.is_superuser
    return open_invitations(link.project).filter(pk=link.pk).exists()
