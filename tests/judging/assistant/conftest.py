import pytest

from tests.judging.assistant.steps import KEY, Model, by_document, stocked
from tests.pooling.endpoints.conftest import clock, engine, other  # noqa: F401


@pytest.fixture
def model(campaign, engine):  # noqa: F811
    """A call of 100 tokens in and 10 out costs 0.2."""
    stocked(campaign).post("hosts/", url=engine.url)
    engine.answer = by_document
    return Model(campaign, engine, api_key=KEY, price_in=1000, price_out=10_000)
