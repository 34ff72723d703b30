"""What is logged, and what never is."""

import io
import json
import logging
import uuid

import pytest
from django.test import Client

from projects import topic_import
from qrelsmith_site.observing.logs import JsonLines, NoAddresses, PlainLines
from tests.campaign import upload

SECRET = "-".join(["do", "not", "log"])  # Tracebacks quote source lines.


@pytest.fixture
def written(settings, caplog):
    """What the installation's two forms of log would hold."""
    settings.LOG_FORMAT = "json"
    for name in ("qrelsmith.requests", "qrelsmith.jobs"):
        caplog.set_level(logging.INFO, name)
    handlers = {}
    for name, form in (("plain", PlainLines()), ("json", JsonLines())):
        handlers[name] = handler = logging.StreamHandler(io.StringIO())
        handler.setFormatter(form)
        handler.addFilter(NoAddresses())
        logging.root.addHandler(handler)
    yield lambda name: handlers[name].stream.getvalue()
    for handler in handlers.values():
        logging.root.removeHandler(handler)


def lines(written, **having):
    parsed = map(json.loads, written("json").splitlines())
    return [line for line in parsed if having.items() <= line.items()]


def test_a_request_is_logged_by_its_pattern_with_who_asked(written, campaign):
    by_token = campaign.owner.get(f"{campaign.path}topics/", q=SECRET)
    by_session = campaign.owner.browser().get("/projects/trial/topics/", {"q": SECRET})

    for answer, prefix in ((by_token, "/api/v1"), (by_session, "")):
        [line] = lines(written, request_id=answer["X-Request-ID"])
        assert line["route"] == f"{prefix}/projects/<slug:slug>/topics/"
        assert (line["method"], line["status"]) == ("GET", 200)
        assert (line["account_id"], line["duration_ms"] > 0) == (campaign.owner.user.pk, True)
    assert not any(text in written("json") for text in (SECRET, "trial", campaign.owner.token))


@pytest.mark.parametrize(("given", "is_kept"), [(uuid.UUID(int=7).hex, True), (SECRET, False)])
def test_a_proxys_request_id_is_kept_only_if_it_is_one(written, db, given, is_kept):
    answer = Client().get("/healthz", headers={"X-Request-ID": given})

    assert (answer["X-Request-ID"] == given, given in written("json")) == (is_kept, is_kept)


def test_no_refusal_quotes_an_address(written, db):
    client, link = Client(enforce_csrf_checks=True), f"/link/{SECRET}/"

    client.post(link)
    client.post(link, secure=True, headers={"Referer": f"https://other.example/{SECRET}"})
    client.get(link, headers={"Host": f"{SECRET}.example"})
    client.generic(SECRET, f"/{SECRET}")
    logging.getLogger("waitress").error(f"Exception while serving {link}")

    assert written("plain").count("POST /link/<str:secret>/") == 2
    assert SECRET not in (written("plain") + written("json")).lower()


def test_a_crash_is_logged_with_its_request_but_not_its_text(written, campaign, monkeypatch):
    def crash(*_):
        try:
            raise OSError(13, "Permission denied", SECRET)
        except OSError as error:
            raise KeyError(SECRET) from error

    monkeypatch.setattr("projects.web.api.member_of", crash)
    campaign.owner.client.raise_request_exception = False

    answer = campaign.owner.get(f"projects/{SECRET}/")

    crashed, request = lines(written, request_id=answer["X-Request-ID"])
    assert (crashed["level"], request["status"]) == ("ERROR", 500)
    for text in (crashed["exception"], written("plain")):
        assert all(part in text for part in ("Permission denied", "KeyError", "in crash"))
    assert SECRET not in written("plain") + written("json")


def test_each_job_is_logged_with_how_it_ended(written, campaign, monkeypatch):
    done = campaign.job("topics/", file=upload(f"1\t{SECRET}\n", f"{SECRET}.txt"))
    refused = campaign.job("runs/", file=upload(SECRET, f"{SECRET}.txt"))
    monkeypatch.setattr(topic_import, "parse_topics", lambda *_, **__: int(SECRET))
    failed = campaign.job("topics/", file=upload("1\ttea\n"))

    found = [lines(written, job_id=job["id"]) for job in (done, refused, failed)]

    assert [(line["kind"], line["outcome"]) for [line] in found] == [
        ("projects.import_topics", "done"),
        ("pooling.import_run", "refused"),
        ("projects.import_topics", "failed"),
    ]
    assert SECRET not in written("plain") + written("json")
