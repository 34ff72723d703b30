import pytest

from tests.campaign import run_jobs, upload
from tests.judging.steps import pooled, vote
from tests.remembering import remembered

LABELS = """topic,doc,assessor,grade,comment,time
t1,a,ann,0,About the wrong Jaguar,2024-03-01T10:00:00Z
t1,a,bob,0,,2024-03-02T23:59:59Z
t1,b,ann,0,=cmd|' /C calc'!A0,2024-03-03T00:00:00Z
t1,b,bob,3,<b>Überzeugend</b> jaguar,2024-03-04T10:00:00Z
t2,a,ann,1,,2024-03-05T10:00:00Z
t2,a,bob,3,,2024-03-06T10:00:00Z
"""


@pytest.fixture
@remembered
def judged(campaign):
    """t1: `a` is settled and `b` ruled. t2: `a` is disputed and `b` open. `c` is in no pool."""
    pooled(campaign, {"t1": "ab", "t2": "ab"}, votes=2, people=())
    campaign.do("documents/", file=upload("c\tThe jaguar is a cat\n"))
    traits = "topic,split,language\nt1,dev,de\nt2,test,en\n"
    campaign.do("traits/", file=upload(traits))
    first, second = LABELS.split("t2,a,ann")
    campaign.do("labels/", file=upload(first, "labels.csv"))
    dispute = campaign.next_dispute(campaign.owner)["id"]
    campaign.owner.post(f"disputes/{dispute}/ruling/", grade=2, reason="Half a jaguar")
    campaign.do("labels/", file=upload(f"{LABELS.splitlines()[0]}\nt2,a,ann{second}", "more.csv"))
    return campaign


@pytest.fixture
@remembered
def pair(campaign):
    """A team of two and one item, which only the colleague has judged."""
    [colleague] = pooled(campaign, votes=2, people=["colleague"])
    vote(campaign, colleague, 3, comment="a secret opinion")
    run_jobs()
    return campaign
