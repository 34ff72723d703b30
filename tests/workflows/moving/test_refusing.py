"""Whatever is wrong with an archive, the installation stays as it was."""

import errno
import hashlib
import io
import json
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_BZIP2, ZipFile

import pytest
from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage

from pooling.models import Item
from projects.models import Job, JobState, Project, Topic, Upload
from tests.campaign import run_jobs, upload
from tests.judging import steps
from tests.remembering import remembered
from tests.workflows.moving.projects_to_move import administrator, exported, send
from workflows.archiving.archive import PROJECT
from workflows.moving import importing, people, reading
from workflows.undoing import clearing

MANIFEST = "qrelsmith-project.json"


@pytest.fixture
@remembered
def source(campaign):
    [judge] = steps.pooled(campaign, people=["judge"])
    steps.vote(campaign, judge, 1)
    campaign.do("releases/", name="v1")
    campaign.admin, campaign.archive = administrator(), exported(campaign)
    return campaign


class Edited:
    """An archive that is packed again, with checksums that are right."""

    def __init__(self, archive):
        with ZipFile(io.BytesIO(archive)) as zipped:
            self.members = {name: zipped.read(name) for name in zipped.namelist()}
        self.manifest = json.loads(self.members.pop(MANIFEST))

    def set(self, table, **values):
        """In its first row."""
        first, *rest = self.members[f"tables/{table}.jsonl"].splitlines(keepends=True)
        row = dict(zip(self.manifest["tables"][table]["columns"], json.loads(first), strict=True))
        line = json.dumps(list((row | values).values())).encode()
        self.members[f"tables/{table}.jsonl"] = b"".join([line, b"\n", *rest])
        return self

    def packed(self, **options):
        sha256 = {name: hashlib.sha256(held).hexdigest() for name, held in self.members.items()}
        with ZipFile(file := io.BytesIO(), "w", **options) as zipped:
            for name, held in self.members.items():
                zipped.writestr(name, held)
            zipped.writestr(MANIFEST, json.dumps(self.manifest | {"sha256": sha256}))
        return file.getvalue()


def everything():
    models = apps.get_models(include_auto_created=True)
    rows = [list(model._base_manager.order_by("pk").values_list()) for model in models]
    return rows, sorted(Path(settings.MEDIA_ROOT).rglob("*"))


@pytest.fixture(autouse=True)
def no_files_of_other_tests():
    """Their rows were rolled back, and an id that is given again would find them."""
    clearing._clear_folder("projects")


def refusal(source, archive, status=400):
    before = everything()
    sent = send(source.admin, archive, slug="copy")
    assert (sent.status_code, everything()) == (status, before), sent.content
    return sent.json()["detail"]


def test_what_is_damaged_or_no_project_is_refused_by_name(source):
    whole, middle = source.archive, len(source.archive) // 3
    with ZipFile(backup := io.BytesIO(), "w") as zipped:
        zipped.writestr("qrelsmith-backup.json", "{}")

    assert refusal(source, b"t 0 d 1\n") == "project.zip: is not a qrelsmith project archive"
    assert "it has no qrelsmith-project.json" in refusal(source, backup.getvalue())
    assert "damaged" in refusal(source, whole[:-30])
    assert "damaged" in refusal(source, whole[:middle] + bytes(200) + whole[middle + 200 :])
    assert "Deflate" in refusal(source, Edited(whole).packed(compression=ZIP_BZIP2))


def test_an_archive_of_a_newer_version_is_refused(source):
    edited = Edited(source.archive)
    edited.manifest["version"] = "9.0"
    edited.manifest["migrations"].append("projects.9999_later")

    assert "newer qrelsmith ('9.0'). Upgrade, then import it." in refusal(source, edited.packed())


@pytest.mark.parametrize(
    ("table", "values", "told"),
    [
        ("judging_judgment", {"grade": "high"}, "grade holds a value of the wrong type"),
        ("judging_judgment", {"created": "yesterday"}, "judging_judgment cannot be loaded"),
        ("judging_judgment", {"evidence": "[" * 100_000}, "judging_judgment cannot be loaded"),
        ("judging_judgment", {"id": 2**70}, "judging_judgment cannot be loaded"),
        ("pooling_item", {"votes": 5}, "exact_overlap"),
        ("pooling_pool", {"runs": '[{"id": "1"}]'}, "pooling_pool cannot be loaded"),
        ("judging_release", {"qrels": "../secret-key"}, "'../secret-key' is missing"),
        ("judging_assessor", {"user_id": 999}, "row 999 of projects_user"),
        ("projects_user", {"username": "two words"}, "cannot be a username"),
    ],
)
def test_a_row_that_does_not_fit_leaves_nothing_behind(source, table, values, told):
    assert told in refusal(source, Edited(source.archive).set(table, **values).packed())


def test_no_row_can_point_into_another_project(source):
    theirs = Topic.objects.create(project=Project.objects.create(slug="other"), key="t")
    edited = Edited(source.archive).set("pooling_item", topic_id=theirs.pk)

    assert f"row {theirs.pk} of projects_topic, which is missing" in refusal(
        source, edited.packed()
    )


def test_nor_can_a_job_or_the_name_of_a_file(source):
    theirs = Upload.objects.first()
    job = {"kind": "workflows.discard_texts", "arguments": '{"upload": 999}', "state": "queued"}
    edited = Edited(source.archive).set("projects_job", **job)
    edited.members[f"files/{theirs.file.name}"] = b"something else"

    assert send(source.admin, edited.packed(), slug="copy").status_code == 201

    copy = Project.objects.get(slug="copy")
    arrived = copy.jobs.get(kind=job["kind"])
    assert (arrived.state, arrived.arguments) == (JobState.FAILED, {"upload": -1})
    assert copy.uploads.first().file.name.startswith(f"projects/{copy.pk}/uploads/")
    assert Path(theirs.file.path).read_text() == "t\tquery t\n"


def test_a_file_cannot_be_named_outside_the_storage(source):
    edited = Edited(source.archive).set("judging_release", qrels="../../x")
    edited.members["files/../../x"] = b"text"

    assert "outside the data folder" in refusal(source, edited.packed())


@pytest.mark.parametrize(
    ("name", "value", "told"),
    [
        ("PROJECT", replace(PROJECT, most_members=5), "more than the 5 files"),
        ("PROJECT", replace(PROJECT, most_bytes=1024), "unpacks to more than"),
        ("MOST_ROWS", 10, "more than the 10 rows"),
        ("MOST_IN_A_ROW", 50, "a row is longer than the limit"),
    ],
)
def test_an_archive_past_a_limit_is_refused(source, monkeypatch, name, value, told):
    monkeypatch.setattr(reading, name, value)

    assert told in refusal(source, source.archive)


def test_a_table_cannot_have_more_rows_than_it_states(source):
    edited = Edited(source.archive)
    edited.manifest["tables"]["projects_job"]["rows"] = 1

    assert "number of rows" in refusal(source, edited.packed())


def test_a_disk_that_fills_leaves_nothing_behind(source, monkeypatch):
    save = default_storage.save

    def until_a_release(name, content):
        if "/releases/" in name:
            raise OSError(errno.ENOSPC, "No space left on device")
        return save(name, content)

    monkeypatch.setattr(default_storage, "save", until_a_release)
    source.admin.client.raise_request_exception = False

    assert "room" in refusal(source, source.archive, status=507)


def test_it_is_out_of_sight_until_its_end_and_a_crash_is_cleared_away(source, monkeypatch):
    def crash(*_):
        assert Item.objects.count() == 2
        assert len(source.owner.get("projects/").json()["results"]) == 1
        raise importing.Conflict("As if killed")

    before = everything()
    with monkeypatch.context() as patch:
        patch.setattr(people, "keep_names_apart", crash)
        patch.setattr(clearing, "clear_at_once", lambda _: None)
        assert (
            send(source.admin, source.archive, slug="copy", same=["trial-owner"]).status_code == 409
        )

    clearing.resume()
    run_jobs()

    assert everything() == before


def test_a_server_that_starts_meanwhile_does_not_clear_away_half_of_it(source, monkeypatch):
    monkeypatch.setattr(people, "keep_names_apart", lambda *_: clearing.resume() or [])

    assert "A server started meanwhile" in refusal(source, source.archive, status=409)


def test_a_short_name_that_is_taken_is_refused_and_a_preview_makes_nothing(source):
    before = everything()

    taken = send(source.admin, source.archive)
    preview = send(source.admin, source.archive, "?preview=true", slug="copy")

    assert taken.json()["slug"] == ["The short name “trial” is taken."]
    assert [each["account"] for each in preview.json()["people"]] == ["judge-2", "trial-owner-2"]
    assert everything() == before


def test_an_export_waits_for_a_job_and_never_lacks_a_file(source):
    source.owner.post(f"{source.path}topics/", file=upload("u\tcoffee\n"))
    busy = source.owner.post(f"{source.path}archive/")
    run_jobs()
    default_storage.delete(Job.objects.exclude(upload=None).latest("pk").upload.file.name)
    lost = source.owner.post(f"{source.path}archive/")

    assert (busy.status_code, lost.status_code) == (409, 409)
    assert "A job is under way (Import topics)" in busy.json()["detail"]
    assert "is missing, so nothing is exported" in lost.json()["detail"]
