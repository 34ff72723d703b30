"""A provider that is down, refuses, is set up wrongly or sends what cannot be believed."""

import json
import logging
import time
from base64 import urlsafe_b64encode
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from django.test import Client
from joserfc import jwt
from joserfc.jwk import OctKey, RSAKey

from tests.campaign import Person
from tests.projects.sign_in.conftest import CALLBACK, name_in, use_provider

DISCOVERY, TOKEN = "/.well-known/openid-configuration", "/oauth2/token"


@pytest.fixture(autouse=True)
def holder(provider):
    Person("holder").user.identities.create(issuer=provider.issuer, subject="s-1")


def leave(browser):
    return browser.post("/sign-in/", {"action": "provider"}, follow=True)


def told(provider, browser, **form):
    """The page that ends an attempt which must fail."""
    page = leave(browser)
    if page.has_header("Refresh"):
        page = browser.get(provider.answer(page, sub="s-1", **form), follow=True)
    assert name_in(browser) is None
    return page.text


def unsigned(header, claims):
    parts = (json.dumps(each).encode() for each in (header | {"alg": "none"}, claims))
    return "".join(f"{urlsafe_b64encode(part).decode().rstrip('=')}." for part in parts)


def by_a_stranger(header, claims):
    return jwt.encode(header, claims, RSAKey.generate_key(2048))


def by_a_shared_key(header, claims):
    return jwt.encode(header | {"alg": "HS256"}, claims, OctKey.generate_key(256))


def test_a_token_that_is_only_signed_anew_is_believed(provider, client):
    provider.claims = {"harmless": True}

    client.get(provider.answer(leave(client), sub="s-1"))

    assert name_in(client) == "holder"


@pytest.mark.parametrize(
    ("claims", "reason"),
    [
        ({"nonce": "another"}, "invalid_claim nonce"),
        ({"nonce": None}, "missing_claim nonce"),
        ({"aud": "another-client"}, "invalid_claim aud"),
        ({"iss": "https://other.example"}, "invalid_claim iss"),
        ({"exp": 1_700_000_000}, "expired_token"),
        ({"exp": None}, "missing_claim exp"),
        ({"sub": "s-1\0"}, "its subject is not text"),
        ({"sub": "s" * 256}, "no ID token with a subject"),
    ],
)
def test_a_wrong_claim_is_refused_by_name(provider, client, claims, reason):
    provider.claims = claims

    assert reason in told(provider, client)


@pytest.mark.parametrize(
    ("signer", "reason"),
    [
        (by_a_stranger, "bad_signature"),
        (unsigned, "unsupported_algorithm"),
        (by_a_shared_key, "unsupported_algorithm"),
    ],
)
def test_a_wrong_signature_is_refused(provider, client, signer, reason):
    provider.signer = signer

    assert reason in told(provider, client)


def test_the_way_back_works_once_in_the_browser_that_left(provider, client):
    back, other = provider.answer(leave(client), sub="s-1"), Client()
    leave(other)
    tries = [(other, back), (client, back.replace("state=", "state=x")), (client, CALLBACK)]

    for browser, address in tries:
        assert "begun in another browser" in browser.get(address, follow=True).text
        assert name_in(browser) is None
    client.get(back)
    assert name_in(client) == "holder"
    assert "begun in another browser" in client.get(back, follow=True).text


def test_a_refusal_at_the_provider_is_told(provider, client):
    state = parse_qs(urlsplit(leave(client)["Refresh"][7:]).query)["state"][0]

    def page(**query):
        return client.get(CALLBACK, {"state": state, **query}, follow=True).text

    assert "cancelled" in page(error="access_denied")
    assert "(invalid_scope)" in page(error="invalid_scope")
    assert "Ring" not in page(error="Ring 555", error_description="Ring 555")
    assert "failed" in page()


@pytest.mark.parametrize(
    ("path", "reply", "words"),
    [
        (DISCOVERY, ("", 404), "HTTP 404"),
        (DISCOVERY, ("", 503), "not available now"),
        (DISCOVERY, "<html>", "not OpenID Connect"),
        (DISCOVERY, [], "not OpenID Connect"),
        (DISCOVERY, {"issuer": "https://other.example"}, "QRELSMITH_OIDC_ISSUER"),
        (TOKEN, ("", 500), "not available now"),
        (TOKEN, {"access_token": "a", "token_type": "Bearer"}, "no ID token"),
        (TOKEN, {"access_token": "a", "id_token": 7}, "failed"),
        ("/jwks", {"keys": []}, "failed"),
    ],
)
def test_an_odd_answer_is_told_and_not_remembered(provider, client, path, reply, words):
    provider.replies = {path: reply}
    assert words in told(provider, client)

    provider.behave()
    client.get(provider.answer(leave(client), sub="s-1"))
    assert name_in(client) == "holder"


def test_the_browser_is_sent_only_to_a_web_address(provider, client):
    provider.described = {"authorization_endpoint": "javascript:alert(1)"}

    assert "authorization_endpoint is missing, or is not HTTPS" in told(provider, client)


def test_a_provider_that_is_down_or_silent_is_given_up(
    provider, settings, client, dead_port, silent_port, caplog
):
    settings.PROVIDER_TIMEOUT = 0.1
    for port, logged in [(dead_port, "no connection"), (silent_port, "did not answer in time")]:
        use_provider(settings, f"http://127.0.0.1:{port}", "client", "secret")
        assert "not available now" in told(provider, client)
        assert logged in caplog.text


def test_a_provider_that_takes_the_secret_only_in_the_body_works(provider, settings, client):
    method = "client_secret_post"
    provider.described = {"token_endpoint_auth_methods_supported": [method]}
    registered = provider.register(CALLBACK, token_endpoint_auth_method=method)
    use_provider(settings, provider.issuer, *registered)

    client.get(provider.answer(leave(client), sub="s-1"))

    assert name_in(client) == "holder"


def test_keys_are_fetched_anew_after_an_hour(provider, client, monkeypatch):
    client.get(provider.answer(leave(client), sub="s-1"))
    provider.replies = {"/jwks": {"keys": [RSAKey.generate_key(2048).as_dict(kid="new")]}}
    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)

    assert "invalid_key_id" in told(provider, Client())


def test_a_wrong_secret_is_named_and_no_secret_is_logged(provider, settings, client, caplog):
    caplog.set_level(logging.INFO)
    settings.PROVIDER = replace(settings.PROVIDER, client_secret="zq-client-secret")
    back = provider.answer(leave(client), sub="s-1")
    code = parse_qs(urlsplit(back).query)["code"][0]
    pages = client.get(back, follow=True).text
    provider.replies = {TOKEN: ({"error": code, "error_description": "zq-client-secret"}, 400)}
    pages += told(provider, client)

    ours = [each for each in caplog.records if not each.name.startswith(("werkzeug", "httpx"))]
    logged = " ".join(each.getMessage() for each in ours)
    for text in (pages, logged):
        assert "QRELSMITH_OIDC_CLIENT_SECRET" in text
        assert "zq-client-secret" not in text
        assert code not in text
    assert "zq-client-secret" not in repr(settings.PROVIDER)
