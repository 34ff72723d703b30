import pytest

from tests.monitoring.slos.scenes import Service


@pytest.fixture
def service(campaign):
    return Service(campaign)
