from judging.models import Assessor
from tests.campaign import body_of, run_jobs, upload
from tests.workflows.topics.steps import add_run, preview, scores, seal, send


def test_a_renamed_topic_keeps_its_judgments_and_old_releases_keep_its_id(judged):
    add_run(judged, "other", {"one": ["a"], "2": ["d"]})
    judged.do("releases/", name="v1")
    Assessor.objects.update(highlight_terms={"1": ["leaf"], "": ["all"]})

    told = preview(judged, "topics/1/", "PATCH", id="one")
    judged.change("topics/1/", id="one")
    judged.do("releases/", name="v2")

    assert "1 run (system) stop matching" in told
    assert "1 run (other) start matching" in told
    assert judged.qrels("v1")["1", "a"] == judged.qrels("v2")["one", "a"] == 3
    assert scores(judged, "v1") == {"system": 1, "other": 0}
    assert scores(judged, "v2") == {"system": 0.5, "other": 0.5}
    assert judged.get("releases/v1/rankings/", topic="1", run="system")["query"] == "query 1"
    assert Assessor.objects.get().highlight_terms == {"one": ["leaf"], "": ["all"]}
    assert judged.owner.browser().get("/projects/trial/topics/1/").url.endswith("/topics/one/")


def test_an_old_id_as_a_wording_keeps_runs_matching(judged):
    browser, page = judged.owner.browser(), "/projects/trial/topics/1/"
    form = {"action": "rename", "id": "one", "keep_matching": "true"}
    assert "go on matching" in browser.post(page, form).text
    assert 'notes" checked> Keep runs' in browser.get(page).text
    for _ in range(2):
        browser.post(page, form | {"confirmed": "yes"})
    judged.change("topics/2/", id="two", query="ice", keep_matching=True)
    wordings = judged.get("wordings/")["results"]
    assert [(each["id"], each["query"]) for each in wordings] == [("1", "query 1"), ("2", "ice")]
    judged.do("releases/", name="v1")

    assert scores(judged, "v1") == {"system": 1}


def test_the_seal_holds_under_an_old_id_which_no_other_topic_can_take(judged):
    judged.do("releases/", name="v1")
    reader = seal(judged, dev="2", test="1")
    judged.change("topics/1/", id="one")

    assert send(judged, "PATCH", "topics/2/", id="1").status_code == 409
    assert send(judged, "POST", "topics/", id="1", query="new").status_code == 409
    judged.change("topics/2/", id="two")

    qrels = body_of(reader.get(f"{judged.path}releases/v1/qrels/")).decode()
    assert {line.split()[0] for line in qrels.splitlines()} == {"2"}


def test_ids_that_no_release_names_can_be_swapped_but_not_from_a_stale_tab(stocked):
    stale = stocked.get("topics/1/")["revision"]

    for old, new in [("1", "x"), ("2", "1"), ("x", "2")]:
        stocked.change(f"topics/{old}/", id=new)

    assert [stocked.get(f"topics/{key}/")["query"] for key in "12"] == ["query 2", "query 1"]
    assert send(stocked, "DELETE", "topics/1/", revision=stale).status_code == 409


def test_uploaded_grades_follow_their_topic_and_two_topics_are_never_merged(judged):
    judged.do("releases/", name="base", file=upload("1 0 a 1\n1 0 z 2\n9 0 z 3\n"))

    assert send(judged, "PATCH", "topics/1/", id="9").status_code == 409
    judged.change("topics/1/", id="one")
    judged.do("releases/", name="v1")

    ours = {pair: grade for pair, grade in judged.qrels("v1").items() if pair[0] != "2"}
    assert ours == {("one", "a"): 3, ("one", "b"): 0, ("one", "z"): 2, ("9", "z"): 3}


def test_the_old_file_does_not_double_a_renamed_topic(stocked):
    stocked.change("topics/1/", id="one")

    job = stocked.job("topics/", file=upload("1\tquery 1\n"))
    traits = stocked.job("traits/", file=upload("topic,split\n1,test\n2,dev\n"))

    assert "earlier id" in job["error"]
    assert "earlier id" in traits["error"]
    assert stocked.get("topics/")["count"] == 2


def test_the_page_asks_first_and_waits_for_a_pool_that_is_being_built(stocked):
    browser, page = stocked.owner.browser(), "/projects/trial/topics/1/"
    form = {"action": "rename", "id": "a/1", "confirmed": "yes"}

    assert "stop matching" in browser.post(page, form | {"confirmed": ""}).text
    send(stocked, "POST", "pools/", depth=1)
    assert "under way" in browser.post(page, form).text
    run_jobs()

    assert {browser.post(page, form).url for _ in range(2)} == {"/projects/trial/topics/a/1/"}
    assert stocked.get("topics/a/1/")["earlier_ids"] == ["1"]
