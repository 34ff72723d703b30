"""Files that spell the project's topic ids otherwise."""

import json

import pytest

from tests.campaign import body_of, run_jobs, run_text, upload
from tests.pooling.shared_task import LATE, SharedTask
from tests.workflows.uploading.asking import answer, page_of, queries

TOPICS = "051\ttea\n100\tmilk\n"
QRELS = "51 0 a 1\n100 0 b 1\n"
RUN = run_text("mine", {"51": ["a"], "100": ["b"]})
LABELS = "topic,doc,assessor,grade\n51,a,Ann,1\n100,b,Ann,1\n"
GRADED = [("runs/", RUN, {}), ("releases/", QRELS, {"name": "v1"}), ("labels/", LABELS, {})]


def precision(campaign):
    [row] = campaign.get("releases/v1/scores/", measure="P@1")["results"]
    return row["value"]


@pytest.mark.parametrize(
    ("route", "text", "more"),
    [
        *GRADED,
        ("quality/known-answers/", QRELS, {"use": "check"}),
        ("traits/", "topic,tags\n51,hot\n", {}),
        ("wordings/", "51\tchai\n", {}),
    ],
)
def test_a_mapping_is_offered_and_never_made_unasked(campaign, route, text, more):
    campaign.do("topics/", file=upload(TOPICS))

    job = campaign.job(route, file=upload(text), **more)
    assert job["question"] == {"about": "topic_ids", "guess": {"51": "051"}}
    assert "51 as 051" in job["error"]

    result = answer(campaign.owner, job, topic_ids=job["question"]["guess"])["result"]
    assert "51 as 051" in result["notes"][0]
    assert not any("lacks" in note or "unknown" in note.lower() for note in result["notes"])
    assert queries(campaign).keys() == {"051", "100"}


def test_qrels_that_number_the_topics_by_position_are_asked_about(campaign):
    ids = [1, 2, 4, 8, 9, 10, 12, 13, 15, 18]
    campaign.do("topics/", file=upload("".join(f"{n}\tquery {n}\n" for n in ids)))
    qrels = "".join(f"{place} 0 for-{n} 1\n" for place, n in enumerate(ids, 1))

    job = campaign.job("releases/", file=upload(qrels), name="v1")
    assert "by position. Say whether to read 3 as 4, 4 as 8" in job["error"]
    answer(campaign.owner, job, topic_ids=job["question"]["guess"])

    released = body_of(campaign.owner.get(f"{campaign.path}releases/v1/qrels/")).decode()
    assert set(released.splitlines()) == {f"{n} 0 for-{n} 1" for n in ids}


@pytest.mark.parametrize("start", [11, 6])
def test_a_second_batch_of_as_many_topics_is_not_asked_about(campaign, start):
    for ids in (range(1, 11), range(start, start + 10)):
        campaign.do("topics/", file=upload("".join(f"{n}\tquery {n}\n" for n in ids)))

    assert len(queries(campaign)) == start + 9


@pytest.mark.parametrize(("route", "text", "more"), GRADED)
def test_topics_that_come_later_are_offered_the_ids_in_use(campaign, route, text, more):
    campaign.do(route, file=upload(text), **more)

    job = campaign.job("topics/", file=upload(TOPICS))
    answer(campaign.owner, job, topic_ids=job["question"]["guess"])

    assert queries(campaign) == {"51": "tea", "100": "milk"}


@pytest.mark.parametrize(("route", "text", "more"), GRADED)
def test_the_files_ids_can_be_kept(campaign, route, text, more):
    campaign.do("topics/", file=upload("MB051\ttea\nMB100\tmilk\n"))
    job = campaign.job(route, file=upload(text), **more)
    assert job["question"]["guess"] == {"51": "MB051", "100": "MB100"}

    campaign.owner.browser().post(page_of(job), {"action": "keep", "text": "51 = MB051"})
    run_jobs()

    kept = campaign.get("jobs/", state="done")["results"]
    [result] = (each["result"] for each in kept if each["title"] == job["title"])
    assert "MB051" not in " ".join(note for note in result["notes"] if " as " in note)


def test_a_run_is_held_to_the_qrels_where_there_are_no_topics(campaign):
    campaign.do("releases/", name="v1", file=upload(QRELS))
    job = campaign.job("runs/", file=upload(RUN.replace("51 ", "051 ", 1)))
    browser = campaign.owner.browser()
    assert "051 = 51" in browser.get(page_of(job)).text

    assert "Write line 2" in browser.post(page_of(job), {"text": "051 = 51\r\nwhat"}).text
    back = browser.post(f"{page_of(job)}?next=/projects/trial/?j={job['id']}", {"text": "051=51"})
    run_jobs()

    assert precision(campaign) == 1
    assert campaign.owner.get(f"jobs/{back.url.partition('=')[2]}/").json()["state"] == "done"


def test_a_release_has_the_mapped_ids_and_records_the_mapping(campaign):
    campaign.do("topics/", file=upload(TOPICS))

    campaign.do("releases/", name="v1", file=upload(QRELS), topic_ids='{"51": "051"}')

    manifest = json.loads(body_of(campaign.owner.get(f"{campaign.path}releases/v1/manifest/")))
    assert campaign.qrels("v1") == {("051", "a"): 1, ("100", "b"): 1}
    assert manifest["read_with"] == {"topic_ids": {"51": "051"}}


def test_an_answered_run_keeps_its_receipt_and_its_time(campaign, monkeypatch):
    task, padded = SharedTask(campaign, monkeypatch), run_text("padded", {"001": ["a"]})
    sent = task.lab.post(f"{task.path}runs/", file=upload(padded))
    [before], job = task.receipts(task.lab, sent), {"id": sent.json()["job"]}
    assert page_of(job) in task.lab.browser().get(f"/projects/trial/receipts/{before['id']}/").text
    task.at(LATE)

    too_late = task.lab.post(f"jobs/{job['id']}/answer/", topic_ids={"001": "1"})
    answer(task.owner, job, topic_ids={"001": "1"})

    [after] = task.lab.get(f"{task.path}receipts/").json()["results"]
    assert (too_late.status_code, before["outcome"]) == (409, "refused")
    assert (after["outcome"], after["reason"], after["late"]) == ("accepted", "", False)
    assert all(after[fact] == before[fact] for fact in ("id", "received", "sha256", "team"))
    assert "001 as 1" in str(after["checks"])


def test_a_team_answers_for_a_run_that_was_late_anyway_and_no_other_team_does(
    campaign, monkeypatch
):
    task = SharedTask(campaign, monkeypatch)
    task.at(LATE)
    sent = task.lab.post(f"{task.path}runs/", file=upload(run_text("padded", {"001": ["a"]})))
    run_jobs()
    job = {"id": sent.json()["job"]}

    assert task.shop.post(f"jobs/{job['id']}/answer/", topic_ids={}).status_code in (403, 404)
    answer(task.lab, job, topic_ids={"001": "1"})

    assert task.runs("late") == {"padded": True}
