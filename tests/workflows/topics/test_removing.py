from tests.campaign import upload
from tests.workflows.topics.steps import preview, send


def test_a_topic_without_answers_goes_with_its_items_and_leases(stocked):
    stocked.do("pools/", depth=2)
    held = stocked.next_assignment(stocked.owner)
    gone = held["topic"]["id"]

    assert "2 items" in preview(stocked, f"topics/{gone}/", "DELETE")
    assert stocked.change(f"topics/{gone}/", "DELETE") == {"outcome": "deleted"}

    assert stocked.owner.post(f"assignments/{held['id']}/judgment/", grade=1).status_code == 404
    assert (stocked.counts()["topics"], stocked.counts()["items"]) == (1, 2)
    assert gone not in dict(stocked.judge_all(stocked.owner, lambda topic, doc: 1))


def test_a_judged_topic_is_only_excluded_and_comes_back_whole(judged):
    assert "excluded, not deleted" in preview(judged, "topics/1/", "DELETE")
    assert send(judged, "DELETE", "topics/1/").status_code == 409

    assert judged.change("topics/1/", "DELETE", reason="Vague.") == {"outcome": "excluded"}
    judged.do("releases/", name="without")
    assert "Vague." in judged.owner.browser().get("/projects/trial/topics/1/").text
    judged.owner.browser().post("/projects/trial/exclusions/", {"topic": "1"})
    judged.do("releases/", name="with")

    assert set(judged.qrels("without")) == {("2", "c"), ("2", "d")}
    assert judged.qrels("with")["1", "a"] == 3


def test_an_answer_that_comes_while_the_page_is_open_stops_the_deletion(stocked):
    stocked.do("pools/", depth=1)
    browser, page = stocked.owner.browser(), "/projects/trial/remove-topic/?topic=1"
    assert "Delete it" in browser.get(page).text
    stocked.judge_all(stocked.owner, lambda topic, doc: 1)

    assert "Exclude it" in browser.post(page).text
    assert stocked.get("topics/1/")["counts"]["judgments"] == 1


def test_grades_released_under_an_earlier_id_keep_a_topic(stocked):
    stocked.do("releases/", name="base", file=upload("1 0 a 1\n"))
    stocked.change("topics/1/", id="one")

    assert send(stocked, "DELETE", "topics/one/").status_code == 409
    page = "/projects/trial/remove-topic/?topic=2"
    assert {stocked.owner.browser().post(page).url for _ in range(2)} == {"/projects/trial/topics/"}
    assert stocked.get("topics/")["count"] == 1
