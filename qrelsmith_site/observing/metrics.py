"""Metrics for Prometheus. Labels come from fixed sets, so none names a project or a person."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import product

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.db.models import Count, Min
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from projects.models import Job, JobState, Lane

# prometheus-client reads it on import, and then keeps each process's counts in that folder.
_SHARED = "PROMETHEUS_MULTIPROC_DIR"
_IN_MEMORY = "/dev/shm"

_REQUESTS = Counter(
    "qrelsmith_requests", "Requests answered.", ["method", "route", "status"], registry=None
)
_DURATIONS = Histogram(
    "qrelsmith_request_duration_seconds",
    "Time until the answer is ready to send.",
    ["method", "route"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.3, 1, 3, 10),
    registry=None,
)


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    requests, durations = _series(method, route, status)
    requests.inc()
    durations.observe(seconds)


@cache
def _series(method: str, route: str, status: int) -> tuple[Counter, Histogram]:
    return _REQUESTS.labels(method, route, status), _DURATIONS.labels(method, route)


@contextmanager
def shared_counts() -> Iterator[None]:
    """Processes that are started inside add up their counts, whichever of them is asked."""
    if not settings.METRICS_TOKEN:
        yield
        return
    # The files are mapped into memory, where writing to a full disk would kill the process.
    parent = _IN_MEMORY if os.access(_IN_MEMORY, os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="qrelsmith-metrics-", dir=parent) as folder:
        os.environ[_SHARED] = folder
        try:
            yield
        finally:
            del os.environ[_SHARED]


@login_not_required
@require_GET
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404("Metrics are off.")
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token, settings.METRICS_TOKEN):
        why, asks = "Send the metrics token.\n", {"WWW-Authenticate": "Bearer"}
        return HttpResponse(why, "text/plain", status=401, headers=asks)
    return HttpResponse(generate_latest(_registry()), CONTENT_TYPE_PLAIN_0_0_4)


def _registry() -> CollectorRegistry:
    registry = CollectorRegistry()
    if _SHARED in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_REQUESTS)
        registry.register(_DURATIONS)
    registry.register(_JobTable())
    return registry


class _JobTable(Collector):
    def collect(self) -> list[Metric]:
        try:
            found = [_jobs(), _longest_waits()]
        except DatabaseError:
            found = []  # The counts of requests matter most just then.
        told = "Whether the job table could be read."
        return [*found, GaugeMetricFamily("qrelsmith_database_up", told, value=bool(found))]


def _jobs() -> Metric:
    # Counting `*` lets the index on these two columns answer alone.
    rows = Job.objects.values_list("lane", "state").annotate(count=Count("*"))
    counts = {(lane, state): count for lane, state, count in rows}
    gauge = GaugeMetricFamily("qrelsmith_jobs", "Jobs on record.", labels=["lane", "state"])
    for labels in product(Lane.values, JobState.values):
        gauge.add_metric(labels, counts.get(labels, 0))
    return gauge


def _longest_waits() -> Metric:
    waiting = Job.objects.filter(state=JobState.QUEUED)
    oldest, now = dict(waiting.values_list("lane").annotate(Min("created"))), timezone.now()
    gauge = GaugeMetricFamily(
        "qrelsmith_oldest_queued_job_age_seconds", "0 if no job waits.", labels=["lane"]
    )
    for lane in Lane.values:
        gauge.add_metric([lane], (now - oldest.get(lane, now)).total_seconds())
    return gauge
