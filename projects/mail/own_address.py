"""A person's own address. It can reset their password, so setting it takes both."""

from datetime import timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from projects import accounts
from projects.errors import Refusal
from projects.mail import sending
from projects.models import AccessLink, UnconfirmedAddress, User
from projects.web import limits
from projects.web.pages import public_url

_LIFETIME = timedelta(days=1)
_CONFIRMATIONS_A_MINUTE = 3


def propose(user: User, *, address: str, current_password: str) -> None:
    """Several accounts may share an address, so that trying one tells nothing of who has it."""
    sending.require_mail()
    sending.require_address(address)
    accounts.require_password(user, current_password)
    limits.count(f"confirmations:{user.pk}", _CONFIRMATIONS_A_MINUTE, "messages")
    secret, digest = accounts.new_secret()
    sending.send(
        address,
        "Confirm your address for qrelsmith",
        f"To use this address for the account {user.username}, open this link within a day, "
        f"and sign in to that account:\n\n{public_url(reverse('account'))}?confirm={secret}\n\n"
        "If you did not ask for this, do nothing.\n",
    )
    held = {"address": address, "digest": digest, "expires": timezone.now() + _LIFETIME}
    UnconfirmedAddress.objects.update_or_create(user=user, defaults=held)


def awaited(user: User) -> UnconfirmedAddress | None:
    return UnconfirmedAddress.objects.filter(user=user, expires__gt=timezone.now()).first()


@transaction.atomic
def confirm(user: User, secret: str) -> None:
    """Only as that account: a mistyped address gives its reader nothing."""
    proposed = awaited(user)
    if proposed is None or proposed.digest != accounts.digest_of(secret):
        raise Refusal("That link has been used, has expired, or is for another account.")
    _set(user, proposed.address)


@transaction.atomic
def remove(user: User) -> None:
    _set(user, "")


def _set(user: User, address: str) -> None:
    UnconfirmedAddress.objects.filter(user=user).delete()
    AccessLink.objects.filter(user=user, kind=AccessLink.Kind.FORGOTTEN).delete()
    user.email = address
    user.save(update_fields=["email"])
