import pytest

from tests.remembering import remembered


@pytest.fixture
def stocked(campaign):
    """Topics 1 and 2, and a run with two documents for each."""
    campaign.stock({"1": ["a", "b"], "2": ["c", "d"]})
    return campaign


@pytest.fixture
@remembered
def judged(stocked):
    """All four are judged: a is a 3, c is a 1, and the others are 0."""
    stocked.do("pools/", depth=2)
    stocked.judge_all(stocked.owner, lambda topic, doc: {"a": 3, "c": 1}.get(doc, 0))
    stocked.counts()
    return stocked
