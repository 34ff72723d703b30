"""A file that cannot be read without a word from its sender is kept, and asked about."""

import json
from datetime import timedelta
from io import BytesIO

import pytest
import xlsxwriter
from django.utils import timezone

from projects import recovery
from projects.models import Job, Upload
from tests.campaign import run_jobs, upload
from tests.workflows.uploading.asking import answer, page_of, queries

LATIN = "1\tcafé\n".encode("cp1252")
NAMELESS = "left,middle,right\ngreen tea,x,7\nblack tea,y,8\n"
WORDS = "topic,doc,grade\n1,a,Good\n1,b,Bad\n1,c,Unsure\n"


def latin(campaign):
    return campaign.job("topics/", file=upload(LATIN, "topics.tsv"))


def test_a_question_is_answered_without_the_file_and_only_once(campaign):
    job = latin(campaign)
    assert (job["state"], job["retryable"]) == ("failed", False)
    assert job["question"] == {"about": "encoding"}
    assert "topics.tsv" in job["error"]
    assert campaign.owner.post(f"jobs/{job['id']}/retry/").status_code == 409

    again = answer(campaign.owner, job, encoding="cp1252")

    assert (again["question"], queries(campaign)) == (None, {"1": "café"})
    first = campaign.owner.get(f"jobs/{job['id']}/").json()
    assert (first["question"], first["result"]) == (None, {"answered_in": again["id"]})
    assert campaign.owner.post(f"jobs/{job['id']}/answer/", encoding="cp1252").status_code == 409
    assert Upload.objects.count() == 1


@pytest.mark.parametrize(
    ("route", "text", "more"),
    [
        ("topics/", "2\tthé\n", {}),
        ("wordings/", "1\tthé\n", {}),
        ("traits/", "topic,tags\n1,thé\n", {}),
        ("documents/", "b\tthé\n", {}),
        ("runs/", "1 Q0 thé 1 2 tag\n", {}),
        ("releases/", "1 0 thé 1\n", {"name": "v1"}),
        ("labels/", "topic,doc,assessor,grade\n1,a,Zoé,1\n", {}),
        ("quality/known-answers/", "topic,doc,grade,explanation\n1,a,1,thé\n", {"use": "check"}),
    ],
)
def test_every_upload_asks_and_takes_hints_beside_its_file(campaign, route, text, more):
    campaign.stock({"1": ["a"]})
    content = text.encode("cp1252")

    asked = campaign.job(route, file=upload(content), **more)
    told = campaign.job(route, file=upload(content), encoding="cp1252", **more)

    assert (asked["question"]["about"], told["error"]) == ("encoding", None)


@pytest.mark.parametrize(
    "hints",
    [
        {"encoding": "klingon"},
        {"encoding": "base64"},
        {"columns": "id=1"},
        {"columns": "[1]"},
        {"columns": '{"id": -1}'},
        {"columns": '{"\\u0000": 1}'},
        {"grades": '{"Good": "very"}'},
        {"topic_ids": '{"1": "a b"}'},
        {"topic_ids": '{"01": "1", "001": "1"}'},
    ],
)
def test_a_hint_that_cannot_be_meant_is_refused_at_once(campaign, hints):
    refused = campaign.owner.post(f"{campaign.path}topics/", file=upload("1\ttea\n"), **hints)

    assert (refused.status_code, hints.keys() <= refused.json().keys()) == (400, True)
    assert not Job.objects.exists()


def test_columns_are_named_beside_the_file(campaign):
    columns = json.dumps({"id": 3, "query": "left"})

    campaign.do("topics/", file=upload(NAMELESS), columns=columns, header="true")

    assert queries(campaign) == {"7": "green tea", "8": "black tea"}


def test_the_page_shows_the_first_rows_and_takes_their_columns(campaign):
    job = campaign.job("topics/", file=upload(NAMELESS.replace("green", "<b>green")))
    browser = campaign.owner.browser()
    for listing in ("topics", "jobs"):
        assert page_of(job) in browser.get(f"/projects/trial/{listing}/").text
    assert "&lt;b&gt;green tea" in browser.get(page_of(job)).text

    twice = browser.post(page_of(job), {"choice-1": "query", "choice-2": "query"})
    lacking = browser.post(page_of(job), {"choice-3": "id"})
    chosen = {"choice-1": "query", "choice-3": "id", "header": "on"}
    sent = browser.post(f"{page_of(job)}?next=/projects/trial/topics/", chosen)
    run_jobs()

    assert "Only one column can be the query" in twice.text
    assert "Choose the column of the query" in lacking.text
    assert queries(campaign) == {"7": "<b>green tea", "8": "black tea"}
    assert sent.url == "/projects/trial/topics/"
    assert page_of(job) not in browser.get(sent.url).text


def test_a_wrong_answer_is_asked_again_and_can_be_started_over(campaign):
    job = campaign.job("topics/", file=upload(NAMELESS))

    wrong = answer(campaign.owner, job, columns={"id": 1, "query": 3}, header=True)
    assert "white space" in wrong["error"]
    assert wrong["question"] == job["question"]
    campaign.owner.browser().post(page_of(wrong), {"action": "start-over"})
    run_jobs()

    anew = campaign.get("jobs/")["results"][0]
    assert anew["error"] == job["error"]
    assert answer(campaign.owner, anew, columns={"id": 3, "query": 1}, header=True)["result"]
    assert queries(campaign) == {"7": "green tea", "8": "black tea"}


def test_one_question_follows_another_on_the_page_until_the_labels_are_in(campaign):
    browser, job = campaign.owner.browser(), campaign.job("labels/", file=upload(WORDS))
    grades, asked = {"Good": "3", "Bad": "0", "Unsure": "-1"}, set()
    while question := job["question"]:
        asked.add(question["about"])
        assert browser.get(page_of(job)).status_code == 200
        words = enumerate(question.get("words", []), 1)
        fields = {f"choice-{n}": grades[word] for n, word in words} or {"text": "Ann"}
        assert browser.post(page_of(job), fields).status_code == 302
        run_jobs()
        job = next(j for j in campaign.get("jobs/")["results"] if j["title"] == job["title"])

    campaign.do("releases/", name="v1")
    assert asked == {"grades", "assessor"}
    assert campaign.qrels("v1") == {("1", "a"): 3, ("1", "b"): 0}


def test_a_sheet_is_chosen_on_the_page(campaign):
    with xlsxwriter.Workbook(content := BytesIO()) as book:
        for name in ("Old", "New "):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["id", "query"])
            sheet.write_row(1, 0, ["1", f"{name.strip()} tea"])
    job = campaign.job("topics/", file=upload(content.getvalue(), "topics.xlsx"))
    browser = campaign.owner.browser()
    assert 'value="New "' in browser.get(page_of(job)).text

    browser.post(page_of(job), {"text": "New "})
    run_jobs()

    assert queries(campaign) == {"1": "New tea"}


def test_only_an_owner_answers_for_a_file_that_is_no_run_of_ones_own(campaign):
    researcher = campaign.add("rita", "researcher")
    job = campaign.job("releases/", name="v1", file=upload("1 0 é 1\n".encode("cp1252")))

    assert researcher.post(f"jobs/{job['id']}/answer/", encoding="cp1252").status_code == 403
    assert researcher.browser().get(page_of(job)).status_code == 403
    assert campaign.owner.post(f"jobs/{job['id']}/answer/").status_code == 400


def test_a_kept_file_goes_when_it_is_discarded_or_after_a_week(campaign):
    discarded, forgotten = latin(campaign), latin(campaign)
    recovery.recover()
    assert Upload.objects.count() == 2

    assert campaign.owner.post(f"jobs/{discarded['id']}/cancel/").json()["question"] is None
    assert Upload.objects.count() == 1
    Job.objects.update(heartbeat=timezone.now() - timedelta(days=8))
    recovery.recover()

    assert not Upload.objects.exists()
    assert not Job.objects.exclude(question__isnull=True).exists()
    assert campaign.owner.post(f"jobs/{forgotten['id']}/answer/", encoding="l1").status_code == 409


def test_an_erased_assessor_is_gone_from_hints_and_questions(campaign):
    campaign.do("labels/", file=upload("topic,doc,grade\n1,a,1\n"), assessor="Zebulon")
    assert campaign.job("labels/", file=upload("a,b,c,d\n1,b,Zebulon,2\n"))["question"]
    [theirs] = campaign.get("imported-assessors/")["results"]

    erased = campaign.owner.post(
        f"{campaign.path}imported-assessors/{theirs['id']}/erase/", name="Zebulon"
    )

    assert erased.status_code < 300
    assert "Zebulon" not in str(list(Job.objects.values()))
