import gc
import sys

import pytest

# By default the collector keeps walking all that Django, Polars and SciPy have loaded.
gc.set_threshold(50_000, 20, 100)


@pytest.fixture(autouse=True)
def no_project_in_hand():
    """As in a new request or job."""
    if database := sys.modules.get("projects.database"):
        database.project_in_hand.set(0)


@pytest.fixture(autouse=True)
def nothing_counted_towards_limits():
    if limits := sys.modules.get("projects.web.limits"):
        limits.tally.cache_clear()


@pytest.fixture
def campaign(db):
    """An empty project with the graded rubric."""
    # Imported here, so that the library's tests can run without Django.
    from tests.campaign import Campaign

    return Campaign()
