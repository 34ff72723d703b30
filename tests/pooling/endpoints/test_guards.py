"""Allowed hosts and credentials. The forbidden host is always the test's own second server."""

import logging

import pytest
from django.core import serializers

from pooling.models.endpoints import Endpoint, Querying
from projects.models import AuditEvent, Job
from projects.outgoing.hosts import origin_of
from tests.engines import by_query

KEY = "k3y-0f-the-sh0p"
# From RFC 7617.
BASIC, TOKEN = {"username": "Aladdin", "password": "open sesame"}, "QWxhZGRpbjpvcGVuIHNlc2FtZQ=="


@pytest.mark.parametrize(
    ("address", "origin"),
    [
        ("HTTPS://Engine.Invalid:443/a?b", "https://engine.invalid"),
        ("http://engine.invalid:443", "http://engine.invalid:443"),
        ("http://[::1]:9200/", "http://[::1]:9200"),
        ("http://bücher.invalid#@other.invalid", "http://xn--bcher-kva.invalid"),
    ],
)
def test_a_host_is_its_scheme_name_and_port(address, origin):
    assert origin_of(address) == origin


def test_a_host_that_is_not_allowed_is_not_called_and_the_refusal_says_whom_to_ask(live, other):
    endpoint = live.add(url=other.url)

    for path in (f"{endpoint}try/", f"{endpoint}query/"):
        refused = live.call("POST", path)
        assert refused.status_code == 409
        assert f"{other.origin} is not an allowed host. An administrator (ada)" in refused.text
    assert live.call("POST", f"{endpoint}try/", allow_host=True).status_code == 403
    assert live.owner.post("hosts/", url=other.url).status_code == 403
    assert not other.requests


def test_an_administrator_allows_a_host_in_the_same_step_and_can_withdraw_it(live, other):
    live.call("POST", "members/", username="ada", role="researcher")

    endpoint = live.add(live.admin, url=other.url, allow_host=True)

    assert live.query(endpoint)["state"] == "done"
    listed = {host["url"]: host for host in live.admin.get("hosts/").json()["results"]}
    assert listed.keys() == {live.engine.origin, other.origin}
    address = f"hosts/{listed[other.origin]['id']}/"
    assert live.owner.send("DELETE", address).status_code == 403
    assert live.admin.send("DELETE", address).status_code == 204
    assert live.call("POST", f"{endpoint}query/").status_code == 409


def test_a_host_that_is_withdrawn_during_a_querying_gets_no_further_call(live, clock):
    host, sleep = live.allow(live.engine), clock.sleep
    clock.sleep = lambda seconds: (live.admin.send("DELETE", f"hosts/{host}/"), sleep(seconds))

    querying = live.query(live.add())

    assert live.engine.queries == ["tea"]
    assert "is not an allowed host" in querying["error"]


def test_a_redirect_is_followed_only_to_an_allowed_host_and_without_credentials(live, other):
    live.engine.answer = (307, b"", {"Location": other.url})
    settings = {"api_key": KEY, "api_key_header": "X-Key", "headers": "X-Tenant: shop"}
    assert f"{other.origin} is not an allowed host" in live.attempt(**settings)["error"]
    assert not other.requests

    live.allow(other)

    assert live.attempt(**settings)["hits"][0]["id"] == "tea-1"
    assert live.engine.requests[-1].headers["X-Key"] == KEY
    assert not {"x-key", "x-tenant"} & set(map(str.lower, other.requests[0].headers))


def test_another_host_cannot_steer_credentials_to_a_path_of_its_choice(live, other):
    live.allow(other)
    live.engine.answer = (307, b"", {"Location": other.url})
    other.answer = (307, b"", {"Location": f"{live.engine.origin}/admin"})

    assert "more than 5 times" in live.attempt(**BASIC)["error"]

    sent = [request.headers["Authorization"] for request in live.engine.requests]
    assert sent == [f"Basic {TOKEN}", None, None]


def test_a_redirect_within_the_host_keeps_the_body_and_the_credentials(live):
    moved = (301, b"", {"Location": "/moved"})
    live.engine.answer = lambda request: by_query(request) if request.path == "/moved" else moved

    assert live.attempt(**BASIC)["hits"][0]["id"] == "tea-1"
    assert live.engine.requests[1].headers["Authorization"] == f"Basic {TOKEN}"


@pytest.mark.parametrize(
    ("status", "settings", "lost"),
    [(303, {}, "body"), (302, {"url_parameters": "q={{query}}"}, "URL parameters")],
)
def test_a_redirect_that_drops_the_query_fails_it(live, status, settings, lost):
    moved, everything = (status, b"", {"Location": "/all"}), {"results": [{"id": "a"}]}
    live.engine.answer = lambda request: everything if request.path == "/all" else moved

    querying = live.query(live.add(**settings))

    assert (querying["run"], len(live.engine.requests)) == (None, 2)
    assert f"without its {lost}" in querying["error"]


def test_a_get_follows_a_303_that_keeps_its_parameters(live):
    moved = (303, b"", {"Location": "/moved?lang=en&q=tea"})
    live.engine.in_turn(moved, {"results": [{"id": "a"}]})

    assert live.attempt(url_parameters="q={{query}}")["hits"][0]["id"] == "a"


@pytest.mark.parametrize(("method", "action"), [("PATCH", ""), ("POST", "copy/"), ("POST", "try/")])
def test_credentials_stay_through_a_tweak_but_never_go_to_another_host(live, other, method, action):
    live.allow(other)
    endpoint = live.add(api_key=f"ApiKey {KEY}")

    for change in ({"url": other.url}, {"api_key_header": "X-Echoed"}):
        refused = live.call(method, endpoint + action, **change)
        assert "never go to another host" in refused.json()["api_key"][0]
    tweaked = live.call(method, endpoint + action, url=f"{live.engine.origin}/v2").json()
    if "id" in tweaked:
        live.query(f"endpoints/{tweaked['id']}/")

    last = live.engine.requests[-1]
    assert (last.path, last.headers["Authorization"]) == ("/v2", f"ApiKey {KEY}")
    assert not other.requests


def test_a_querying_that_waits_does_not_get_credentials_entered_for_another_host(live, other):
    endpoint = live.add(api_key=KEY)
    live.call("POST", f"{endpoint}query/")
    live.call("PATCH", endpoint, url=other.url, api_key="for-the-other")

    assert live.campaign.counts()["runs"] == 0
    assert not live.engine.requests


@pytest.mark.parametrize("given", [BASIC, {"api_key": f"Bearer {KEY}"}])
@pytest.mark.parametrize("status", [200, 403])
def test_credentials_are_nowhere_to_be_read_though_the_engine_quotes_them(
    live, caplog, given, status
):
    def echo(request):
        said = f"you sent {request.headers['Authorization']}"
        failure = {"error": f"{said} {given.get('password')}"}
        return status, {"results": [{"id": "a", "text": said}]} if status == 200 else failure

    caplog.set_level(logging.DEBUG)
    live.engine.answer, browser = echo, live.owner.browser()
    endpoint = live.add(**given)

    querying = live.query(endpoint)

    tried = live.call("POST", f"{endpoint}try/").text
    pages = (endpoint, f"{endpoint}edit/", f"{endpoint}copy/", f"queryings/{querying['id']}/")
    seen = [tried, str(querying), str(live.texts()), caplog.text, live.call("GET", endpoint).text]
    seen += [browser.get(f"/{live.campaign.path}{page}").text for page in pages]
    for model in (Endpoint, Querying, Job, AuditEvent):
        seen.append(serializers.serialize("json", model.objects.all()))
    assert "you sent" in tried
    assert [secret for secret in (KEY, TOKEN, *BASIC.values()) if secret in "".join(seen)] == []


def test_after_a_change_of_the_secret_key_credentials_are_asked_for_again(live, settings):
    endpoint = live.add(**BASIC)
    settings.SECRET_KEY = "another key" * 5

    refused = live.call("POST", f"{endpoint}query/")

    assert refused.json()["detail"] == f"Enter the username and password for {live.engine.origin}."


def test_credentials_can_be_taken_away(live):
    endpoint = live.add(**BASIC)

    live.campaign.change(endpoint, auth="none")

    live.query(endpoint)
    assert live.engine.requests[0].headers["Authorization"] is None
    assert Endpoint.objects.get().sealed == ""


def test_a_key_that_no_header_can_carry_is_refused_without_being_quoted(live):
    refused = live.call("POST", "endpoints/", url=live.engine.url, api_key=f"{KEY}\r\nX-More: 1")
    assert (refused.status_code, KEY in refused.text) == (400, False)
