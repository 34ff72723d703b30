"""Adding, changing, copying and removing endpoints, and what becomes of their credentials."""

import re
import ssl
from dataclasses import asdict, dataclass, replace
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404

from pooling.endpoints.asking import Template, require_header_name
from pooling.endpoints.reading import Reader
from pooling.endpoints.recipes import Auth, Recipe, preset_for
from pooling.models.endpoints import Endpoint, Querying
from projects import audit, jobs
from projects.access import Member
from projects.consequences import Consequences
from projects.drafts import remove_on_commit
from projects.errors import Conflict, Refusal
from projects.outgoing import hosts
from projects.outgoing.calls import trusting
from projects.outgoing.credentials import Credentials

_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----", re.A)


@dataclass(frozen=True)
class Draft:
    """An endpoint as a form describes it, checked but not saved."""

    recipe: Recipe
    credentials: Credentials | None


def visible_endpoints(member: Member) -> QuerySet[Endpoint]:
    rows = member.project.endpoints.filter(member.endpoints_in_sight)
    return rows.select_related("team", "created_by").order_by("pk")


def find_endpoint(member: Member, public_id: UUID) -> Endpoint:
    endpoint = visible_endpoints(member).filter(public_id=public_id).first()
    if endpoint is None:
        raise Http404("There is no such endpoint.")
    return endpoint


def is_own(member: Member, endpoint: Endpoint) -> bool:
    return member.project.endpoints.filter(member.endpoints_to_use, pk=endpoint.pk).exists()


def require_own(member: Member, endpoint: Endpoint) -> None:
    if not is_own(member, endpoint):
        raise PermissionDenied("Only its team or an owner can change or query it. Copy it.")


def credentials_for(recipe: Recipe, sealed: str) -> Credentials | None:
    """The stored ones, if they were entered for this very host and header."""
    if recipe.auth == Auth.NONE:
        return None
    stored, origin = Credentials.unsealed(sealed), hosts.origin_of(recipe.url)
    header = recipe.api_key_header if recipe.auth == Auth.API_KEY else "Authorization"
    if stored and (stored.origin, stored.header) == (origin, header):
        return stored
    what, field = ("API key", "api_key")
    if recipe.auth == Auth.BASIC:
        what, field = ("username and password", "password")
    why = " Stored credentials never go to another host, or in another header." * bool(stored)
    raise Refusal(f"Enter the {what} for {origin}.{why}", field=field)


def draft_of(
    by: Member,
    base: Endpoint | None,
    *,
    username: str = "",
    password: str = "",
    api_key: str = "",
    allow_host: bool = False,
    **settings: Any,
) -> Draft:
    """What is not given is as in `base`, or else in the engine's preset."""
    start = Recipe(**base.settings) if base else preset_for(settings)
    if "auth" not in settings and (username or password or api_key):
        settings["auth"] = (Auth.API_KEY if api_key else Auth.BASIC).value
    recipe = replace(start, **settings)
    recipe = replace(recipe, ca=certificates_in(recipe.ca))
    origin = Template(recipe).origin
    Reader(recipe)
    credentials: Credentials | None
    require_header_name(recipe.api_key_header, "api_key_header")
    if recipe.auth == Auth.BASIC and (username or password):
        if not (username and password) or ":" in username:
            raise Refusal("Enter a username without a colon, and its password.", field="password")
        credentials = Credentials.basic(origin, username, password)
    elif recipe.auth == Auth.API_KEY and api_key:
        credentials = Credentials(origin, recipe.api_key_header, api_key)
    else:
        may_keep = base is not None and recipe.auth == start.auth and is_own(by, base)
        credentials = credentials_for(recipe, base.sealed if base and may_keep else "")
    if allow_host and hosts.why_not(origin):
        hosts.allow(by.user, url=origin)
    return Draft(recipe, credentials)


def name_of_copy(endpoint: Endpoint) -> str:
    return f"{endpoint.name[:95]} copy"


@transaction.atomic
def add_endpoint(
    by: Member, *, like: Endpoint | None = None, name: str = "", **asked: Any
) -> Endpoint:
    """A copy has the credentials only for whoever could use them, and only on the same host."""
    draft = draft_of(by, like, **asked)
    # An owner's copy must not hand one team's credentials to the owner's own.
    team = like.team if like and is_own(by, like) else by.team
    endpoint = Endpoint(project=by.project, team=team, created_by=by.user)
    endpoint.name = name or (name_of_copy(like) if like else draft.recipe.engine)
    _store(endpoint, draft)
    audit.record(by.project, by.user, "endpoint added")
    return endpoint


@transaction.atomic
def change_endpoint(by: Member, public_id: UUID, *, name: str = "", **asked: Any) -> Endpoint:
    endpoint = find_endpoint(by, public_id)
    require_own(by, endpoint)
    endpoint.name = name or endpoint.name
    _store(endpoint, draft_of(by, endpoint, **asked))
    audit.record(by.project, by.user, "endpoint changed")
    return endpoint


def consequences_of_removing(by: Member, endpoint: Endpoint) -> Consequences:
    require_own(by, endpoint)
    if endpoint.queryings.filter(job__in=jobs.pending(by.project)).exists():
        raise Conflict("It is being queried. Wait for that, or cancel it.")
    return Consequences.of(
        [f"{endpoint.name} is removed{', with its credentials' * bool(endpoint.sealed)}."],
        ["Its runs, the record of what made each, and the documents that it brought."],
    )


@transaction.atomic
def remove_endpoint(by: Member, endpoint: Endpoint) -> None:
    consequences_of_removing(by, endpoint)
    drop_kept_answers(endpoint.queryings.all())
    endpoint.delete()
    audit.record(by.project, by.user, "endpoint removed")


def drop_kept_answers(queryings: QuerySet[Querying]) -> None:
    """Call it in a transaction."""
    keeping = queryings.exclude(answers="")
    for querying in keeping.only("answers"):
        remove_on_commit(querying.answers)
    keeping.update(answers="")


def _store(endpoint: Endpoint, draft: Draft) -> None:
    endpoint.settings = asdict(draft.recipe)
    endpoint.sealed = draft.credentials.sealed() if draft.credentials else ""
    endpoint.save()


def certificates_in(pem: str) -> str:
    """Only those: a bundle may also hold a private key, which would be shown again."""
    if not pem:
        return ""
    certificates = "\n".join(_CERTIFICATE.findall(pem))
    try:
        trusting(certificates or "none")
    except (ssl.SSLError, ValueError):
        why = "Paste the CA's certificate as PEM, from -----BEGIN CERTIFICATE----- to its end."
        raise Refusal(why, field="ca") from None
    return certificates
