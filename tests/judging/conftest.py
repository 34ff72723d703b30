from types import SimpleNamespace

import pytest

from tests.campaign import run_jobs
from tests.judging.steps import pooled, vote
from tests.remembering import remembered


@pytest.fixture
@remembered
def disputed(campaign):
    """One item with the votes 0 and 3, and an adjudicator who has not seen it yet."""
    first, second = pooled(campaign, votes=2, people=["first", "second"])
    judge = campaign.add("judge", "adjudicator")
    low = vote(campaign, first, 0, comment="off the subject")
    high = vote(campaign, second, 3, comment="answers it fully")
    run_jobs()
    return SimpleNamespace(first=first, second=second, judge=judge, low=low, high=high)
