"""Requests that are sent again until the server answers, with a record of what came instead."""

import threading
from collections import Counter
from typing import Any

import httpx

from benchmarks.drill.waiting import Stuck, wait_for

NO_ANSWER = "no answer"


class Setbacks:
    """Counts by status. An outage must be told as 503 or 507, with its cause and Retry-After."""

    def __init__(self) -> None:
        self.counts: Counter[int | str] = Counter()
        self.unclear: Counter[str] = Counter()
        self._lock = threading.Lock()

    def note(self, answer: httpx.Response | None) -> None:
        with self._lock:
            self.counts[NO_ANSWER if answer is None else answer.status_code] += 1
            if answer is not None and not _is_clear(answer):
                route = answer.request.url.path.split("/")[-2]
                self.unclear[f"An unclear {answer.status_code} from {route}/"] += 1


def _is_clear(answer: httpx.Response) -> bool:
    cause = {503: "database", 507: "disk is full"}.get(answer.status_code)
    return cause is not None and cause in answer.text and "Retry-After" in answer.headers


class Caller:
    def __init__(self, address: str, setbacks: Setbacks, headers: dict[str, str]) -> None:
        self.http = httpx.Client(base_url=address, headers=headers, timeout=120, trust_env=False)
        self._setbacks = setbacks
        self.last_setback: int | None = None

    def once(self, method: str, path: str, **request: Any) -> httpx.Response | None:
        """None if it is to be sent again."""
        try:
            answer = self.http.request(method, path, **request)
        except httpx.TransportError:
            self._setbacks.note(None)
            return None
        if answer.is_server_error:
            self._setbacks.note(answer)
            self.last_setback = answer.status_code
            return None
        if answer.is_client_error:
            raise Stuck(f"{method} {path} was refused: {answer.status_code} {answer.text[:300]}")
        return answer

    def call(self, method: str, path: str, **request: Any) -> httpx.Response:
        return wait_for(f"{method} {path}", lambda: self.once(method, path, **request), every=0.3)
