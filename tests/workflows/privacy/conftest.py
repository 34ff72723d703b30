import pytest

from tests.campaign import Person


@pytest.fixture(autouse=True)
def own_files(settings, tmp_path):
    """So that a search of the stored files meets no other test's."""
    settings.MEDIA_ROOT = tmp_path


@pytest.fixture
def admin(db):
    return Person("keeper", admin=True)
