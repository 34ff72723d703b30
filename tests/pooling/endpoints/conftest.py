import time
from types import SimpleNamespace

import pytest

from tests.engines import running_engine
from tests.pooling.endpoints.live import Live


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """The caller's waits take no time, and move only this."""
    clock = SimpleNamespace(now=0.0, time=time.time)
    clock.monotonic = lambda: clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr("projects.outgoing.caller.time", clock)
    return clock


@pytest.fixture
def engine():
    with running_engine() as engine:
        yield engine


@pytest.fixture
def other():
    with running_engine() as engine:
        yield engine


@pytest.fixture
def live(campaign, engine):
    return Live(campaign, engine)
