import pytest

from tests.monitoring.drift.traffic import Service
from tests.remembering import remembered


@remembered
def two_weeks(campaign):
    """Of which the next day, 14, is a Monday."""
    service = Service(campaign)
    batch_only = {"online": False, "threshold": 0.05, "reference_window": "14d"}
    service.set(covariate=batch_only, representation=batch_only)
    service.log(0, 14)
    return service


@pytest.fixture
def service(campaign):
    return two_weeks(campaign)
