"""Uploading topics and documents."""

import gzip
import json

import pytest

from projects.database import BATCH_SIZE
from projects.documents import import_documents, stage_documents
from projects.job_execution import run_job
from projects.models import Job, Unit
from qrelsmith.formats.documents import Document
from tests.campaign import Campaign, run_jobs, upload

BOTH = pytest.mark.parametrize("kind", ["topics", "documents"])
MANY = "".join(f"d{number}\twords\n" for number in range(BATCH_SIZE + 1))


def ids(campaign, kind, **query):
    return sorted(row["id"] for row in campaign.get(f"{kind}/", **query)["results"])


def lines(*records):
    return upload("".join(json.dumps(record) + "\n" for record in records))


@BOTH
def test_ids_that_look_like_one_number_or_like_nothing_stay_apart(campaign, kind):
    campaign.do(f"{kind}/", file=upload("001\ttea\n1\ttea\n1e3\ttea\n1000\ttea\nNA\ttea\n"))

    assert ids(campaign, kind) == ["001", "1", "1000", "1e3", "NA"]
    assert campaign.get(f"{kind}/", q="1")["results"][0]["id"] == "1"


@BOTH
def test_the_same_file_again_adds_nothing_even_gzipped(campaign, kind):
    content = b"1\ttea\n2\tcoffee\n"

    first = campaign.do(f"{kind}/", file=upload(gzip.compress(content), "packed.gz"))
    again = campaign.do(f"{kind}/", file=upload(content))

    assert first["summary"] == f"Read 2 {kind}: 2 new, 0 changed, 0 already here."
    assert again["summary"] == f"Read 2 {kind}: 0 new, 0 changed, 2 already here."
    assert campaign.counts()[kind] == 2


@BOTH
def test_a_bad_last_line_refuses_the_whole_file_by_name_line_and_cause(campaign, kind):
    job = campaign.job(f"{kind}/", file=upload(MANY + "d0\tanother text\n", "all.tsv"))

    assert job["state"] == "failed"
    assert job["error"].startswith(f"all.tsv, line {BATCH_SIZE + 2}: ")
    assert "'d0' is also on line 1" in job["error"]
    assert campaign.counts()[kind] == Unit.objects.count() == 0


@BOTH
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (gzip.compress(b"1\ttea\n")[:-4], "truncated or damaged"),
        (b"1\tth\xe9\n", "not UTF-8"),
    ],
    ids=["empty", "cut short", "Latin-1"],
)
def test_a_file_that_cannot_be_read_fails_with_its_name(campaign, kind, content, cause):
    job = campaign.job(f"{kind}/", file=upload(content, "mine.tsv"))

    assert job["error"].startswith("mine.tsv")
    assert cause in job["error"]


@BOTH
def test_the_page_takes_several_files_at_once(campaign, kind):
    browser, page = campaign.owner.browser(), f"/projects/trial/{kind}/"

    browser.post(page, {"file": [upload("1\ttea\n"), upload("2\tcoffee\n"), upload("")]})
    run_jobs()

    assert ids(campaign, kind) == ["1", "2"]
    assert "coffee" in browser.get(page).text


@BOTH
def test_projects_do_not_share_what_they_import(campaign, kind):
    Campaign("other").do(f"{kind}/", file=upload("1\ttea\n2\tcoffee\n"))

    assert campaign.do(f"{kind}/", file=upload("1\ttea\n"))["added"] == 1
    assert ids(campaign, kind) == ["1"]


def test_classic_trec_topics_keep_their_description_and_narrative(campaign):
    topic = "<top>\n<num> Number: 051\n<title> tea\n<desc> Description:\nHow to brew?\n"

    campaign.do("topics/", file=upload(topic + "<narr> Narrative:\nNot coffee.\n</top>\n"))

    (read,) = campaign.get("topics/")["results"]
    wording = [read[name] for name in ("id", "query", "description", "narrative")]
    assert wording == ["051", "tea", "How to brew?", "Not coffee."]


def test_a_reworded_query_keeps_its_description_and_leaves_a_trace(campaign):
    campaign.do("topics/", file=lines({"id": "1", "query": "tea", "description": "How to brew?"}))

    result = campaign.do("topics/", file=upload("1\tgreen tea\n"))

    (topic,) = campaign.get("topics/")["results"]
    assert (topic["query"], topic["description"]) == ("green tea", "How to brew?")
    assert "replaced the wording of 1 topic" in result["notes"][0]
    trace = campaign.get("audit/")["results"][0]["detail"]
    assert trace == {"earlier_wording": {"1": {"query": "tea"}}}


def test_topics_are_found_by_part_of_their_query(campaign):
    campaign.do("topics/", file=upload("1\tGreen tea\n2\tcoffee\n3\t100% cocoa\n"))

    assert ids(campaign, "topics", q="green") == ["1"]
    assert ids(campaign, "topics", q="%") == ["3"]


def test_a_changed_document_is_a_new_version_and_counts_once(campaign):
    campaign.do("documents/", file=lines({"id": "a", "title": "Tea", "text": "old"}))

    result = campaign.do("documents/", file=lines({"id": "a", "title": "Tea", "text": "new"}))

    assert (result["added"], result["changed"], campaign.counts()["documents"]) == (0, 1, 1)
    assert campaign.get("documents/")["results"] == [{"id": "a", "title": "Tea", "text": "new"}]
    assert sorted(Unit.objects.values_list("text", flat=True)) == ["new", "old"]


def test_a_document_without_text_is_left_out_and_named(campaign):
    result = campaign.do(
        "documents/", file=lines({"id": "a", "text": "tea"}, {"id": "b", "text": " "})
    )

    assert (result["read"], result["added"], result["without_text"]) == (2, 1, 1)
    assert result["notes"] == ["Left out for having no text: b."]


def test_an_interrupted_import_shows_nothing_and_its_second_try_adds_each_once(campaign):
    campaign.owner.post(f"{campaign.path}documents/", file=upload(MANY))

    def die_after_one_batch(running):
        def die(share):
            raise KeyboardInterrupt

        running.report_progress = die
        import_documents(running)

    with pytest.raises(KeyboardInterrupt):
        run_job(Job.objects.get().pk, die_after_one_batch)
    assert Unit.objects.count() == BATCH_SIZE
    assert campaign.get("documents/")["count"] == campaign.get()["counts"]["documents"] == 0

    Job.objects.update(state="queued")

    assert campaign.counts()["documents"] == Unit.objects.count() == BATCH_SIZE + 1


def test_documents_are_written_while_the_rest_is_still_being_read(campaign, monkeypatch):
    campaign.owner.post(f"{campaign.path}documents/", file=upload(MANY))
    monkeypatch.setattr("projects.documents._SORTED_AT_ONCE", 100_000)
    held = []

    def long_documents():
        for number in range(100):
            held.append(number - Unit.objects.count())
            yield Document(f"d{number}", "", "x" * 10_000, {})

    def stage(job):
        stage_documents(job, job.upload, long_documents(), progress=lambda: 0)

    run_job(Job.objects.get().pk, stage)

    assert (Unit.objects.count(), max(held)) == (100, 9)


def test_a_list_is_paged(campaign):
    campaign.do("topics/", file=upload("".join(f"{number}\ttea\n" for number in range(101))))

    first = campaign.get("topics/")
    last = campaign.owner.client.get(first["next"]).json()

    assert (first["count"], len(first["results"])) == (101, 100)
    assert ([row["id"] for row in last["results"]], last["next"]) == (["100"], None)
