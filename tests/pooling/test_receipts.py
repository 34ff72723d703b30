"""Receipts."""

import gzip
import shutil
import subprocess

import pytest

from tests.campaign import run_text, upload


def results_of(receipt):
    return {check["check"]: check["result"] for check in receipt["checks"]}


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="sha256sum is not installed")
def test_sha256sum_checks_the_file_as_it_was_sent_against_its_receipt(task, tmp_path):
    packed, name = gzip.compress(run_text("a", {"1": ["a"]}).encode()), "my größe.run.gz"
    task.campaign.change(name="Two\nlines")
    [receipt] = task.receipts(
        task.lab, task.lab.post(f"{task.path}runs/", file=upload(packed, name))
    )
    text = task.lab.browser().get(f"/{task.path}receipts/{receipt['id']}/?download").content

    def verifies(content):
        (tmp_path / name).write_bytes(content)
        command = ["sha256sum", "--strict", "-c"]
        return not subprocess.run(command, input=text, cwd=tmp_path, capture_output=True).returncode

    assert verifies(packed)
    assert not verifies(gzip.decompress(packed))
    assert (receipt["size"], receipt["submitted_by"], receipt["team"]) == (
        len(packed),
        "lab",
        "Lab",
    )


@pytest.mark.parametrize(
    ("text", "outcome", "expected"),
    [
        ("1 Q0 a 1 9 s\n1 Q0 b 2 9 s\n", "accepted", {"ties": "warning", "format": "passed"}),
        ("1 Q0 a\n", "refused", {"format": "failed", "ties": "not checked"}),
        ("7 Q0 a 1 9 s\n", "refused", {"format": "passed", "common_topic": "failed"}),
    ],
)
def test_a_receipt_has_the_result_of_each_check(task, text, outcome, expected):
    [receipt] = task.receipts(task.lab, task.lab.post(f"{task.path}runs/", file=upload(text)))

    assert receipt["outcome"] == outcome
    assert expected.items() <= results_of(receipt).items()
    assert outcome in task.lab.browser().get(f"/{task.path}receipts/{receipt['id']}/").text


def test_a_job_that_crashes_leaves_a_receipt_that_says_so(task, monkeypatch):
    monkeypatch.setattr("pooling.run_import.write_ranked", lambda ranking: 1 / 0)

    [receipt] = task.submit(task.lab, "a")

    assert receipt["outcome"] == "refused"
    assert "went wrong on the server" in receipt["reason"]


def test_receipts_outlive_replacement_withdrawal_and_their_team(task):
    [first] = task.submit(task.lab, "a")
    task.at("2030-01-02T00:00Z")
    [second] = task.receipts(task.lab, task.replace(task.lab, "a", "better"))
    task.at("2030-01-03T00:00Z")

    task.call(task.lab, "DELETE", "runs/a/")
    task.call(task.owner, "DELETE", task.team("Lab"))

    assert task.lab.get(f"{task.path}receipts/").json()["results"] == [
        second | {"withdrawn": "2030-01-03T00:00:00Z"},
        first | {"replaced": "2030-01-02T00:00:00Z"},
    ]


def test_a_team_sees_its_own_receipts_only_even_for_a_run_that_is_shown_to_all(task):
    task.campaign.change(teams_see_each_other=False)
    [receipt] = task.submit(task.owner, "secret", team="Lab")
    task.campaign.change("runs/secret/", shown_to_all=True)
    address, browser = f"{task.path}receipts/{receipt['id']}/", task.shop.browser()

    assert task.lab.get(address).status_code == 200
    for answer in (
        task.shop.get(address),
        task.shop.get(f"{address}text/"),
        browser.get(f"/{address}"),
    ):
        assert answer.status_code == 404
    for page in ("runs/", "runs/secret/", "receipts/", "receipts/?csv"):
        assert receipt["id"] not in browser.get(f"/{task.path}{page}").text
    shown = task.shop.get(f"{task.path}runs/secret/").json()
    assert (shown["receipt"], shown["priority"]) == (None, None)

    task.campaign.change("runs/secret/", team="Shop")
    assert (task.lab.get(address).status_code, task.shop.get(address).status_code) == (404, 200)
