"""One-time links by mail. A secret goes from memory to the mail server, and into no row."""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from django.core.exceptions import PermissionDenied
from django.db import connection
from django.urls import get_script_prefix, reverse, set_script_prefix

from projects import accounts, audit, links
from projects.mail import sending
from projects.models import AccessLink, User
from projects.web import limits
from projects.web.pages import public_url

_LINKS_A_MINUTE = 30
background = ThreadPoolExecutor(1, "forgotten passwords")

log = logging.getLogger(__name__)


def pass_on(secret: str, *, address: str, by: User) -> None:
    """Send an invitation or a reset link for its maker. The address is not kept."""
    sending.require_mail()
    link = links.find_link(secret)
    if link.created_by != by:
        raise PermissionDenied("Only whoever made a link can have it sent.")
    sending.require_address(address)
    limits.count(f"mailed links:{by.pk}", _LINKS_A_MINUTE, "messages")
    subject, offer = _wording(link, by)
    sending.send(
        address,
        subject,
        f"{offer}\n\n{public_url(reverse('link', args=[secret]))}\n\n"
        f"The link works once, until {link.expires:%Y-%m-%d %H:%M} UTC.\n",
    )
    if link.user:
        accounts.record_everywhere(link.user, by, "reset link mailed")
    elif link.project:
        audit.record(link.project, by, "invitation mailed", roles=link.roles)


def help_forgetful(address: str) -> None:
    """After the answer, so that neither its words nor its time tell whether anyone has it."""
    sending.require_mail()
    sending.require_address(address)
    background.submit(_send_reset_links, address, get_script_prefix())


def _wording(link: AccessLink, by: User) -> tuple[str, str]:
    if link.user:
        offer = f"{by.username} has made a link that sets a password for {link.user.username}:"
        return "Set your qrelsmith password", offer
    if link.project is None:
        return "An invitation to qrelsmith", f"{by.username} invites you to create an account:"
    name, roles = sending.one_line(link.project.name), " and ".join(link.roles)
    offer = f"{by.username} invites you to the project “{name}” on qrelsmith, as {roles}:"
    return f"An invitation to {name}", offer


def _send_reset_links(address: str, prefix: str) -> None:
    set_script_prefix(prefix)
    try:
        for user in User.objects.filter(email__iexact=address, is_active=True):
            if path := links.forgotten_password_link(user):
                # `send` has told the log, and only the operator can do something about it.
                with suppress(sending.NotSent):
                    sending.send(user.email, "Reset your qrelsmith password", _reset(user, path))
    except Exception:
        log.exception("A request for a reset link failed")
    finally:
        connection.close()


def _reset(user: User, path: str) -> str:
    return (
        f"To set a new password for {user.username}, open this link within an hour:\n\n"
        f"{public_url(path)}\n\nIf you did not ask for this, do nothing. Your password stays.\n"
    )
