"""Handing one message to the mail server."""

import logging
import smtplib
import ssl
import threading
from email.header import Header

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import connection

from projects.addresses import is_mail_address
from projects.errors import Conflict, Refusal
from qrelsmith.errors import quoted

# A mail server that hangs must leave some of the server's threads to those who are judging.
_senders = threading.BoundedSemaphore(3)

log = logging.getLogger(__name__)


class NotSent(Refusal):
    status = 502


def require_mail() -> None:
    if not settings.SENDS_MAIL:
        raise Conflict("This installation sends no mail: QRELSMITH_EMAIL_URL is not set.")


def require_address(text: str) -> None:
    if not is_mail_address(text):
        raise Refusal(
            f"{quoted(text)} is not one mail address in ASCII, such as name@example.org.",
            field="address",
        )


def one_line(text: str) -> str:
    """A name that someone chose, unable to start a header or a paragraph of its own."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def send(address: str, subject: str, body: str) -> None:
    """Send plain text now, and keep no copy. `NotSent` says why not, in words for the sender."""
    require_mail()
    require_address(address)
    if connection.in_atomic_block:
        raise RuntimeError("Mail is sent after the transaction, which would wait for it.")
    subject = one_line(subject)
    if "=?" in subject:
        # A reader would decode it, so it is encoded once more.
        subject = one_line(Header(subject, "utf-8").encode())
    message = EmailMessage(
        subject, body, to=[address], headers={"Auto-Submitted": "auto-generated"}
    )
    if not _senders.acquire(timeout=2):
        raise _not_sent("earlier messages still wait for the mail server")
    try:
        message.send()
    except OSError as error:
        raise _not_sent(_reason(error)) from None
    finally:
        _senders.release()


def _not_sent(reason: str) -> NotSent:
    log.warning("A message was not sent: %s", reason)
    return NotSent(f"The message was not sent: {reason}.")


def _reason(error: OSError) -> str:
    """Never the server's own words, which may quote the address or the message."""
    match error:
        case smtplib.SMTPRecipientsRefused():
            code = next(iter(error.recipients.values()))[0]
            return f"the mail server refused the address (code {code})"
        case smtplib.SMTPAuthenticationError():
            return "the mail server refused the user and password in QRELSMITH_EMAIL_URL"
        case smtplib.SMTPSenderRefused():
            return f"the mail server refused QRELSMITH_EMAIL_FROM (code {error.smtp_code})"
        case smtplib.SMTPResponseException():
            return f"the mail server refused it (code {error.smtp_code})"
        case smtplib.SMTPNotSupportedError():
            return "the mail server lacks the TLS or sign-in that QRELSMITH_EMAIL_URL asks for"
        case ssl.SSLCertVerificationError():
            return "the mail server's certificate is not trusted"
        case ssl.SSLError():
            return "the mail server does not speak TLS as QRELSMITH_EMAIL_URL says"
    if isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError):
        return "the mail server did not answer in time"
    return "the mail server could not be reached"
