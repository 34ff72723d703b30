"""Topics without ids, their parameters, and files that were meant for another page."""

import pytest

from tests.campaign import run_jobs, run_text, upload
from tests.qrelsmith.formats.test_workbooks import with_id_shown_as
from tests.workflows.uploading.asking import queries

STORES = "id,query,store_id\n1,tea,41\n2,milk,42\n"


def parameters(campaign):
    return {topic["id"]: topic["parameters"] for topic in campaign.get("topics/")["results"]}


def undo(campaign, job):
    campaign.do(f"imports/{job['id']}/undo/")


def test_pasted_lines_get_ids_that_a_second_list_finds_again(campaign):
    lines = 'tea, green\r\n\r\n"earl grey"\r\nc++: a tutorial\r\n'
    campaign.owner.browser().post("/projects/trial/topics/", {"action": "paste", "lines": lines})
    run_jobs()
    first = queries(campaign)

    result = campaign.do("topics/", lines="milk\nc++: a tutorial\ntea, green")

    assert list(first.values()) == ["tea, green", '"earl grey"', "c++: a tutorial"]
    assert (result["added"], result["changed"]) == (1, 0)
    assert first.items() < queries(campaign).items()


def test_pasting_nothing_is_refused_beside_its_own_field(campaign):
    page = campaign.owner.browser().post(
        "/projects/trial/topics/", {"action": "paste", "lines": ""}
    )

    assert page.context["pasted"].has_errors
    assert not page.context["form"].has_errors


def test_a_row_without_an_id_is_the_topic_that_has_its_query(campaign):
    campaign.do("topics/", file=upload("7\tgreen tea\n"))

    result = campaign.do("topics/", file=upload("query,language\ngreen tea,en\nMilch,de\n"))

    topic = campaign.get("topics/7/")
    assert (result["added"], topic["segments"]) == (1, ["language=en"])


def test_a_made_up_id_is_found_after_its_topic_is_renamed_and_reworded(campaign):
    campaign.do("topics/", lines="grean tea")
    [made_up] = queries(campaign)
    campaign.change(f"topics/{made_up}/", id="7", query="green tea")

    campaign.do("topics/", lines="grean tea")

    assert queries(campaign) == {"7": "green tea"}


def test_extra_columns_are_parameters_that_an_undo_puts_back(campaign):
    campaign.do("topics/", file=upload(STORES))
    later = campaign.job("topics/", file=upload("id,query,store_id,user_id\n1,tea,43,u9\n"))
    assert later["result"]["changed"] == 1
    assert parameters(campaign) == {
        "1": {"store_id": "43", "user_id": "u9"},
        "2": {"store_id": "42"},
    }

    undo(campaign, later)

    assert parameters(campaign) == {"1": {"store_id": "41"}, "2": {"store_id": "42"}}


def test_a_topic_whose_parameters_were_edited_outlasts_its_import(campaign):
    job = campaign.job("topics/", file=upload(STORES))
    campaign.change("topics/1/", parameters={"store_id": "9", "page": "2"})

    undo(campaign, job)

    assert parameters(campaign) == {"1": {"store_id": "9", "page": "2"}}


def test_parameters_are_edited_as_lines_on_the_topics_page(campaign):
    campaign.do("topics/", file=upload(STORES))
    browser, page = campaign.owner.browser(), "/projects/trial/topics/1/"
    assert "store_id=41" in browser.get(page).text
    assert "store_id=41" in campaign.add("rita", "researcher").browser().get(page).text

    refused = browser.post(page, {"action": "save", "query": "tea", "parameters": "store_id 5"})
    browser.post(page, {"action": "save", "query": "tea", "parameters": "a = x=1\r\n\r\nb=\r\n"})

    assert "name=text" in refused.text
    assert "store_id 5" in refused.text
    assert parameters(campaign)["1"] == {"a": "x=1", "b": ""}


@pytest.mark.parametrize(
    ("route", "text", "page"),
    [
        ("topics/", run_text("mine", {"1": ["a", "b"]}), "Runs"),
        ("topics/", "1 0 a 1\n1 0 b 0\n", "Releases"),
        ("topics/", "<DOC>\n<DOCNO>a</DOCNO>\n<TEXT>tea</TEXT>\n</DOC>\n", "Documents"),
        ("documents/", "<top>\n<num> 1\n<title> tea\n</top>\n", "Topics"),
        ("documents/", "1\ttea\n2\tmilk\n", "Topics"),
        ("documents/", "QID;Query\n7;coffee\n", "Topics"),
    ],
)
def test_a_file_of_another_kind_is_sent_on_to_its_page(campaign, route, text, page):
    campaign.do("topics/", file=upload("1\ttea\n2\tmilk\n"))

    assert campaign.job(route, file=upload(text))["error"].endswith(f"on the {page} page")


@pytest.mark.parametrize(
    ("route", "name", "text", "is_doubted"),
    [
        ("documents/", "queries.dev.tsv", "1\ttea\n", True),
        ("topics/", "corpus.jsonl", '{"_id": "1", "title": "Tea", "text": "A drink."}', True),
        ("topics/", "passages.tsv", f"1\t{'word ' * 200}\n", True),
        ("documents/", "docs-for-topic-1.tsv", "1\ttea\n", False),
        ("topics/", "phones.txt", "iphone 12 pro 256\n", False),
    ],
)
def test_a_file_that_may_be_of_another_kind_gets_a_note(campaign, route, name, text, is_doubted):
    notes = campaign.do(route, file=upload(text, name))["notes"]

    assert any("meant for another page" in note for note in notes) == is_doubted


def test_the_result_shows_the_first_query_in_case_it_is_a_heading(campaign):
    notes = campaign.do("topics/", file=upload("Suchbegriff\nschuhe\n"))["notes"]

    assert any("The first query is 'Suchbegriff'." in note for note in notes)


def test_the_result_says_that_zeros_which_a_workbook_only_shows_are_not_read(campaign):
    notes = campaign.do("topics/", file=upload(with_id_shown_as("000"), "topics.xlsx"))["notes"]

    assert ["such as 51 as 051" in note for note in notes] == [True]
