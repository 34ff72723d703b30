"""Time-outs, retries, the pace and limits, against servers that misbehave."""

import gzip
import time
from email.utils import formatdate

import pytest

from tests.engines import private_ca, results, running_engine

GOOD = results("a")


def times_of_requests(engine, clock):
    times, answer = [], engine.answer
    engine.answer = lambda request: times.append(clock.now) or answer(request)
    return times


def test_a_passing_fault_is_tried_again_after_ever_longer_waits_and_then_at_the_pace(live, clock):
    live.engine.in_turn((503, b"busy"), None, GOOD)
    times = times_of_requests(live.engine, clock)

    querying = live.query(live.add(requests_per_second=4))

    assert querying["state"] == "done"
    assert live.engine.queries == ["tea", "tea", "tea", "rum"]
    assert times == pytest.approx([0, 0.5, 1.5, 1.75])


def test_retry_after_is_obeyed_in_seconds_and_as_a_date(live, clock):
    clock.time = lambda: 1_000_000_000
    dated = {"Retry-After": formatdate(1_000_000_020, usegmt=True)}
    live.engine.in_turn((429, {}, {"Retry-After": "7"}), (503, {}, dated), GOOD)
    times = times_of_requests(live.engine, clock)

    live.query(live.add())

    assert times[:3] == pytest.approx([0, 7, 27])


@pytest.mark.parametrize(
    ("reply", "requests", "words"),
    [
        ((500, {"error": "boom"}), 4, "HTTP 500: “boom”. It was tried 2 times."),
        ((400, {}), 2, "HTTP 400."),
        ((401, {}), 1, "Check the credentials."),
        ((429, {}, {"Retry-After": "3600"}), 1, "a wait of more than 60 s."),
    ],
)
def test_retries_are_bounded_and_kept_for_what_may_pass(live, reply, requests, words):
    live.engine.answer = reply

    querying = live.query(live.add(retries=1))

    assert len(live.engine.requests) == requests
    assert querying["report"]["failed"][0]["error"].endswith(words)


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_the_time_out_covers_a_reply_that_comes_in_drips(live, start):
    def drip(request):
        request.wire.write(start)
        while not live.engine.closing.wait(0.02):
            request.wire.write(b"1")

    live.engine.answer = drip
    assert live.attempt(timeout=0.1)["error"] == "There was no whole reply within 0.1 s."


def test_latency_is_that_of_the_try_that_succeeded(live):
    live.engine.answer = lambda request: time.sleep(0.03) or GOOD
    assert 30 <= live.attempt()["milliseconds"] < 10_000


@pytest.mark.parametrize("headers", [{}, {"Content-Encoding": "gzip"}])
def test_a_reply_beyond_the_limit_is_refused_packed_or_not(live, monkeypatch, headers):
    pack = gzip.compress if headers else bytes
    monkeypatch.setattr("projects.outgoing.calls.MAX_REPLY_BYTES", 1000)
    reply = b'{"results": [{"id": "a"}]}'
    live.engine.in_turn(*((200, pack(reply.ljust(size)), headers) for size in (1000, 1001)))

    assert live.attempt()["hits"][0]["id"] == "a"
    assert "The reply is larger than" in live.attempt()["error"]


def test_a_reply_that_is_cut_short_is_a_failure(live):
    head = b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n"
    live.engine.answer = lambda request: request.wire.write(head + b'{"results": []}') and None
    assert "broke off" in live.attempt()["error"]


def test_the_environment_adds_no_proxy_or_password_and_no_cookie_is_kept(
    live, other, monkeypatch, tmp_path
):
    (tmp_path / "netrc").write_text("default login ann password from-netrc")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, other.origin)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    live.engine.answer = (200, GOOD, {"Set-Cookie": "seen=1"})

    live.query(live.add(headers="X-Tenant: shop"))

    sent = live.engine.requests[1].headers
    assert (sent["Authorization"], sent["Cookie"], sent["X-Tenant"]) == (None, None, "shop")
    assert not other.requests


def test_a_private_ca_is_trusted_only_where_it_is_given(live, tmp_path):
    ca, context, key = private_ca(tmp_path)
    with running_engine(context) as secure:
        live.allow(secure)
        for wrong in ("", private_ca(tmp_path)[0]):
            assert "not trusted" in live.attempt(url=secure.url, ca=wrong)["error"]
        assert not secure.requests

        endpoint = live.add(url=secure.url, ca=f"Bag Attributes\n{key}{ca}".replace("\n", "\r\n"))

        assert live.query(endpoint)["run"] == "shop"
    assert live.campaign.get(endpoint)["ca"] == ca.strip()
    assert "ca" in live.call("PATCH", endpoint, ca=key).json()


def test_a_private_ca_does_not_excuse_a_certificate_for_another_host(live, tmp_path):
    ca, context, _ = private_ca(tmp_path, "127.0.0.2")
    with running_engine(context) as secure:
        live.allow(secure)
        assert "mismatch" in live.attempt(url=secure.url, ca=ca)["error"]
