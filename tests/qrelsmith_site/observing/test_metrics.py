"""Metrics of one process. test_containers.py adds up those of several."""

from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from projects.models import Job
from tests.campaign import upload

TOKEN = "a token for the scraper"


@pytest.fixture
def metrics_on(settings):
    settings.METRICS_TOKEN = TOKEN


def scrape(token=TOKEN):
    return Client().get("/metrics", headers={"Authorization": f"Bearer {token}"})


def value_in(text, name, **labels):
    samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


def test_without_a_token_there_are_no_metrics(db):
    assert scrape("").status_code == 404


@pytest.mark.parametrize("token", ["", TOKEN[:-1], "é"])
def test_only_the_token_opens_them(metrics_on, db, token):
    assert scrape(token).status_code == 401


def test_requests_are_counted_and_timed_by_pattern(metrics_on, campaign):
    route, before = "/api/v1/projects/<slug:slug>/", scrape().text

    for slug in ("trial", "trial", "missing"):
        campaign.owner.get(f"projects/{slug}/")

    after = scrape().text

    def rise(name, **labels):
        earlier, later = (value_in(text, name, route=route, **labels) for text in (before, after))
        return later - earlier

    assert [rise("qrelsmith_requests_total", status=code) for code in ("200", "404")] == [2, 1]
    assert rise("qrelsmith_request_duration_seconds_count") == 3
    assert "trial" not in after


def test_jobs_are_counted_in_two_queries_with_the_longest_wait(metrics_on, campaign):
    campaign.job("runs/", file=upload("not a run\n"))
    for _ in range(2):
        campaign.owner.post(f"{campaign.path}topics/", file=upload("1\ttea\n"))
    oldest = Job.objects.filter(state="queued").earliest("pk")
    Job.objects.filter(pk=oldest.pk).update(created=timezone.now() - timedelta(hours=1))

    with CaptureQueriesContext(connection) as queries:
        text = scrape().text

    states, age = ("queued", "running", "failed"), "qrelsmith_oldest_queued_job_age_seconds"
    assert [value_in(text, "qrelsmith_jobs", lane="changes", state=s) for s in states] == [2, 0, 1]
    assert value_in(text, age, lane="changes") == pytest.approx(3600, abs=60)
    assert (value_in(text, age, lane="figures"), len(queries)) == (0, 2)
    assert "qrelsmith_database_up 1.0" in text


def test_requests_are_still_reported_while_the_database_is_down(metrics_on, db):
    def refuse(*_):
        raise OperationalError("the connection is closed")

    scrape()
    with connection.execute_wrapper(refuse):
        text = scrape().text

    assert "qrelsmith_database_up 0.0" in text
    assert value_in(text, "qrelsmith_requests_total", route="/metrics") > 0
