import sqlite3
from contextlib import closing

import pytest
from django.db import connection

from projects.bulk_turns import in_bulk
from projects.models import User


def tuning():
    with connection.cursor() as cursor:
        names = ("cache_size", "temp_store", "wal_autocheckpoint")
        return [cursor.execute(f"PRAGMA {name}").fetchone() for name in names]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It tunes only SQLite.")
@pytest.mark.django_db(transaction=True)
def test_a_turn_is_whole_is_checkpointed_and_leaves_the_connection_as_it_was():
    def write(*names):
        with in_bulk():
            assert tuning() != usual
            for name in names:
                User.objects.create(username=name.lower())

    usual = tuning()
    with pytest.raises(AttributeError):
        write("lost", None)
    assert tuning() == usual
    write("kept")

    assert tuning() == usual
    without_the_wal = f"file:{connection.settings_dict['NAME']}?immutable=1"
    with closing(sqlite3.connect(without_the_wal, uri=True)) as file:
        assert file.execute(f"SELECT username FROM {User._meta.db_table}").fetchall() == [("kept",)]
