"""Handing one message to one channel."""

import json
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

from django.conf import settings

from monitoring.alerts.messages import Message
from monitoring.alerts.signing import signed_headers
from monitoring.models.alerts import Channel
from projects.access import Permission
from projects.mail import sending as mail
from projects.members import as_member
from projects.models import Project, User
from projects.outgoing import credentials, hosts
from projects.outgoing.calls import Call, CallFailed, Line

TIMEOUT_SECONDS = 15

Sender = Callable[[Message], None]
"""It raises `Undelivered`, and leaves the database alone, so that any thread can call it."""


class Undelivered(Exception):
    def __init__(self, why: str, *, status: int | None = None) -> None:
        super().__init__(why)
        self.status = status


def trouble_with(channel: Channel) -> str:
    """Why nothing can be sent to it now, as far as that shows without trying."""
    if channel.kind == Channel.Kind.MAIL:
        return why_no_mail(channel.project, channel.recipient)
    if credentials.unseal(channel.sealed) is None:
        return "Its address is lost, as after a move or a new secret key. Enter it again."
    return hosts.why_not(channel.origin)


def why_no_mail(project: Project, user: User | None) -> str:
    """Only to those who could read the alert here, at an address that they confirmed themselves."""
    if not settings.SENDS_MAIL:
        return "This installation sends no mail: QRELSMITH_EMAIL_URL is not set."
    member = user and as_member(project, user)
    if not (member and member.user.is_active and member.can(Permission.MONITOR)):
        return "The recipient must be a member of this project who can see its monitoring."
    return "" if member.user.email else "The recipient has confirmed no address on their account."


def sender_for(channel: Channel) -> Sender:
    if why := trouble_with(channel):
        return partial(_refuse, why)
    if channel.recipient:
        return partial(_mail, channel.recipient.email)
    url, secret = credentials.unseal(channel.sealed) or ("", "")
    return partial(_post, url, secret)


def _refuse(why: str, message: Message) -> None:
    raise Undelivered(why)


def _mail(address: str, message: Message) -> None:
    try:
        mail.send(address, message.headline, message.for_mail())
    except mail.NotSent as failure:
        raise Undelivered(str(failure)) from None


def _post(url: str, secret: str, message: Message) -> None:
    body = json.dumps(message.for_webhook() if secret else message.for_slack())
    headers = {"Content-Type": "application/json"}
    if secret:
        # The true time, since the receiver holds it against its own.
        headers |= signed_headers(secret, f"msg_{message.id.hex}", int(time.time()), body)
    try:
        with closing(Line("")) as line:
            status = line.exchange(Call("POST", url, body, headers), TIMEOUT_SECONDS).status
    except TimeoutError:
        raise Undelivered(f"There was no reply within {TIMEOUT_SECONDS:g} s.") from None
    except CallFailed as failure:
        raise Undelivered(str(failure)) from None
    if status // 100 != 2:
        # Its words are left out: an error page may quote the address.
        hint = " Redirects are not followed." * (status // 100 == 3)
        raise Undelivered(f"The host answered {status}.{hint}", status=status)
