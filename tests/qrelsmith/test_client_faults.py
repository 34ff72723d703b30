"""The client, against a server that answers as it is told to."""

import io
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import qrelsmith
from qrelsmith.client import connection

JSON = {"Content-Type": "application/json"}
FINE = (200, JSON, b'{"job": "j", "state": "done", "result": {"added": 1}}')
BUSY = (503, {**JSON, "Retry-After": "7"}, b'{"detail": "The database is away."}')


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr(connection.time, "sleep", (taken := []).append)
    return taken


@pytest.fixture
def told(pauses):
    """Give it the answers, and get a client and the list of what the server was sent."""
    answers, heard = [], []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            heard.append((self.path, self.rfile.read(int(self.headers["Content-Length"] or 0))))
            status, headers, body = answers.pop(0)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = answer  # noqa: N815

    def tell(*coming):
        answers.extend(coming)
        address = f"http://127.0.0.1:{server.server_port}/qrels/"
        return qrelsmith.Client(address, "secret", progress=False), heard

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield tell
        server.shutdown()


def test_a_read_waits_as_long_as_it_is_asked_to_and_keeps_its_query(told, pauses):
    client, heard = told(BUSY, FINE)

    assert client.request("get", "jobs/?page=2", q="a&b")["state"] == "done"
    assert pauses == [7]
    assert heard == [("/qrels/api/v1/jobs/?page=2&q=a%26b", b"")] * 2


def test_a_change_that_may_have_been_made_is_not_sent_again(told):
    client, heard = told(BUSY)

    with pytest.raises(qrelsmith.Unavailable, match="The database is away"):
        client.create_project("shop")
    assert len(heard) == 1


def test_a_file_that_met_the_rate_limit_is_sent_again_whole(told):
    client, heard = told(FINE, (429, JSON, b"{}"), FINE, FINE)

    assert client.project("shop").upload_topics(io.BytesIO(b"1\ttides")) == {"added": 1}
    assert [b"1\ttides" in body for _, body in heard] == [False, True, True, False]


@pytest.mark.parametrize(
    ("answer", "error", "words"),
    [
        ((301, {"Location": "https://qrels.example/"}, b""), qrelsmith.Refused, "moved to https"),
        ((200, {"Content-Type": "text/html"}, b"<p>Hello"), qrelsmith.Refused, "check the address"),
        ((404, {"Content-Type": "text/html"}, b"<p>No"), qrelsmith.NotFound, "check the address"),
        ((413, {}, b"<h1>Too large"), qrelsmith.Refused, "no request of that size"),
        ((500, {}, b""), qrelsmith.Unavailable, "500 Internal Server Error"),
    ],
)
def test_what_a_proxy_or_another_site_answers_is_told_in_words(told, answer, error, words):
    with pytest.raises(error, match=words) as raised:
        told(answer)[0].create_project("shop")
    assert raised.value.status == answer[0]


def test_a_server_that_is_not_there_is_named_and_the_token_is_not(pauses):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        client = qrelsmith.Client(f"http://127.0.0.1:{deaf.getsockname()[1]}", "secret")
        with pytest.raises(qrelsmith.Unavailable, match=r"127\.0\.0\.1:\d+ does not answer") as met:
            client.project("shop")

    assert pauses == [0.5, 1, 2, 4]
    assert "secret" not in f"{met.value} {client!r}"


@pytest.mark.parametrize(
    ("url", "token", "words"),
    [("host:8000", "a", "starts with http"), (None, None, "pass a token"), (None, "a\tb", "not a")],
)
def test_a_bad_address_or_token_is_refused_at_once(monkeypatch, url, token, words):
    monkeypatch.delenv("QRELSMITH_TOKEN", raising=False)
    with pytest.raises(qrelsmith.InputError, match=words):
        qrelsmith.Client(url, token)
