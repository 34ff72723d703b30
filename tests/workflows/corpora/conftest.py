import pytest

from tests.campaign import Person
from tests.workflows.corpora.steps import attach, lines_of, register


@pytest.fixture
def admin(campaign):
    return Person("root", admin=True)


@pytest.fixture
def shelf(tmp_path):
    """A file of the documents a to e."""
    path = tmp_path / "shelf.jsonl"
    path.write_text(lines_of({doc: f"text of {doc}" for doc in "abcde"}))
    return path


@pytest.fixture
def attached(campaign, admin, shelf):
    register(admin, path=str(shelf))
    assert attach(campaign)["state"] == "done"
    return campaign
