"""Talking to the provider. Authlib makes and checks the state, PKCE, the nonce and the ID token."""

import logging
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import DjangoIntegration, DjangoOAuth2App
from django.conf import settings
from django.http import HttpRequest
from joserfc.errors import JoseError

from projects.addresses import is_private_channel
from projects.errors import Refusal
from projects.provider.identities import Claims, provider
from projects.web.pages import public_url

_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")
_DISCOVERY_LASTS_SECONDS = 3600
# A provider that hangs must leave some of the server's threads to those who are judging.
_callers = threading.BoundedSemaphore(3)
_states = DjangoIntegration("provider")

log = logging.getLogger(__name__)


def begin(request: HttpRequest, callback: str) -> tuple[str, str]:
    """The address to send the browser to, and the state that it will bring back."""
    with _told_plainly():
        client, back = _client(), public_url(callback)
        asked = client.create_authorization_url(back)
    client.save_authorize_data(request, redirect_uri=back, **asked)
    return asked["url"], asked["state"]


def finish(request: HttpRequest) -> Claims:
    """Whom the provider vouches for, from the request with which the browser came back."""
    if not _states.get_state_data(request.session, request.GET.get("state")):
        raise Refusal("That sign-in took too long, or was begun in another browser. Try again.")
    if request.GET.get("error") == "access_denied":
        raise Refusal(f"The sign-in was cancelled, or {provider().name} did not allow it.")
    with _told_plainly():
        checked = _client().authorize_access_token(request).get("userinfo")
    subject = checked and checked["sub"]
    if not (checked and isinstance(subject, str) and 0 < len(subject) < 256):
        raise _fault("it sent no ID token with a subject")
    if not subject.isprintable():
        raise _fault("its subject is not text")
    name = checked.get("preferred_username") or checked.get("email") or ""
    return Claims(provider().issuer, subject, re.sub(r"@.*|[^\w.+-]", "", str(name))[:150])


def _client() -> DjangoOAuth2App:
    return _discovered(provider(), int(time.time()) // _DISCOVERY_LASTS_SECONDS)


@lru_cache(maxsize=1)
def _discovered(configured: Any, period: int) -> DjangoOAuth2App:
    """Anew in each period, so that a key which the provider withdraws stops working here."""
    client = DjangoOAuth2App(
        _states,
        client_id=configured.client_id,
        client_secret=configured.client_secret,
        issuer=configured.issuer,
        server_metadata_url=f"{configured.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid profile email",
            "code_challenge_method": "S256",
            "default_timeout": settings.PROVIDER_TIMEOUT,
        },
    )
    described = client.load_server_metadata()
    for name in _ENDPOINTS:
        if not is_private_channel(described.get(name)):
            raise _fault(f"its {name} is missing, or is not HTTPS")
    methods = described.get("token_endpoint_auth_methods_supported") or []
    if "client_secret_post" in methods and "client_secret_basic" not in methods:
        client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
    return client


@contextmanager
def _told_plainly() -> Iterator[None]:
    if not _callers.acquire(timeout=2):
        raise _unreachable("earlier calls still wait for it")
    try:
        yield
    except Refusal:
        raise
    except requests.exceptions.SSLError:
        raise _fault("its certificate is not trusted") from None
    except requests.Timeout:
        raise _unreachable("it did not answer in time") from None
    except requests.ConnectionError:
        raise _unreachable("no connection") from None
    except requests.HTTPError as error:
        status = error.response.status_code if error.response is not None else 500
        trouble = _unreachable if status >= 500 or status == 429 else _fault
        raise trouble(f"it answered HTTP {status}") from None
    except (AuthlibBaseError, JoseError) as error:
        _discovered.cache_clear()  # It may have changed its keys.
        raise _fault(_reason(error)) from None
    except (requests.RequestException, ValueError, LookupError, TypeError, AttributeError):
        # Authlib takes the shape of the provider's JSON on trust.
        _discovered.cache_clear()
        raise _fault("its answer is not OpenID Connect") from None
    finally:
        _callers.release()


def _reason(error: AuthlibBaseError | JoseError) -> str:
    """Only the error's code. Its description is the provider's text, and may quote a secret."""
    code = str(error.error)
    if code == "mismatching_issuer":
        return "it calls itself by another address than QRELSMITH_OIDC_ISSUER"
    if code == "invalid_client":
        return "it refused QRELSMITH_OIDC_CLIENT_ID or QRELSMITH_OIDC_CLIENT_SECRET"
    claim = re.search(r"'(iss|sub|aud|azp|exp|iat|nbf|nonce|at_hash)'", str(error.description))
    known = code if re.fullmatch(r"[a-z]+(_[a-z]+)+", code) and len(code) < 40 else "an error"
    return f"{known} {claim[1]}" if claim else known


def _unreachable(reason: str) -> Refusal:
    log.warning("The sign-in provider is out of reach: %s", reason)
    return Refusal(f"Signing in with {provider().name} is not available now. Try again later.")


def _fault(reason: str) -> Refusal:
    log.warning("Signing in through the provider failed: %s", reason)
    return Refusal(
        f"Signing in with {provider().name} failed ({reason}). "
        "If it fails again, tell whoever runs this installation."
    )
