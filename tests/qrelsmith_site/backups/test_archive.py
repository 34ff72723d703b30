import errno
import json
import os
from zipfile import ZipFile

import pytest

from qrelsmith.errors import InputError
from qrelsmith_site.backups.new_file import new_file
from tests.qrelsmith_site.backups.installations import MANIFEST, contents, written
from workflows.archiving.archive import Table, verified, writing


@pytest.fixture
def archive(tmp_path):
    with new_file(tmp_path / "backup.zip") as file, writing(file) as writer:
        writer.add("files/projects/1/qrels.txt", [b"t 0 d 1\n"])
        writer.add("tables/notes.jsonl", [b"[1]\n", b"[2]\n"])
        writer.add("secret-key", [b"key"])
        writer.finish(["notes.0001_initial"], {"notes": Table(["id"], rows=2, last_id=5)})
    return tmp_path / "backup.zip"


def refusal(path):
    with pytest.raises(InputError) as refused, verified(path):
        pass
    assert refused.value.file == str(path)
    return refused.value.cause


def read(path):
    with verified(path) as found:
        return found.manifest, [found.zipped.read(name) for name in found.manifest.sha256]


def test_any_changed_byte_is_refused_unless_it_changes_nothing_that_is_read(archive):
    whole, expected, refused = archive.read_bytes(), read(archive), 0
    for place in range(len(whole)):
        archive.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            assert read(archive) == expected
        except InputError:
            refused += 1

    assert refused > len(whole) / 2


def test_an_archive_that_is_cut_short_is_refused(archive):
    archive.write_bytes(archive.read_bytes()[:-30])

    assert "damaged or cut short" in refusal(archive)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"secret-key": b"other"}, "'secret-key' does not match its checksum"),
        ({"tables/notes.jsonl": None}, "'tables/notes.jsonl' is missing"),
        ({MANIFEST: None}, "is not a qrelsmith backup"),
        ({MANIFEST: b"[]"}, "is incomplete"),
        ({MANIFEST: b'{"format": 2, "version": "9.0"}'}, "made by a newer qrelsmith ('9.0')"),
    ],
)
def test_an_archive_that_was_packed_again_with_a_change_is_refused(archive, change, cause):
    manifest, members = contents(archive)
    with ZipFile(archive, "w") as zipped:
        for name, content in (members | {MANIFEST: json.dumps(manifest)} | change).items():
            if content is not None:
                zipped.writestr(name, content)

    assert cause in refusal(archive)


def test_what_is_no_archive_is_refused(tmp_path):
    (tmp_path / "qrels.txt").write_text("t 0 d 1\n")

    assert refusal(tmp_path / "qrels.txt") == "is not a qrelsmith backup"
    assert "No such file" in refusal(tmp_path / "absent.zip")
    assert "cannot be read" in refusal(tmp_path)


@pytest.mark.parametrize("name", ["../key", "a/../../key", "/key", "..\\key", "C:key", "a/", "."])
def test_a_file_cannot_be_named_outside_its_folder(archive, name):
    manifest, members = contents(archive)
    written(archive, manifest, members | {f"files/{name}": b"text"})

    assert "outside the data folder" in refusal(archive)


def test_a_file_that_is_there_is_never_replaced(tmp_path):
    path = tmp_path / "backup.zip"

    with pytest.raises(InputError, match="already exists"), new_file(path):
        path.write_text("made meanwhile")
    with pytest.raises(InputError, match="already exists"), new_file(path):
        pytest.fail("It should be refused before any work is done.")

    assert [each.read_text() for each in tmp_path.iterdir()] == ["made meanwhile"]


def test_a_disk_that_fills_leaves_no_file(tmp_path):
    with pytest.raises(InputError, match="No space"), new_file(tmp_path / "backup.zip"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    assert list(tmp_path.iterdir()) == []
