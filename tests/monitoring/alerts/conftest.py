from datetime import UTC, datetime, timedelta

import pytest

from monitoring import clock
from monitoring.alerts import outbox
from monitoring.alerts.patterns import Pattern, Severity
from monitoring.alerts.raising import Finding, report
from projects import jobs
from projects.models import Project
from projects.models.hosts import AllowedHost
from tests.campaign import run_jobs
from tests.engines import running_engine

START = datetime(2026, 3, 2, 3, tzinfo=UTC)


class Watched:
    """A project whose time moves only when a test says so. Paths are relative to monitoring/."""

    def __init__(self, campaign):
        self.campaign, self.now = campaign, START
        self.project = Project.objects.get(slug=campaign.slug)
        self.pages = f"/{campaign.path}monitoring/"

    def finds(self, severity="warning", pattern="recall_only", *, key="coverage", **more):
        more = {"title": "Coverage is burning", "summary": f"It is a {severity}.", **more}
        return self._report(key, Finding(Severity(severity), Pattern(pattern), **more))

    def recovers(self, key="coverage"):
        self._report(key, None)

    def waits(self, **span):
        self.now += timedelta(**span)
        with clock.held_at(self.now):
            jobs.announce(self.project, outbox.ALERTS_CHANGED)
            run_jobs()

    def send(self, method, path, status=200, *, by=None, **body):
        with clock.held_at(self.now):
            person = by or self.campaign.owner
            response = person.send(method, f"{self.campaign.path}monitoring/{path}", **body)
            run_jobs()
        assert response.status_code == status, response.content
        return response.json() if response.content else None

    def get(self, path, **query):
        return self.campaign.get(f"monitoring/{path}", **query)

    def alerts(self, **query):
        return self.get("alerts/", **query)["results"]

    def whole(self, alert):
        return self.get(f"alerts/{alert.public_id}/")

    def channel(self, receiver, kind="webhook", **more):
        more = {"name": kind, "url": f"{receiver.origin}/hooks/s3cr3t-path", **more}
        return self.send("POST", "channels/", 201, kind=kind, **more)

    def _report(self, key, finding):
        with clock.held_at(self.now):
            alert = report(self.project, key, finding)
            run_jobs()
        return alert


def heard_by(receiver):
    return [request.json["type"].removeprefix("alert.") for request in receiver.requests]


@pytest.fixture
def watched(campaign):
    return Watched(campaign)


@pytest.fixture
def receiver(db):
    with running_engine() as server:
        server.answer = b"ok"
        AllowedHost.objects.create(origin=server.origin)
        yield server


@pytest.fixture
def other(db):
    with running_engine() as server:
        server.answer = b"ok"
        AllowedHost.objects.create(origin=server.origin)
        yield server
