"""`backup` and `restore` as commands, in processes of their own."""

import json
import signal
from uuid import UUID

import pytest

from tests.qrelsmith_site.backups.conftest import client, counts_when_idle, judge
from tests.qrelsmith_site.backups.installations import Installation, contents, written
from tests.serving import needs_services, server

KILLED_AFTER_ONE_FILE = """
import os, signal
from django.core.files.storage import FileSystemStorage
save = FileSystemStorage.save
def then_die(storage, name, content):
    saved = save(storage, name, content)
    return os.kill(os.getpid(), signal.SIGKILL) if name.startswith("projects/") else saved
FileSystemStorage.save = then_die
"""


def changed(archive, path, table, **values):
    """With these values in the table's first row."""
    manifest, members = contents(archive)
    first, rest = members[f"tables/{table}.jsonl"].split(b"\n", 1)
    row = dict(zip(manifest["tables"][table]["columns"], json.loads(first), strict=True)) | values
    members[f"tables/{table}.jsonl"] = json.dumps(list(row.values())).encode() + b"\n" + rest
    return written(path, manifest, members)


def test_a_backup_taken_while_people_judge_restores_whole_and_they_judge_on(taken, empty):
    empty.run("restore", taken.archive)

    judged = empty.values(
        "SELECT a.public_id FROM judging_assignment a JOIN judging_judgment ON assignment_id = a.id"
    )
    assert taken.meanwhile > 0
    assert {UUID(str(each)) for each in judged} >= set(map(UUID, taken.before))
    held = "SELECT count(*) FROM judging_assignment WHERE item_id = pooling_item.id AND"
    assert not empty.sql(
        f"SELECT id FROM pooling_item WHERE votes <> ({held} grade IS NOT NULL) "
        f"OR leases <> ({held} state = 'leased')"
    )
    assert empty.files() == taken.source.files()
    keys = [(each.folder / "secret-key") for each in (empty, taken.source)]
    assert keys[0].read_text() == keys[1].read_text()
    assert taken.archive.stat().st_mode & 0o777 == keys[0].stat().st_mode & 0o777 == 0o600
    with server("serve", empty.folder) as (address, *_):
        owner = client(address, taken.tokens["owner"])
        judge(client(address, taken.tokens["first"]))

        assert counts_when_idle(owner)["judgments"] == len(judged) + 1
        assert owner.get("projects/p/releases/v1/qrels/").content == taken.qrels != b""


def test_a_key_from_the_environment_is_archived_and_outranks_the_archives(taken, empty, tmp_path):
    key = empty.environment["QRELSMITH_SECRET_KEY"] = "0123456789" * 5

    printed = empty.run("restore", taken.archive)
    empty.run("backup", tmp_path / "again.zip")

    assert "QRELSMITH_SECRET_KEY is not the archive's key, so everyone signs in again" in printed
    assert contents(tmp_path / "again.zip")[1]["secret-key"] == key.encode()


def test_an_installation_that_has_accounts_is_refused(taken):
    assert "is not empty" in taken.source.refusal("restore", taken.archive)


def test_an_empty_installation_that_is_being_served_is_refused(taken, empty):
    with server("serve", empty.folder, jobs=False):
        assert "is in use. Stop the server" in empty.refusal("restore", taken.archive)


def test_an_archive_with_a_migration_that_is_not_known_is_refused(taken, empty, tmp_path):
    manifest, members = contents(taken.archive)
    manifest["migrations"].append("projects.9999_later")
    archive = written(tmp_path / "later.zip", manifest | {"version": "9.0"}, members)

    assert "made by a newer qrelsmith ('9.0')" in empty.refusal("restore", archive)


def test_rows_that_point_nowhere_restore_nothing(taken, empty, tmp_path):
    archive = changed(taken.archive, tmp_path / "a.zip", "judging_judgment", assignment_id=10**6)

    assert "its rows do not fit together" in empty.refusal("restore", archive)
    assert (empty.sql("SELECT id FROM projects_user"), empty.files()) == ([], {})


def test_a_restore_that_is_killed_leaves_nothing_and_can_be_repeated(taken, empty, tmp_path):
    archive = changed(taken.archive, tmp_path / "a.zip", "projects_job", state="running")

    empty.run("restore", archive, first=KILLED_AFTER_ONE_FILE, code=-signal.SIGKILL)
    assert empty.sql("SELECT id FROM projects_user") == []
    assert len(empty.files().keys() & taken.source.files().keys()) == 1
    empty.migrate()
    assert empty.files() == {}
    empty.run("restore", archive)

    assert empty.files() == taken.source.files()
    assert empty.values("SELECT state FROM projects_job ORDER BY id")[0] == "queued"


def test_a_folder_without_an_installation_is_neither_backed_up_nor_made(tmp_path):
    absent = Installation(tmp_path / "mistyped", sqlite=True)

    assert "no such data folder" in absent.refusal("backup", tmp_path / "backup.zip")
    assert list(tmp_path.iterdir()) == []


def as_values(members):
    """In a JSON column, SQLite escapes the letters that PostgreSQL does not."""

    def plain(cell):
        is_json = isinstance(cell, str) and cell.startswith(("[", "{"))
        return json.loads(cell) if is_json else cell

    return {
        name: [[plain(cell) for cell in json.loads(line)] for line in content.splitlines()]
        if name.startswith("tables/")
        else content
        for name, content in members.items()
    }


@needs_services
def test_an_installation_moves_to_sqlite_and_back_in_one_folder_unchanged(taken, empty, tmp_path):
    small, large = Installation(empty.folder, sqlite=True), empty

    small.run("restore", taken.archive)
    small.run("backup", tmp_path / "small.zip")
    assert "qrelsmith.sqlite3 once you have" in large.run("restore", tmp_path / "small.zip")
    assert "from the PostgreSQL database" in large.run("backup", tmp_path / "large.zip")

    first, *later = map(contents, [taken.archive, tmp_path / "small.zip", tmp_path / "large.zip"])
    requeued = {"tables/projects_job.jsonl": b""}
    for manifest, members in later:
        assert as_values(members | requeued) == as_values(first[1] | requeued)
        assert manifest["tables"] == first[0]["tables"]


@needs_services
@pytest.mark.parametrize(
    ("name", "code", "told"),
    [("a\0b", 0, "1 of the values of projects_project.name"), ("a" * 9999, 2, "value too long")],
    ids=["NUL", "too long"],
)
def test_text_that_only_sqlite_can_hold_is_told_of(taken, empty, tmp_path, name, code, told):
    archive = changed(taken.archive, tmp_path / "a.zip", "projects_project", name=name)

    assert told in empty.run("restore", archive, code=code)
