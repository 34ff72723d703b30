"""However a transaction ends, the next writer gets its turn."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import IntegrityError, OperationalError, connection, transaction

from projects.database import snapshot
from projects.models import Membership, Project

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    """A lock that is kept then fails the test at once."""
    option = (
        ("timeout", 0.05) if connection.vendor == "sqlite" else ("options", "-c lock_timeout=50")
    )
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], *option)


def write_in_another_thread():
    def write():
        try:
            with transaction.atomic():
                Project.objects.create(slug="next")
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as thread:
        thread.submit(write).result()


def slugs():
    return sorted(Project.objects.values_list("slug", flat=True))


def raise_an_error():
    raise ValueError


def roll_back():
    transaction.set_rollback(True)


def break_a_constraint():
    Project.objects.create(slug="first")


def fail_at_commit():
    Membership.objects.create(project_id=404, user_id=404, role="owner")


def lose_the_connection():
    connection.close()


@pytest.mark.parametrize(
    "mishap", [raise_an_error, roll_back, break_a_constraint, fail_at_commit, lose_the_connection]
)
def test_a_transaction_that_ends_badly_frees_the_lock(mishap):
    with suppress(ValueError, IntegrityError), transaction.atomic():
        Project.objects.create(slug="first")
        mishap()

    write_in_another_thread()

    assert slugs() == ["next"]


def test_the_lock_is_held_to_the_end_of_the_outermost_transaction():
    with transaction.atomic():
        with transaction.atomic():
            Project.objects.create(slug="first")
        with pytest.raises(OperationalError, match=r"locked|lock timeout"):
            write_in_another_thread()

    write_in_another_thread()

    assert slugs() == ["first", "next"]


def test_a_snapshot_blocks_no_writer_and_does_not_see_its_rows():
    with snapshot():
        before = slugs()
        write_in_another_thread()
        during = slugs()

    assert (before, during, slugs()) == ([], [], ["next"])
