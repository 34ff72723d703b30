import pytest

from tests.judging.staffing.crew import Crew


@pytest.fixture
def crew(campaign):
    return Crew(campaign)
