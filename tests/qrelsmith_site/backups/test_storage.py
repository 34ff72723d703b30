"""Files in a storage that QRELSMITH_STORAGE chooses, and on the disk."""

import errno
import hashlib
import io
import os
import time
import uuid
from contextlib import ExitStack
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage, storages

from evaluation.models import Score
from projects import drafts
from projects.job_runner import run_next
from projects.models import Lane, Upload
from projects.recovery import recover
from qrelsmith.errors import InputError
from qrelsmith_site import storage
from qrelsmith_site.celery import app
from qrelsmith_site.data_folder import told_plainly
from qrelsmith_site.settings import stores
from tests.campaign import run_jobs, upload
from tests.qrelsmith_site.backups.buckets import KEYS, ONLY_THE_MOCK, Bucket, mock_s3
from tests.qrelsmith_site.backups.conftest import client, counts_when_idle
from tests.qrelsmith_site.backups.installations import Installation, contents
from tests.serving import SERVICES, running, server


@pytest.fixture(scope="module")
def endpoint():
    with pytest.MonkeyPatch.context() as patch, mock_s3() as address:
        for name, value in ONLY_THE_MOCK.items():
            patch.setenv(name, value)
        yield address


@pytest.fixture
def bucket(endpoint):
    return Bucket(endpoint, uuid.uuid4().hex)


@pytest.fixture
def choose(settings):
    """For this process."""
    usual = default_storage.backend

    def chosen(setting):
        settings.CHOSEN_STORAGE = setting
        vars(storages["default"]).pop("backend", None)

    yield chosen
    default_storage.backend = usual


def test_an_installation_moves_to_s3_and_runs_a_campaign_with_no_folder_shared(
    taken, empty, bucket, tmp_path
):
    key = (taken.source.folder / "secret-key").read_text()
    shared = bucket.environment(key)
    empty.environment |= shared
    assert "signs in again" not in empty.run("restore", taken.archive)
    assert bucket.files() == taken.source.files()

    with ExitStack() as started:
        (address, *_) = started.enter_context(server("serve", empty.folder, jobs=False, **shared))
        if SERVICES:
            shared["DATABASE_URL"] = empty.environment["DATABASE_URL"]
            for name in ("worker", "beat"):
                started.enter_context(running(name, tmp_path / name, **shared))
        owner = client(address, taken.tokens["owner"])
        assert owner.get("projects/p/releases/v1/qrels/").content == taken.qrels

        owner.post("projects/", json={"slug": "q", "name": "Q"})
        for what, text in {
            "topics": b"t\ttea\n",
            "documents": b"a\tcoffee\nb\ttea\n",
            "runs": b"t Q0 a 1 2 run\nt Q0 b 2 1 run\n",
        }.items():
            owner.post(f"projects/q/{what}/", files={"file": text})
        owner.post("projects/q/pools/", json={"depth": 2, "judgments_per_item": 1})
        counts_when_idle(owner, "q")
        for _ in range(2):
            shown = owner.post("projects/q/assignments/next/").json()
            grade = {"a": 0, "b": 3}[shown["document"]["id"]]
            owner.post(f"assignments/{shown['id']}/judgment/", json={"grade": grade})
        owner.post("projects/q/releases/", json={"name": "v1"})
        counts_when_idle(owner, "q")

        bundle = ZipFile(io.BytesIO(owner.get("projects/q/releases/v1/bundle/").content))
        assert bundle.read("qrels.txt") == b"t 0 a 0\nt 0 b 3\n"
        scores = owner.get("projects/q/releases/v1/scores/", params={"measure": "RR"}).json()
        assert [(each["run"], each["value"]) for each in scores["results"]] == [("run", 1 / 2)]

        saver = Installation(tmp_path / "saver") if SERVICES else empty
        saver.environment = empty.environment
        saver.run("backup", tmp_path / "s3.zip")
        held = {name: hashlib.sha256(each).hexdigest() for name, each in bucket.files().items()}
        manifest, members = contents(tmp_path / "s3.zip")
        assert {name: manifest["sha256"][f"files/{name}"] for name in held} == held
        assert members["secret-key"] == key.encode()

        folder = min(set(held) - set(taken.source.files())).rsplit("/", 2)[0]
        bucket.s3.put_object(Key=f"ours/{folder}/runs/left-by-a-crash", Body=b"x")
        owner.post("projects/q/delete/", json={"name": "Q"})
        deadline = time.monotonic() + 60
        while len(empty.sql("SELECT id FROM projects_project")) > 1:
            assert time.monotonic() < deadline
            time.sleep(0.1)

    assert bucket.files() == taken.source.files()
    assert list(tmp_path.glob("*/files")) == []


@pytest.mark.parametrize(
    "text",
    [
        "s3://id:hush@bucket",
        '["hush"]',
        '{"OPTIONS": {"secret_key": "hush"}}',
        '{"BACKEND": "a.B", "OPTIONS": "hush"}',
        '{"BACKEND": "a.B", "secret_key": "hush"}',
    ],
)
def test_a_setting_of_the_wrong_form_is_refused_and_not_repeated(text):
    with pytest.raises(InputError, match="QRELSMITH_STORAGE must be JSON like") as raised:
        stores._storage(text)

    assert "hush" not in str(raised.value)


def test_processes_that_share_no_folder_must_be_given_their_key(monkeypatch):
    monkeypatch.setattr(stores, "_URL", "postgresql:///rows")

    with pytest.raises(InputError, match="needs QRELSMITH_SECRET_KEY"):
        stores._storage('{"BACKEND": "a.B"}')


@pytest.mark.parametrize(
    ("backend", "options", "cause"),
    [
        ("nowhere.Storage", {}, "No module named 'nowhere'"),
        ("pathlib.Path", {}, "pathlib.Path is not a Django storage backend"),
        (None, {"buket": "b"}, "Invalid setting 'buket'"),
        (None, {"bucket_name": "absent"}, "The specified bucket does not exist"),
        (None, {"bucket_name": f"{KEYS['secret_key']}!"}, 'Invalid bucket name "***!"'),
    ],
)
def test_a_storage_that_does_not_work_is_told_of_in_one_line(
    bucket, choose, tmp_path, backend, options, cause
):
    choose({"BACKEND": backend} if backend else bucket.setting(**options))

    with pytest.raises(InputError) as raised, told_plainly(tmp_path):
        storage.try_out()

    (line,) = str(raised.value).splitlines()
    assert line.startswith("the storage of QRELSMITH_STORAGE cannot be used (")
    assert cause in line


def test_without_the_extra_a_command_stops_and_names_it(bucket, tmp_path):
    fresh = Installation(tmp_path, sqlite=True)
    fresh.environment |= bucket.environment("0123456789" * 5)
    without = "import sys; sys.modules['storages'] = None"

    assert "with its extra `s3`" in fresh.refusal("user", "add", "a", first=without)


def test_a_file_on_s3_replaces_no_other_and_can_be_read_again(bucket, choose):
    choose(bucket.setting())
    first, second = (default_storage.save("a", ContentFile(text)) for text in (b"one", b"two"))
    stored = Upload(file=first).file

    for _ in range(2):
        with stored.open("rb"):
            assert (stored.seek(1), stored.read(), stored.size) == (1, b"ne", 3)
    assert bucket.files() == {first: b"one", second: b"two"}
    with pytest.raises(FileNotFoundError):
        default_storage.open("b")


def test_while_the_storage_fails_uploads_are_turned_away_and_jobs_can_be_retried(
    campaign, bucket, choose
):
    choose(bucket.setting())
    job = campaign.owner.post(f"{campaign.path}topics/", file=upload("1\ttea\n")).json()["job"]
    choose(bucket.setting(endpoint_url="no address"))

    campaign.owner.client.raise_request_exception = False
    answer = campaign.owner.post(f"{campaign.path}topics/", file=upload("2\tcoffee\n"))
    run_jobs()
    told = campaign.owner.get(f"jobs/{job}/").json()["error"]
    choose(bucket.setting())
    campaign.owner.post(f"jobs/{job}/retry/")

    assert "stored files. Retry this once the storage is back" in told
    assert answer.status_code == 503
    assert answer.json()["detail"].startswith("The server cannot reach its stored files.")
    assert campaign.counts()["topics"] == len(bucket.files()) == 1


def test_what_a_crash_leaves_on_s3_is_cleared_away(db, bucket, choose, monkeypatch):
    choose(bucket.setting())
    drafts.Drafts().save(Upload(project_id=1).file, "upload", ContentFile(b"x"))
    drafts.clear_abandoned()
    assert b"x" in bucket.files().values()

    monkeypatch.setattr(drafts, "ABANDONED_AFTER_SECONDS", 0)
    drafts.clear_abandoned()

    assert bucket.files() == {}


def test_scoring_goes_on_by_itself_once_the_storage_is_back(campaign, bucket, choose):
    choose(bucket.setting())
    campaign.stock({"t": ["a"]})
    campaign.owner.post(f"{campaign.path}releases/", name="v1", file=upload("t 0 a 1\n"))
    run_next(app, Lane.CHANGES)
    choose(bucket.setting(endpoint_url="no address"))
    run_jobs()
    assert not Score.objects.exists()

    choose(bucket.setting())
    recover()
    run_jobs()

    assert Score.objects.exists()


def test_a_process_that_cannot_see_the_files_says_so(campaign, bucket, choose, caplog):
    campaign.do("topics/", file=upload("1\ttea\n"))
    storage.warn_if_files_are_elsewhere()
    assert caplog.text == ""

    choose(bucket.setting())
    storage.warn_if_files_are_elsewhere()

    assert "QRELSMITH_STORAGE: lacks the files that the database names" in caplog.text


def test_a_file_and_its_folders_are_on_the_disk_before_its_row(campaign, settings, monkeypatch):
    rows_when_flushed = {}

    def flush(handle):
        rows_when_flushed[os.fstat(handle).st_ino] = Upload.objects.count()

    monkeypatch.setattr(os, "fsync", flush)
    campaign.owner.post(f"{campaign.path}topics/", file=upload("1\ttea\n"))

    file = Path(Upload.objects.get().file.path)
    assert file.parents[4] == settings.DATA_DIR
    assert {rows_when_flushed.get(each.stat().st_ino) for each in (file, *file.parents[:5])} == {0}


def test_a_file_that_fills_the_disk_is_not_left_on_it(settings, tmp_path):
    class TooLarge(ContentFile):
        def chunks(self):
            yield b"half"
            raise OSError(errno.ENOSPC, "No space left on device")

    settings.MEDIA_ROOT = tmp_path
    with pytest.raises(OSError, match="No space left"):
        default_storage.save("a", TooLarge(b""))

    assert list(tmp_path.iterdir()) == []
