"""A year of a monitored system, and the time that its dashboard takes."""

import copy
import time
import uuid
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from statistics import median

import numpy as np
from django.db import connection, transaction
from django.test import Client

from monitoring import clock
from monitoring.alerts.patterns import Pattern, Severity
from monitoring.alerts.raising import Finding
from monitoring.alerts.raising import report as report_finding
from monitoring.dashboard.periods import PERIODS
from monitoring.log import settings as log_settings
from monitoring.log.ingesting import MOST_EVENTS, ingest
from monitoring.log.logs import queries_of
from monitoring.models.schedules import Check
from monitoring.schedules.golden import MEASURES
from projects.models import Project, User
from tests.monitoring.scenes import HOUR, START, Watched

HOURS, ROUNDS, SEED = 365 * 24, 9, 0
END = START + HOURS * HOUR


def report(queries: int) -> None:
    if not Project.objects.exists():
        with transaction.atomic():
            scene = Watched()
            _check_hourly(scene)
            _log(scene, queries)
    browser, logged = Client(), queries_of(Project.objects.get())
    browser.force_login(User.objects.get())
    page, api = "/projects/trial/monitoring/", "/api/v1/projects/trial/monitoring/"
    paths = {f"Page, {each.words}": f"{page}?period={name}" for name, each in PERIODS.items()}
    paths["Page, a year of one segment"] = f"{page}?period=1y&segment=device=1"
    paths |= {"JSON, a year": f"{api}dashboard/?period=1y", "Prometheus": f"{api}metrics/"}

    def get(path: str) -> None:
        if (status := browser.get(path).status_code) != 200:
            raise RuntimeError(f"{path}: {status}")

    def from_rows() -> None:
        np.percentile(np.fromiter(logged.values_list("latency_ms", flat=True), float), 95)

    print(f"{connection.vendor}: {Check.objects.count():,} checks, {logged.count():,} queries\n")
    print("| | Median, ms | Slowest, ms | CPU of this process, ms |\n|---|--:|--:|--:|")
    with clock.held_at(END):
        get(page)
        for name, path in paths.items():
            _print_times(name, partial(get, path), ROUNDS)
        _print_times("Baseline: a year's p95 from the rows", from_rows, 1)


def _print_times(name: str, work: Callable[[], None], rounds: int) -> None:
    walls, cpus = [], []
    for _ in range(rounds):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (time.process_time() - cpu))
    print(f"| {name} | {median(walls):.0f} | {max(walls):.0f} | {median(cpus):.0f} |")


def _check_hourly(scene: Watched) -> None:
    """Copies of two real checks, with a deploy every day, and an outage and an alert each week."""
    good, bad = scene.check(START, jobs=False), scene.check(START + HOUR, bad=6, jobs=False)
    draw, project, checks = np.random.default_rng(SEED), scene.project, []
    finding = Finding(Severity.CRITICAL, Pattern.BOTH_DOWN, "Recall and MRR are down", "")
    for hour in range(2, HOURS + 1):
        at, of_week = START + hour * HOUR, hour % (7 * 24)
        check = copy.copy(bad if of_week in (100, 101) else good)
        check.pk, check.public_id, check.at = None, uuid.UUID(bytes=draw.bytes(16)), at
        check.queries, check.latency = 10, draw.normal(120, 10)
        for name in MEASURES:
            setattr(check, name, getattr(check, name) * draw.uniform(0.95, 1))
        outage = Check(schedule=good.schedule, at=at, outage=True, queries=10, errors=10)
        checks.append(outage if of_week == 10 else check)
        if hour % 24 == 12:
            project.notes.create(at=at, text=f"Build {hour}")
        if of_week in (100, 103):
            with clock.held_at(at):
                report_finding(project, "slo:topk_coverage", finding if of_week == 100 else None)
    Check.objects.bulk_create(checks, batch_size=500)


def _log(scene: Watched, count: int) -> None:
    draw, member = np.random.default_rng(SEED), scene.member
    times = np.linspace(START.timestamp(), END.timestamp() - 1, count).tolist()
    latencies = draw.lognormal(4.5, 0.7, count).round(1).tolist()
    with clock.held_at(END):
        log_settings.change_settings(member, retention=timedelta(days=400))
        for first in range(0, count, MOST_EVENTS):
            events = [
                {
                    "id": f"{n:07}",
                    "time": times[n],
                    "query": f"query {n % 5000}",
                    "latency_ms": latencies[n],
                    "error": n % 499 == 0,
                    "segments": [f"language={n % 5}", f"device={n % 3}"],
                    "thumbs": None if n % 19 else "up" if n % 7 else "down",
                }
                for n in range(first, min(first + MOST_EVENTS, count))
            ]
            ingest(member, events)
