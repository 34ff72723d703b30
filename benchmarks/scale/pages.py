"""Timing every page in this process, through all of the middleware. Django is set up before."""

import gc
import json
import re
import time
from collections.abc import Iterator
from statistics import median
from typing import Any, NamedTuple

from django.conf import settings
from django.db import connection
from django.test import Client

from benchmarks.scale.shape import TOKENS
from benchmarks.scale.visits import API, Visit, visits
from projects.models import User
from tests.campaign import body_of, run_jobs

REPEATS = 3
ONCE_FROM_MS = 5000


class Timing(NamedTuple):
    name: str
    first_ms: float
    later_ms: float
    queries: int


class Visitor:
    def __init__(self) -> None:
        tokens = json.loads((settings.DATA_DIR / TOKENS).read_text())
        self._scripts, self._browsers = {}, {}
        for name in ("owner", "adjudicator", "assessor-0", "assessor-3"):
            self._scripts[name] = Client(headers={"Authorization": f"Token {tokens[name]}"})
            self._browsers[name] = Client()
            self._browsers[name].force_login(User.objects.get(username=name))

    def fetch(self, visit: Visit) -> bytes:
        client = (self._scripts if "/api/" in visit.address else self._browsers)[visit.who]
        if visit.body is None:
            response = client.get(visit.address, follow=True)
        else:
            body = json.dumps(visit.body)
            response = client.generic(visit.method, visit.address, body, "application/json")
        content = body_of(response)
        if response.status_code >= 300:
            raise RuntimeError(f"{visit.address}: {response.status_code} {content[:300]!r}")
        return content

    def read(self, path: str) -> Any:
        return json.loads(self.fetch(Visit("", API + path)))

    def judge(self) -> None:
        """As in a live campaign, so that nothing carries over from one visit for free."""
        held = json.loads(self._post(f"{API}assignments/next/"))["id"]
        self._post(f"/api/v1/assignments/{held}/judgment/", grade=1)
        run_jobs()

    def _post(self, address: str, **body: Any) -> bytes:
        return self.fetch(Visit("", address, "assessor-3", "POST", body))


def time_pages(pattern: str = "") -> Iterator[Timing]:
    visitor = Visitor()
    gc.freeze()  # As the server does.
    for visit in visits(visitor.read):
        if re.search(pattern, visit.name):
            first = _time(visitor, visit)
            is_repeated = first[0] < ONCE_FROM_MS
            later = [_time(visitor, visit) for _ in range(REPEATS)] if is_repeated else [first]
            times, queries = zip(*later, strict=True)
            yield Timing(visit.name, first[0], median(times), max(queries))


def by_name() -> dict[str, tuple[float, float, int]]:
    """As plain values, for a process without Django."""
    return {name: (first, later, queries) for name, first, later, queries in time_pages()}


def _time(visitor: Visitor, visit: Visit) -> tuple[float, int]:
    visitor.judge()
    queries = []

    def note(execute: Any, *arguments: Any) -> Any:
        queries.append(None)
        return execute(*arguments)

    with connection.execute_wrapper(note):
        started = time.perf_counter()
        visitor.fetch(visit)
        return (time.perf_counter() - started) * 1000, len(queries)
