"""Which account belongs to whom the provider vouches for. Names and addresses play no part."""

from typing import Any, NamedTuple

from django.conf import settings
from django.db import transaction

from projects import accounts, links
from projects.errors import Conflict, Refusal
from projects.models import Identity, User


class Claims(NamedTuple):
    issuer: str
    subject: str
    suggested_name: str


def provider() -> Any:
    if settings.PROVIDER is None:
        raise Conflict("No sign-in provider is set up here.")
    return settings.PROVIDER


def account_of(claims: Claims) -> User | None:
    found = Identity.objects.filter(issuer=claims.issuer, subject=claims.subject).first()
    if found and not found.user.is_active:
        raise Refusal("Your account here is deactivated. Ask an administrator.")
    return found.user if found else None


def require_welcome(invitation: str) -> None:
    """Whether someone who has no account may have one."""
    if not (invitation or provider().admits_anyone):
        raise Refusal(
            f"No account here is connected to your {provider().name} sign-in. If you have an "
            "account, sign in with its password and connect it on your account's page. "
            "Otherwise ask a project's owner for an invitation."
        )


@transaction.atomic
def create_account(claims: Claims, *, username: str, invitation: str = "") -> User:
    """`invitation` is the secret of a link, if they came by one."""
    require_welcome(invitation)
    user = links.accept(invitation, username) if invitation else accounts.create_user(username)
    connect(user, claims)
    return user


@transaction.atomic
def connect(user: User, claims: Claims) -> None:
    if account_of(claims) not in (None, user):
        raise Conflict(f"That {provider().name} sign-in is connected to another account here.")
    if user.identities.filter(issuer=claims.issuer).exists():
        raise Conflict(f"Your account is already connected to {provider().name}.")
    user.identities.create(issuer=claims.issuer, subject=claims.subject)
    accounts.record_everywhere(user, user, "provider connected")


def disconnect(user: User, *, current_password: str) -> None:
    if not user.has_usable_password():
        raise Conflict("You have no password, so you could not sign in any more.")
    accounts.require_password(user, current_password)
    with transaction.atomic():
        if user.identities.all().delete()[0]:
            accounts.record_everywhere(user, user, "provider disconnected")
