"""Opening a database, or an archive, that another version has made."""

import shutil
import socket
import sqlite3
from contextlib import closing

import pytest

from qrelsmith_site.backups.upgrading import SETUP_LOCK
from tests.qrelsmith_site.backups.installations import Installation, contents, written
from tests.serving import needs_services

LATER_MIGRATION = """
from django.db import migrations, models

def shout(apps, editor):
    apps.get_model("projects", "Project").objects.update(title=models.functions.Upper("slug"))

class Migration(migrations.Migration):
    dependencies = {dependencies}
    operations = [
        migrations.RenameField("project", "name", "title"),
        migrations.AddField("project", "colour", models.TextField(default="red")),
        migrations.RunPython(shout),
    ]
"""
LAST_PROJECT_ID = {
    True: "SELECT seq FROM sqlite_sequence WHERE name = 'projects_project'",
    False: "SELECT last_value FROM projects_project_id_seq",
}


@pytest.fixture
def later_version(taken, tmp_path):
    """What makes a command a later version, with one more migration."""
    dependencies = [tuple(name.split(".")) for name in contents(taken.archive)[0]["migrations"]]
    (tmp_path / "later").mkdir()
    (tmp_path / "later/9999_later.py").write_text(LATER_MIGRATION.format(dependencies=dependencies))
    (tmp_path / "later/__init__.py").write_text(
        "import projects.migrations; __path__ += projects.migrations.__path__"
    )
    return (
        f"import sys; sys.path.append({str(tmp_path)!r}); from django.conf import global_settings;"
        "global_settings.MIGRATION_MODULES = {'projects': 'later'}"
    )


@pytest.fixture
def small(tmp_path):
    return Installation(tmp_path / "small", sqlite=True).prepared()


def test_an_older_archive_is_loaded_as_it_was_and_then_migrated(
    taken, empty, later_version, tmp_path
):
    manifest, members = contents(taken.archive)
    manifest["tables"]["projects_project"]["last_id"] = 7  # As if six had been deleted.
    archive = written(tmp_path / "older.zip", manifest, members)
    empty.run("user", "link", "nobody", code=2, first=later_version)

    empty.run("restore", archive, first=later_version)

    assert empty.sql("SELECT title, colour FROM projects_project") == [("P", "red")]
    assert empty.values(LAST_PROJECT_ID[empty.sqlite]) == [7]


def test_a_later_version_backs_up_without_migrating(taken, later_version, tmp_path):
    taken.source.run("backup", tmp_path / "before.zip", first=later_version)

    assert "name" in contents(tmp_path / "before.zip")[0]["tables"]["projects_project"]["columns"]
    assert taken.source.values("SELECT name FROM projects_project") == ["Thé"]


def test_an_upgrade_first_copies_the_database_and_keeps_three_copies(small, later_version):
    copies, applied = small.folder / "before-upgrade", small.sql("SELECT * FROM django_migrations")
    assert not copies.exists()
    copies.mkdir()
    for name in ("2001-at-1", "2002-at-2", "2003-at-3", f"2004-at-{len(applied)}"):
        (copies / f"{name}.sqlite3").touch()

    printed = small.run("user", "add", "someone", first=later_version)

    *older, copy = sorted(copies.iterdir())
    assert [each.stem for each in older] == ["2002-at-2", "2003-at-3"]
    assert f"A copy from before is {copy}" in printed
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("SELECT * FROM django_migrations").fetchall() == applied
    assert "9999_later" in small.values("SELECT name FROM django_migrations")

    before = (small.folder / "qrelsmith.sqlite3").read_bytes()
    assert "from a newer qrelsmith" in small.refusal("user", "add", "another")
    assert (small.folder / "qrelsmith.sqlite3").read_bytes() == before

    shutil.copy(copy, small.folder / "qrelsmith.sqlite3")
    small.run("user", "add", "someone")


def test_a_database_that_cannot_be_reached_is_one_line_without_its_password(tmp_path):
    lost = Installation(tmp_path, sqlite=True)
    with socket.socket() as reserved:
        # Bound and not listening, so the port is the test's own and refuses.
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        lost.environment["DATABASE_URL"] = f"postgresql://me:hunter2@127.0.0.1:{port}/rows"

        line = lost.refusal("serve", "--port", "0")

    assert "DATABASE_URL" in line
    assert f"port {port}" in line
    assert "hunter2" not in line


@needs_services
def test_machines_that_start_at_once_migrate_one_after_the_other(tmp_path):
    machines = [Installation(tmp_path / name, sqlite=True) for name in ("one", "two")]
    shared = Installation(tmp_path)
    with shared.connect() as database:
        database.execute("SELECT pg_advisory_lock(%s)", [SETUP_LOCK])
        for machine in machines:
            machine.environment = shared.environment
        starts = [machine.start("user", "add", machine.folder.name) for machine in machines]
        for start in starts:
            assert "Waiting for another process" in start.stdout.readline()

    for start in starts:
        printed, _ = start.communicate()
        assert start.returncode == 0, printed
    assert sorted(shared.values("SELECT username FROM projects_user")) == ["one", "two"]
