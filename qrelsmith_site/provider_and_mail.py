"""Reading the variables that switch on a sign-in provider and mail. No message repeats a value."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import formataddr, parseaddr
from typing import Any
from urllib.parse import urlsplit

import environ

from projects.addresses import is_loopback, is_mail_address, is_private_channel
from qrelsmith.errors import InputError

_OF_THE_PROVIDER = [
    f"QRELSMITH_OIDC_{name}" for name in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET", "NAME", "ADMIT")
]
_OF_MAIL = ["QRELSMITH_EMAIL_URL", "QRELSMITH_EMAIL_FROM"]
VARIABLES = [*_OF_THE_PROVIDER, *_OF_MAIL]
# Not smtps, which means STARTTLS to django-environ and TLS from the start to everyone else.
_MAIL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str
    admits_anyone: bool


def read_provider(environment: Mapping[str, str]) -> Provider | None:
    if not (values := _together(environment, _OF_THE_PROVIDER, required=3)):
        return None
    issuer, client_id, client_secret, name, admit = values
    if not is_private_channel(issuer) or any(part in issuer for part in ("?", "/.well-known/")):
        raise InputError(
            "QRELSMITH_OIDC_ISSUER must look like https://login.example.org/realms/staff, "
            "without /.well-known/openid-configuration"
        )
    if admit not in ("", "invited", "anyone"):
        raise InputError("QRELSMITH_OIDC_ADMIT must be invited or anyone")
    return Provider(issuer, client_id, client_secret, name or "single sign-on", admit == "anyone")


def read_mail(environment: Mapping[str, str]) -> dict[str, Any]:
    """Django's settings for mail, or none."""
    if not (values := _together(environment, _OF_MAIL, required=2)):
        return {}
    return _mail_server(values[0]) | {"DEFAULT_FROM_EMAIL": _sender(values[1])}


def _together(environment: Mapping[str, str], names: list[str], *, required: int) -> list[str]:
    """Their values, if any is set. The first few are then needed, and so is the public address."""
    held = {name: environment.get(name, "").strip() for name in (*names, "QRELSMITH_URL")}
    if not (given := [name for name in names if held[name]]):
        return []
    if missing := [name for name in (*names[:required], "QRELSMITH_URL") if not held[name]]:
        raise InputError(f"{given[0]} also needs {' and '.join(missing)}")
    return [held[name] for name in names]


def _mail_server(url: str) -> dict[str, Any]:
    fault = InputError(
        "QRELSMITH_EMAIL_URL must look like smtp+tls://user:password@host:587 (STARTTLS), "
        "smtp+ssl://user:password@host:465 or smtp://host:25, with / ? # in a password "
        "written as %2F %3F %23"
    )
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
        host.encode("idna")
    except ValueError:
        raise fault from None
    has_more = parts.path.strip("/") or parts.query or parts.fragment
    has_half_a_login = bool(parts.username) != bool(parts.password)
    if parts.scheme not in _MAIL_PORTS or not host or port == 0 or has_more or has_half_a_login:
        raise fault
    if parts.scheme == "smtp" and parts.password and not is_loopback(host):
        raise InputError("QRELSMITH_EMAIL_URL would send its password in clear: use smtp+tls://")
    server: dict[str, Any] = environ.Env.email_url_config(url)
    if not f"{server['EMAIL_HOST_USER']}{server['EMAIL_HOST_PASSWORD']}".isascii():
        raise InputError("QRELSMITH_EMAIL_URL needs a user and a password in ASCII")
    return server | {"EMAIL_PORT": port or _MAIL_PORTS[parts.scheme]}


def _sender(text: str) -> str:
    name, address = parseaddr(text)
    if not (text.isprintable() and is_mail_address(address)):
        raise InputError(
            "QRELSMITH_EMAIL_FROM must look like qrels@example.org or Qrels <qrels@example.org>"
        )
    return formataddr((name, address))
