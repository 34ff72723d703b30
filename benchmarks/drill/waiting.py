"""Waiting on conditions, so that a slow machine only makes the drill slow."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
PATIENCE_SECONDS = 300


class Stuck(Exception):
    """The drill cannot go on."""


def wait_for(what: str, condition: Callable[[], T | None], *, every: float = 0.1) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise Stuck(f"Waited {PATIENCE_SECONDS} s for {what}.")
        time.sleep(every)
    return found
