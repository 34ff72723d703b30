"""The highest id that each table has given. Folders and browsers remember ids of deleted rows."""

from collections.abc import Mapping, Sequence

from django.db import connection, transaction

_SEQUENCES = """
    FROM pg_class counter
    JOIN pg_depend tie ON tie.objid = counter.oid AND tie.classid = 'pg_class'::regclass
    JOIN pg_class owner ON owner.oid = tie.refobjid AND tie.refclassid = 'pg_class'::regclass
    WHERE counter.relkind = 'S' AND owner.relname = ANY(%s) AND pg_table_is_visible(owner.oid)
"""


def last_ids(tables: list[str]) -> dict[str, int]:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT name, seq FROM sqlite_sequence")
        else:
            last = "pg_sequence_last_value(counter.oid)"
            cursor.execute(f"SELECT owner.relname, {last} {_SEQUENCES}", [tables])
        return {table: last for table, last in cursor.fetchall() if last and table in tables}


def go_on_after(given: Mapping[str, int]) -> None:
    """Make each table's next id higher than this one."""
    now = last_ids(list(given))
    with connection.cursor() as cursor:
        for table, last in given.items():
            if last <= now.get(table, 0):
                continue
            if connection.vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
            else:
                cursor.execute(f"SELECT setval(counter.oid, %s) {_SEQUENCES}", [last, [table]])


def reserve(table: str, count: int) -> Sequence[int]:
    """Ascending ids that no other row will get, though others go on writing."""
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            last = last_ids([table]).get(table, 0)
            go_on_after({table: last + count})
            return range(last + 1, last + count + 1)
        # One by one, since a sequence is not locked between reading and setting it.
        cursor.execute(f"SELECT counter.oid {_SEQUENCES}", [[table]])
        given = "SELECT nextval(%s::oid) FROM generate_series(1, %s) ORDER BY 1"
        cursor.execute(given, [cursor.fetchone()[0], count])
        return [each for (each,) in cursor.fetchall()]
