"""The hosts that an administrator has allowed. Each is a scheme, a name and a port together."""

import logging
import re

import httpx
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from projects.access import require_administrator
from projects.errors import Conflict, Refusal
from projects.models import User
from projects.models.hosts import AllowedHost
from qrelsmith.wording import some_of

logger = logging.getLogger(__name__)

_USUAL_PORTS = {"http": 80, "https": 443}
_NAME = re.compile(r"[a-z0-9._-]{1,253}|[0-9a-f:.]{2,45}")


def origin_of(address: str | httpx.URL) -> str:
    """Read by the parser that makes the call, so that what is checked is what is called."""
    try:
        url = httpx.URL(address)
        # Reading `host` refuses a name that only looks like punycode.
        scheme, name, port = url.scheme, url.host and url.raw_host.decode().lower(), url.port
    except (httpx.InvalidURL, ValueError):
        raise _no_address() from None
    if scheme not in _USUAL_PORTS or not _NAME.fullmatch(name):
        raise _no_address()
    if port is not None and not 0 < port < 2**16:
        raise _no_address()
    if url.userinfo:
        raise Refusal("An address cannot hold a username or a password.", field="url")
    name = f"[{name}]" if ":" in name else name
    return f"{scheme}://{name}" + ("" if port in (None, _USUAL_PORTS[scheme]) else f":{port}")


def allowed_hosts() -> QuerySet[AllowedHost]:
    return AllowedHost.objects.select_related("allowed_by").order_by("origin")


def administrators() -> str:
    active = User.objects.filter(is_superuser=True, is_active=True).order_by("username")
    return some_of(list(active.values_list("username", flat=True)))


def why_not(origin: str) -> str:
    """Empty if it may be called. Otherwise it says whom to ask."""
    if AllowedHost.objects.filter(origin=origin).exists():
        return ""
    who = f"An administrator ({names})" if (names := administrators()) else "An administrator"
    return f"{origin} is not an allowed host. {who} can allow it."


def require_allowed(origin: str) -> None:
    if why := why_not(origin):
        raise Conflict(why, field="url", host=origin)


def allow(by: User, *, url: str) -> AllowedHost:
    require_administrator(by)
    host, is_new = AllowedHost.objects.get_or_create(
        origin=origin_of(url), defaults={"allowed_by": by}
    )
    if is_new:
        # It belongs to no project, and so to no audit trail.
        logger.warning("Account %s allowed calls to %s", by.pk, host.origin)
    return host


def withdraw(by: User, id: int) -> AllowedHost:
    """Work under way makes no further call to it."""
    require_administrator(by)
    host = get_object_or_404(AllowedHost, pk=id)
    host.delete()
    logger.warning("Account %s withdrew %s from the allowed hosts", by.pk, host.origin)
    return host


def _no_address() -> Refusal:
    # What was typed is not quoted, since it may hold a password.
    return Refusal("Give a whole address, such as https://search.example.org:9200/.", field="url")
