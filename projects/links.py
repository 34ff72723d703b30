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
    Kind.FORGOTTEN: timedelta(hours=1),
}
_BETWEEN_FORGOTTEN_LINKS = timedelta(minutes=10)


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
            "An owner can reset only accounts that joined by their invitation, are in no one "
            "else's project, and do not rely on a sign-in provider. Ask an administrator."
        )
    AccessLink.objects.filter(kind=Kind.RESET, user=account).delete()
    accounts.record_everywhere(account, by, "reset link made")
    return _issue(Kind.RESET, user=account, created_by=by)


@transaction.atomic
def forgotten_password_link(account: User) -> str | None:
    """Anyone can ask, so it leaves other links alone, and gives no first password."""
    earlier = AccessLink.objects.filter(kind=Kind.FORGOTTEN, user=account)
    recent = timezone.now() + LIFETIME[Kind.FORGOTTEN] - _BETWEEN_FORGOTTEN_LINKS
    if not account.has_usable_password() or earlier.filter(expires__gt=recent).exists():
        return None
    earlier.delete()
    return _issue(Kind.FORGOTTEN, user=account)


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
        link = find_link(secret)
        if link.user is None:
            return accept(secret, username, password_hash)
        _reset(link.user, password_hash, by_own_mail=link.kind == Kind.FORGOTTEN)
        return link.user


@transaction.atomic
def accept(secret: str, username: str, password_hash: str | None = None) -> User:
    """Create the account that the link offers."""
    link = _use(secret)
    if link.user is not None:
        raise Refusal("This link sets a password, and is not an invitation.")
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


def landing(link: AccessLink) -> str:
    """The page to see after using the link."""
    if link.project:
        return reverse("overview", args=[link.project.slug])
    return reverse("new-project" if link.kind == Kind.FIRST_ADMINISTRATOR else "home")


@transaction.atomic
def join(secret: str, user: User) -> Project:
    """Accept an invitation with an account that exists."""
    link = _use(secret)
    if link.project is None:
        raise Refusal("This link is not an invitation to a project.")
    members.add_roles(link.project, user, link.roles, by=link.created_by, team=link.team)
    return link.project


def _reset(user: User, password_hash: str, *, by_own_mail: bool) -> None:
    """The old password may have leaked, so the ways in that could be made with it go too."""
    if user.has_usable_password():
        user.tokens.all().delete()
        if user.identities.all().delete()[0]:
            accounts.record_everywhere(user, user, "provider disconnected")
    if by_own_mail:
        accounts.record_everywhere(user, user, "password reset by mail")
    else:
        user.email = ""
    user.password = password_hash
    user.save(update_fields=["password", "email"])
    accounts.withdraw_links(user)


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
    if any(each and not each.is_active for each in (link.user, link.created_by)):
        return False
    if link.created_by is None:
        return True
    if link.user is not None:
        return may_reset_password(link.created_by, link.user)
    if link.project is None:
        return link.created_by.is_superuser
    return open_invitations(link.project).filter(pk=link.pk).exists()
