import pytest

from tests.campaign import run_text, upload
from tests.remembering import remembered

# In the order of submission. Each run has documents of its own, and all share `top`.
TEAMS = {"x": "Lab", "y": "Lab", "z": "Shop", "v": "", "w": ""}


@pytest.fixture
@remembered
def contest(campaign):
    """Five runs, which rank `top` and then two documents named after them, for two topics."""
    docs = ["top", *(f"{tag}{place}" for tag in TEAMS for place in (2, 3))]
    campaign.do("topics/", file=upload("1\ttea\n2\tcoffee\n"))
    campaign.do("documents/", file=upload("".join(f"{doc}\twords\n" for doc in docs)))
    files = [
        upload(run_text(tag, dict.fromkeys("12", ("top", f"{tag}2", f"{tag}3")))) for tag in TEAMS
    ]
    campaign.do("runs/", file=files, team=list(TEAMS.values()))
    return campaign
