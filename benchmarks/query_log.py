"""How fast does a real server take logged queries, and how fast are its counts read?

    python -m benchmarks.query_log [EVENTS]
    FSYNC=on tests/with_services.sh python -m benchmarks.query_log [EVENTS]    # on PostgreSQL

One client sends batches, each when the last is answered. Events have a random id, a latency, two
segments, one of 50,000 users, a session and two features, and they span a year. The baseline is
the same API, given one event at a time. The target is 10,000 events a second.
"""

import json
import os
import sys
import tempfile
import time
import uuid
from base64 import b64encode
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from statistics import median, quantiles
from typing import Any

import django
import numpy as np

from benchmarks.driving import Project, new_project
from tests.serving import environment_for

SEED, BATCH, YEAR = 0, 2000, 365 * 86_400
_random = np.random.default_rng(SEED)


def events(count: int, since: float, until: float) -> Iterator[dict[str, Any]]:
    times, users = np.linspace(since, until, count), _random.integers(50_000, size=count)
    latencies, words = _random.lognormal(4.5, 0.7, count).round(1), _random.zipf(1.3, count)
    for n in range(count):
        user = int(users[n])
        yield {
            "id": str(uuid.UUID(bytes=_random.bytes(16))),
            "time": datetime.fromtimestamp(times[n], UTC).isoformat(),
            "query": f"how to mend a flat tyre {words[n]}",
            "latency_ms": float(latencies[n]),
            "error": n % 200 == 0,
            "segments": [f"language={user % 5}", f"device={user % 3}"],
            "user": f"user-{user}",
            "session": f"session-{user}-{n // 5000}",
            "features": {"age": 18 + user % 60, "plan": "free"},
            **({} if n % 20 else {"thumbs": "up" if n % 80 else "down"}),
        }


def bodies(count: int, batch: int, *, over: int = 60, packed: bool | None = None) -> list[bytes]:
    """With embeddings, if it is said whether they are packed."""
    made, stream = [], events(count, time.time() - over, time.time())
    for _ in range(count // batch):
        sent = [next(stream) for _ in range(batch)]
        for event in () if packed is None else sent:
            vector = _random.normal(size=384).astype("<f4")
            listed = vector.astype(float).round(7).tolist()
            event["embedding"] = b64encode(vector.tobytes()).decode() if packed else listed
        made.append(json.dumps({"events": sent}).encode())
    return made


def report_rate(project: Project, label: str, made: list[bytes]) -> None:
    began = time.perf_counter()
    added = sum(project.post_json("monitoring/log/", body)["added"] for body in made)
    print(f"{label}: {added / (time.perf_counter() - began):,.0f} events a second", flush=True)


def report_judging(project: Project) -> None:
    project.upload("topics/", ["1\ttyres"])
    project.upload("documents/", [f"d{n}\ttext {n}" for n in range(1000)])
    project.upload("runs/", [f"1 Q0 d{n} {n + 1} {-n} run" for n in range(1000)])
    project.finish(project.post("pools/", depth=1000))

    def judge() -> float:
        time.sleep(0.02)
        assignment, began = project.post("assignments/next/"), time.perf_counter()
        project.judge(assignment)
        return 1000 * (time.perf_counter() - began)

    alone, beside, made = [judge() for _ in range(40)], [], bodies(60_000, BATCH)
    with ThreadPoolExecutor(1) as thread:
        sending = thread.submit(report_rate, project, "Beside an assessor", made)
        while not sending.done():
            beside.append(judge())
        sending.result()
    for label, waits in (("alone", alone), ("meanwhile", beside)):
        usual, slow = median(waits), quantiles(waits, n=20)[-1]
        print(f"A judgment {label}: p50 {usual:.0f} ms, p95 {slow:.0f} ms")


def report_reading(folder: str) -> None:
    os.environ.update(environment_for(folder), QRELSMITH_DATA=folder)
    os.environ["DJANGO_SETTINGS_MODULE"] = "qrelsmith_site.settings"
    django.setup()
    from monitoring.log import browsing, logs, samples, tallies
    from projects.models import Project as Row

    project, now, day = Row.objects.get(), datetime.now(UTC), timedelta(days=1)
    month, year = (project, now - 30 * day, now), (project, now - 365 * day, now)
    rows = logs.queries_of(project).filter(at__gte=month[1]).values_list("latency_ms", flat=True)
    readings: dict[str, Callable[[], object]] = {
        "p95 of 30 days": lambda: tallies.tally(*month).percentile(95),
        "p95 of 30 days, from the rows (baseline)": lambda: np.percentile([*rows.all()], 95),
        "Daily p95 of a year": lambda: [t.percentile(95) for _, t in tallies.series(*year, day)],
        "A year by segment": lambda: tallies.by_segment(*year),
        "A sample of 2,000 of a year": lambda: samples.sample_of(*year, most=2000, seed=SEED),
        "The newest 50": lambda: browsing.recent_queries(project)[:50],
        "The newest 50 errors": lambda: browsing.recent_queries(project, only="errors")[:50],
        "A word that is not there": lambda: browsing.recent_queries(project, q="absent")[:50],
    }
    for label, read in readings.items():
        seconds = []
        for _ in range(5):
            began = time.perf_counter()
            read()
            seconds.append(time.perf_counter() - began)
        print(f"{label}: {1000 * median(seconds):.0f} ms")


def main(count: int = 1_000_000) -> None:
    with tempfile.TemporaryDirectory() as folder, new_project(folder) as project:
        project.patch("monitoring/log/settings/", retention="400d")
        report_rate(project, f"Filling a year with {count:,}", bodies(count, BATCH, over=YEAR))
        report_reading(folder)
        report_rate(project, "One at a time (baseline)", bodies(200, 1))
        report_rate(project, f"In batches of {BATCH:,}", bodies(60_000, BATCH))
        report_judging(project)
        report_rate(project, "With 384 numbers in Base64", bodies(10_000, 1000, packed=True))
        report_rate(project, "With 384 numbers as a list", bodies(5000, 500, packed=False))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
