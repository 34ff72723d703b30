"""Many runs in one zip or tar."""

import hashlib
import io
import tarfile
import zipfile

import pytest

from tests.campaign import run_jobs, run_text, upload
from tests.pooling.shared_task import LATE, SharedTask
from tests.workflows.uploading.asking import page_of


def runs(*tags, topic="1"):
    return {f"runs/{tag}.txt": run_text(tag, {topic: [tag]}).encode() for tag in tags}


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


@pytest.fixture
def task(campaign, monkeypatch):
    return SharedTask(campaign, monkeypatch)


def submit(task, content):
    return task.receipts(task.lab, task.lab.post(f"{task.path}runs/", file=upload(content, "all")))


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_each_member_has_its_own_receipt_and_outcome_within_the_teams_limit(task, pack):
    task.set(run_limit=2)
    files = runs("a") | {"broken": b"1 Q0 a 1 high broken\n"} | runs("b", "c")

    receipts = submit(task, pack(files))

    assert [each["outcome"] for each in receipts] == ["accepted", "refused", "accepted", "refused"]
    assert "broken, line 1" in receipts[1]["reason"]
    assert "limit of 2" in receipts[3]["reason"]
    assert {each["filename"]: each["sha256"] for each in receipts} == {
        name: hashlib.sha256(content).hexdigest() for name, content in files.items()
    }
    assert task.runs("team") == {"a": "Lab", "b": "Lab"}


def test_the_members_of_a_late_archive_are_late(task):
    task.at(LATE)

    submit(task, zipped(runs("a", "b")))

    assert task.runs("late") == {"a": True, "b": True}


def test_a_damaged_archive_has_a_receipt_that_says_how_far_it_was_read(task):
    receipts = submit(task, zipped(runs("a", "b")).replace(b"Q0 b", b"Q0 x"))

    assert [(each["filename"], each["outcome"]) for each in receipts] == [
        ("runs/a.txt", "accepted"),
        ("all", "refused"),
    ]
    assert "damaged. Submitted before the fault: 1 file" in receipts[1]["reason"]


def test_one_name_cannot_be_that_of_several_runs(campaign):
    several = upload(zipped(runs("a", "b")))

    refused = campaign.owner.post(f"{campaign.path}runs/", file=several, name="mine")
    single = campaign.do("runs/", file=upload(zipped(runs("a"))), name="mine")

    assert (refused.status_code, single["run"], campaign.counts()["runs"]) == (400, "mine", 1)


def test_the_form_that_compares_two_runs_takes_no_archive_of_many(campaign):
    files = {"release": upload("1 0 a 1\n"), "run": upload(zipped(runs("a", "b")))}

    page = campaign.owner.browser().post("/projects/trial/compare/files/", files)

    assert "Choose a single run" in page.text


def test_one_answer_serves_all_the_members_that_ask_the_same(campaign):
    campaign.do("topics/", file=upload("1\ttea\n"))
    files = runs("a", "b", topic="01") | runs("c", topic="001") | runs("d", topic="01")
    job, browser = campaign.job("runs/", file=upload(zipped(files))), campaign.owner.browser()
    page = browser.get(page_of(job))
    others = " ".join(str(each.pk) for each in page.context["others"])

    browser.post(page_of(job), {"text": "01 = 1", "others": others})
    run_jobs()

    assert "2 other files" in page.text
    assert [run["name"] for run in campaign.get("runs/")["results"]] == ["a", "b", "d"]
