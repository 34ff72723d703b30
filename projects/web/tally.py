"""Counts for the present minute: of all processes through Redis, or else of this one."""

import logging
import threading
import time
from collections import Counter

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

MINUTE = 60
_PATIENCE_SECONDS = 0.1
_LEAVE_ALONE_SECONDS = 15

log = logging.getLogger(__name__)


def seconds_left() -> int:
    return MINUTE - int(time.time()) % MINUTE


class Tally:
    def __init__(self, redis_url: str = "", prefix: str = "") -> None:
        self._redis = _connect(redis_url) if redis_url else None
        self._prefix = prefix
        self._lock = threading.Lock()
        self._minute = 0
        self._known: Counter[str] = Counter()
        self._unsent: Counter[str] = Counter()
        self._down_until = 0.0

    def add(self, key: str, amount: int = 1, *, batch: int = 0) -> int:
        """The count with `amount` added. Redis is asked only once `batch` have gathered."""
        minute = int(time.time()) // MINUTE
        with self._lock:
            if minute != self._minute:
                self._minute, self._known, self._unsent = minute, Counter(), Counter()
            known, unsent = self._known, self._unsent
            known[key] += amount
            unsent[key] += amount
            if self._redis is None or unsent[key] < batch or time.monotonic() < self._down_until:
                return known[key]
            sending = unsent.pop(key)
        name = f"{self._prefix}tally:{minute}:{key}"
        steps = self._redis.pipeline()
        steps.incr(name, sending)
        steps.expire(name, MINUTE)
        try:
            everywhere, _ = steps.execute()
        except redis.RedisError as error:
            self._down_until = time.monotonic() + _LEAVE_ALONE_SECONDS
            log.warning("Rate limits are counted in each process until Redis answers: %s", error)
            everywhere = 0
        with self._lock:
            known[key] = max(known[key], everywhere + unsent[key])
            return known[key]


def _connect(url: str) -> redis.Redis:
    """A request waits for each answer, so a Redis that hangs is soon given up."""
    return redis.Redis.from_url(
        url,
        socket_timeout=_PATIENCE_SECONDS,
        socket_connect_timeout=_PATIENCE_SECONDS,
        retry=Retry(NoBackoff(), 0),
    )
