"""Submitting, checking, naming and removing runs."""

import gzip
from html import escape
from pathlib import Path
from urllib.parse import quote

import pytest
from django.conf import settings

from pooling.models import Run
from projects.models import Upload
from tests.campaign import run_jobs, run_text, upload
from tests.remembering import remembered


def run_file(tag="system", doc="a", name="upload.txt"):
    return upload(run_text(tag, {"1": [doc]}), name)


def teams_by_run(campaign):
    run_jobs()
    return {run["name"]: run["team"] for run in campaign.get("runs/")["results"]}


def counts_of(findings):
    return {finding["code"]: finding["count"] for finding in findings}


@pytest.fixture
@remembered
def stocked(campaign):
    campaign.do("topics/", file=upload("1\ttea\n2\tcoffee\n"))
    campaign.do("documents/", file=upload("a\twords\nb\twords\n"))
    return campaign


def test_a_sound_run_says_what_was_read_and_has_no_findings(stocked):
    result = stocked.do("runs/", file=upload(run_text("system", {"1": ["a", "b"], "2": ["b"]})))

    assert result["summary"] == "Added system from upload.txt: 3 results for 2 topics."
    assert result["findings"] == []


@pytest.mark.parametrize(
    ("rest", "found"),
    [
        ("", {"missing_topics": 1}),
        ("2 Q0 a 1 9 s\n02 Q0 a 1 9 s\n", {"unknown_topics": 1}),
        ("2 Q0 a 1 8 s\n2 Q0 b 2 9 s\n", {"ranks_disagree": 1}),
        ("2 Q0 a 1 9 s\n2 Q0 b 2 9 s\n", {"ties": 2}),
        ("2 Q0 y 1 9 s\n2 Q0 z 2 8 s\n", {"no_text": 2}),
        ("2 Q0 a 1 9 other\n", {"mixed_tags": 2}),
    ],
)
def test_each_flaw_of_an_accepted_run_is_reported(stocked, rest, found):
    result = stocked.do("runs/", file=upload("1 Q0 a 1 9 s\n" + rest))

    assert counts_of(result["findings"]) == found
    page = stocked.owner.browser().get(f"/projects/trial/runs/{result['run']}/")
    assert escape(result["notes"][0]) in page.text


def test_findings_follow_later_topics_and_documents(stocked):
    stocked.do("runs/", file=upload(run_text("system", {"1": ["z"], "2": ["a"], "3": ["a"]})))

    stocked.do("topics/", file=upload("3\tcocoa\n"))
    assert counts_of(stocked.get("runs/system/")["findings"]) == {"no_text": 1}
    stocked.do("documents/", file=upload("z\twords\n"))
    assert stocked.get("runs/system/")["findings"] == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [("1 Q0 a 2 8 s", "line 1"), ("1 Q0 b 2 high s", "'high'"), ("1 Q0 b", "columns")],
    ids=["duplicate", "score", "short"],
)
def test_a_broken_run_is_refused_whole_by_file_line_and_cause(campaign, line, cause):
    job = campaign.job("runs/", file=upload(f"1 Q0 a 1 9 s\n{line}\n", "mine.run"), team="Lab")

    assert job["error"].startswith("mine.run, line 2: ")
    assert cause in job["error"]
    assert campaign.counts()["runs"] == Upload.objects.count() == 0


def test_a_run_for_other_topics_is_refused(stocked):
    job = stocked.job("runs/", file=upload(run_text("system", {"77": ["a"]})))

    assert "it has ids like '77', and the project like '1'" in job["error"]
    assert job["question"] is None


def test_the_same_run_again_adds_nothing_even_gzipped(campaign):
    text = run_text("system", {"1": ["a", "b"]})
    campaign.do("runs/", file=upload(text), team="Lab")

    again = campaign.do("runs/", file=upload(gzip.compress(text.encode()), "run.gz"), team="lab")

    assert again["summary"] == "This run is already here as system; nothing was added."
    assert not any("team" in note for note in again["notes"])
    assert campaign.counts()["runs"] == Upload.objects.count() == 1


def test_the_same_run_for_another_team_says_that_the_team_stays(campaign):
    campaign.do("runs/", file=run_file(), team="Lab")

    again = campaign.do("runs/", file=run_file(), team="Shop")

    assert again["notes"][0].startswith("Its team is not changed.")
    assert teams_by_run(campaign) == {"system": "Lab"}


def test_a_run_is_named_by_its_tag_and_then_by_its_file(campaign):
    names = [campaign.do("runs/", file=run_file(doc=doc, name=" my.run "))["run"] for doc in "abc"]

    assert names == ["system", "my.run", "my.run (2)"]


def test_a_run_gets_a_name_even_where_tag_and_file_give_none(campaign):
    names = [campaign.do("runs/", file=run_file("..", doc, " . "))["run"] for doc in "ab"]

    assert names == [". (2)", ". (3)"]


def test_a_name_that_is_asked_for_is_never_replaced_by_another(campaign):
    campaign.do("runs/", file=run_file(doc="a"), name="best")

    job = campaign.job("runs/", file=run_file(doc="b"), name="best")

    assert "another run is named 'best'" in job["error"]
    assert list(teams_by_run(campaign)) == ["best"]


@pytest.mark.parametrize("tag", ["lab/model-v2", "k1=0.9?b=0.4#50%", "größe"])
def test_a_tag_with_slashes_or_signs_can_be_addressed(campaign, tag):
    campaign.do("runs/", file=run_file(tag))
    address = f"{campaign.path}runs/{quote(tag)}/"

    assert campaign.owner.get(address).json()["name"] == tag
    assert campaign.owner.browser().get(f"/{address}").status_code == 200
    assert campaign.owner.send("DELETE", address).status_code == 204


@pytest.mark.parametrize("name", ["..", "a//b", "/a", "a/./b", "a\nb", "x" * 256], ids=len)
def test_a_name_that_no_address_could_carry_is_refused(campaign, name):
    refused = campaign.owner.post(f"{campaign.path}runs/", file=run_file(), name=name)

    assert (refused.status_code, "name" in refused.json()) == (400, True)


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ([], [None, None]),
        (["Lab"], ["Lab", "Lab"]),
        (["", "Shop"], [None, "Shop"]),
        (["Équipe", "équipe"], ["Équipe", "Équipe"]),
    ],
)
def test_several_files_take_one_team_for_all_or_one_each(campaign, sent, kept):
    campaign.owner.post(f"{campaign.path}runs/", file=[run_file("x"), run_file("y")], team=sent)

    assert teams_by_run(campaign) == dict(zip("xy", kept, strict=True))


@pytest.mark.parametrize("more", [{"team": ["Lab", "Shop"]}, {"name": "best"}])
def test_teams_or_a_name_that_do_not_fit_the_files_refuse_them_all(campaign, more):
    files = [run_file(tag) for tag in "xyz"]

    refused = campaign.owner.post(f"{campaign.path}runs/", file=files, **more)

    assert (refused.status_code, more.keys() <= refused.json().keys()) == (400, True)
    assert teams_by_run(campaign) == {}


def test_a_broken_or_empty_file_holds_up_no_other(campaign):
    files = [upload("no run\n", "broken.run"), upload("", "empty.run"), run_file()]
    browser = campaign.owner.browser()

    browser.post("/projects/trial/runs/", {"file": files, "team": "Lab"})

    assert teams_by_run(campaign) == {"system": "Lab"}
    page = browser.get("/projects/trial/runs/").text
    assert "broken.run, line 1: " in page
    assert "empty.run: " in page


def test_removing_a_run_deletes_its_files_and_keeps_what_it_pooled(
    campaign, django_capture_on_commit_callbacks
):
    campaign.stock({"1": ["a", "b"]})
    campaign.do("pools/", depth=2)
    run = Run.objects.get()
    files = [Path(settings.MEDIA_ROOT, each.name) for each in (run.ranked, run.upload.file)]
    assert all(file.exists() for file in files)

    with django_capture_on_commit_callbacks(execute=True):
        campaign.owner.send("DELETE", f"{campaign.path}runs/system/")

    assert not any(file.exists() for file in files)
    assert (campaign.counts()["runs"], campaign.counts()["items"]) == (0, 2)
    assert campaign.get("pools/")["results"][0]["runs"][0]["name"] == "system"


def test_a_removed_run_can_be_submitted_again(campaign):
    campaign.do("runs/", file=run_file())

    campaign.owner.browser().post(
        "/projects/trial/runs/system/", {"action": "remove", "confirmed": "yes"}
    )

    assert campaign.do("runs/", file=run_file())["added"]


def test_one_change_to_uploaded_qrels_makes_no_topic_of_theirs_unknown(campaign):
    campaign.do("releases/", name="old", file=upload("1 0 a 1\n2 0 a 1\n"))
    campaign.owner.post(f"{campaign.path}exclusions/", topic="1", doc="a", reason="spam")
    assert campaign.counts()["topics"] == 1

    added = campaign.do("runs/", file=upload(run_text("system", {"2": "a"})))

    assert added["findings"] == []
    checks = campaign.get(f"receipts/{added['receipt']}/")["checks"]
    assert {each["check"]: each["result"] for each in checks}["no_text"] == "not checked"
    assert "no topics yet" in campaign.owner.post(f"{campaign.path}pools/").text
