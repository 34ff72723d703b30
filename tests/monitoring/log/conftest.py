import pytest

from monitoring import clock
from tests.monitoring.log.scenes import NOW, owner_of


@pytest.fixture(autouse=True)
def held_clock():
    with clock.held_at(NOW):
        yield


@pytest.fixture
def owner(campaign):
    return owner_of(campaign)
