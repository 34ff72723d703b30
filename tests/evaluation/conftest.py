import pytest

from tests.campaign import run_text, upload
from tests.evaluation.contest import CONTEST_QRELS, FOUND_AT, TRAITS, contest_run
from tests.judging.steps import upload_qrels
from tests.remembering import remembered

QRELS = "t1 0 a 3\nt1 0 b 0\nt1 0 c 1\nt2 0 a 2\n"
RUNS = {
    "holey": {"t1": ["x", "a", "y", "z"], "t2": ["x", "y"]},
    "perfect": {"t1": ["a", "c", "b"], "t2": ["a"]},
}


@pytest.fixture
@remembered
def scored(campaign):
    """Two runs, and the release v1."""
    for tag, ranked in RUNS.items():
        campaign.do("runs/", file=upload(run_text(tag, ranked)), team=f"team {tag}")
    upload_qrels(campaign, "v1", QRELS)
    return campaign


@pytest.fixture
@remembered
def contest(campaign):
    """The runs of `FOUND_AT` with the release v1, on topics that have traits."""
    # All queued before any job runs, so that the jobs that follow them run only once.
    files = [upload(contest_run(tag, ranks)) for tag, ranks in FOUND_AT.items()]
    campaign.owner.post(f"{campaign.path}runs/", file=files)
    campaign.owner.post(f"{campaign.path}releases/", name="v1", file=upload(CONTEST_QRELS))
    campaign.do("traits/", file=upload(TRAITS, "traits.csv"))
    return campaign
