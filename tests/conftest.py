import gc

import pytest

# By default the collector keeps walking all that Django, Polars and SciPy have loaded.
gc.set_threshold(50_000, 20, 100)


@pytest.fixture
def campaign(db):
    """An empty project with the graded rubric."""
    # Imported here, so that the library's tests can run without Django.
    from tests.campaign import Campaign

    return Campaign()
