import pytest

from tests.pooling.shared_task import SharedTask


@pytest.fixture
def task(campaign, monkeypatch):
    return SharedTask(campaign, monkeypatch)
