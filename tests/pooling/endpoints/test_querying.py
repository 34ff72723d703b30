import pytest
from django.core.files.storage import default_storage

from pooling.models import Run
from pooling.models.endpoints import Endpoint, Querying
from projects.job_runner import run_next
from projects.models import Lane, Topic, Unit
from qrelsmith_site.celery import app
from tests.campaign import run_jobs, upload
from tests.engines import by_query, results
from tests.workflows.corpora.steps import attach, lines_of, register


def failing_on(query):
    return lambda request: (400, {}) if request.json["query"] == query else by_query(request)


def test_querying_makes_an_ordinary_run_whose_pool_can_be_judged(live):
    result = live.campaign.do(f"{live.add()}query/", depth=2)

    assert (result["run"], result["findings"]) == ("shop", [])
    assert live.ranked("shop") == {"1": ["tea-1", "tea-2"], "2": ["rum-1", "rum-2"]}
    assert live.campaign.get("runs/shop/")["timed_topics"] == 2
    assert live.campaign.get(f"receipts/{result['receipt']}/")["outcome"] == "accepted"
    live.campaign.do("pools/", depth=1)
    document = live.campaign.next_assignment(live.owner)["document"]
    assert document["text"] == f"text of {document['id']}"


def test_it_holds_up_no_import_and_its_job_is_not_done_before_the_run_is_there(live):
    job = live.call("POST", f"{live.add()}query/").json()["job"]
    assert not run_next(app, Lane.CHANGES)

    assert run_next(app, Lane.CALLS)

    assert live.owner.get(f"jobs/{job}/").json()["state"] == "queued"


@pytest.mark.parametrize(
    "scores", [[1, 1, 1], [None] * 3, [0.1, 0.2, 0.3], [2, "-Infinity", "-Infinity"], [0, 0, 0]]
)
def test_the_run_has_the_engines_order_whatever_the_scores(live, scores):
    hits = [{"id": id, "score": score} for id, score in zip("bac", scores, strict=True)]
    live.engine.answer = {"results": hits}

    live.query(live.add(), depth=3)

    assert live.ranked("shop")["1"] == ["b", "a", "c"]


def test_wordings_are_asked_with_their_topics_parameters_which_only_an_excluded_topic_may_lack(
    live,
):
    Topic.objects.filter(key="1").update(parameters={"shop": "north"})
    live.call("POST", "wordings/", topic="1", id="1b", query="chai")
    endpoint = live.add(body={"query": "{{query}}", "of": "{{topic}} {{parameters.shop}}"})
    refused = live.call("POST", f"{endpoint}query/")
    assert "Topic 2: It has no parameters.shop" in refused.json()["detail"]
    live.call("POST", "exclusions/", topic="2", reason="Out of scope")
    run_jobs()

    report = live.query(endpoint)["report"]

    why = "It has no parameters.shop, which the request needs."
    assert report["left_out"] == [{"id": "2", "error": why}]
    sent = [request.json for request in live.engine.requests]
    assert sent == [{"query": "tea", "of": "1 north"}, {"query": "chai", "of": "1 north"}]
    assert live.ranked("shop") == {"1": ["tea-1", "tea-2"], "1b": ["chai-1", "chai-2"]}


def test_an_empty_answer_is_told_apart_from_a_failed_one_which_makes_no_run(live):
    endpoint = live.add()
    live.engine.in_turn(results("a"), results())
    empty = live.query(endpoint, name="empty")
    live.engine.in_turn(results("b"), (400, {"error": "too many clauses"}))

    failed = live.query(endpoint, name="failed")

    assert (empty["run"], empty["report"]["empty"], empty["report"]["failed"]) == (
        "empty",
        ["2"],
        [],
    )
    assert (failed["state"], failed["run"], failed["report"]["empty"]) == ("failed", None, [])
    why = "The host answered HTTP 400: “too many clauses”."
    assert failed["report"]["failed"] == [{"id": "2", "error": why}]
    assert failed["error"].startswith("1 of 2 queries failed (2). No run was made")
    assert (live.campaign.counts()["runs"], list(live.texts())) == (1, ["a"])


@pytest.mark.parametrize(
    ("change", "sent"), [({"timeout": 30}, ["rum"]), ({"text_path": "id"}, ["tea", "rum"])]
)
def test_after_a_failure_only_the_rest_is_sent_unless_the_endpoint_now_differs(live, change, sent):
    endpoint, live.engine.answer = live.add(), failing_on("rum")
    live.query(endpoint)
    kept = Querying.objects.get().answers.name
    live.campaign.change(endpoint, **change)
    live.engine.answer, live.engine.requests = by_query, []

    querying = live.query(endpoint, resume=True)

    assert (live.engine.queries, querying["report"]["reused"]) == (sent, 2 - len(sent))
    assert live.ranked("shop") == {"1": ["tea-1", "tea-2"], "2": ["rum-1", "rum-2"]}
    assert (len(live.texts()), len(Run.objects.get().latency)) == (4, 2)
    assert kept
    assert not Querying.objects.exclude(answers="").exists()


def test_an_engine_that_keeps_failing_is_given_up(live):
    live.campaign.do("topics/", file=upload("".join(f"{n}\tq\n" for n in range(3, 9))))
    live.engine.answer = (404, {})

    assert "5 of 8 queries failed" in live.query(live.add())["error"]
    assert len(live.engine.requests) == 5


def test_signs_of_a_faulty_template_are_told(live):
    endpoint = live.add()
    live.engine.answer = results()
    assert "found nothing for any query" in live.query(endpoint)["error"]
    live.engine.answer = {"results": [{"id": "a"}, {"id": "a"}]}

    notes = " ".join(live.query(endpoint, depth=50)["report"]["notes"])

    for words in ("more than 1 result, of the 50", "same results", "2 hits", "found nothing"):
        assert words in notes


def test_a_querying_shows_progress_and_stops_when_its_asker_cancels_it(live, clock, monkeypatch):
    monkeypatch.setattr("projects.job_execution.PROGRESS_SECONDS", 0)
    ria = live.campaign.add("ria", "researcher")
    job = live.call("POST", f"{live.add(ria)}query/", ria).json()["job"]
    answers, sleep = [], clock.sleep
    clock.sleep = lambda seconds: (answers.append(ria.post(f"jobs/{job}/cancel/")), sleep(seconds))

    run_jobs()

    [stopping] = (each.json() for each in answers)
    assert (stopping.get("progress"), stopping.get("cancelled")) == (0.5, True)
    assert (live.engine.queries, live.campaign.counts()["runs"], live.texts()) == (["tea"], 0, {})


def test_a_copy_is_tweaked_and_run_and_each_run_records_what_made_it(live):
    endpoint = live.add()
    first = live.query(endpoint)
    body = '{"query": "{{query}}s"}'
    copy = f"endpoints/{live.call('POST', f'{endpoint}copy/', body=body).json()['id']}/"

    runs = [live.query(each)["run"] for each in (copy, endpoint)]

    assert runs == ["shop-copy", "shop-2"]
    assert live.ranked("shop-copy")["1"] == ["teas-1", "teas-2"]
    live.campaign.change(endpoint, body=body)
    assert live.call("DELETE", endpoint).status_code == 204
    assert live.campaign.get(f"queryings/{first['id']}/") == first | {"endpoint": None}


def test_a_text_is_replaced_only_when_an_owner_says_so(live):
    live.campaign.do("documents/", file=upload("tea-1\tthe whole text\n"))
    ria = live.campaign.add("ria", "researcher")
    endpoint = live.add(ria)

    notes = " ".join(live.query(endpoint, ria)["report"]["notes"])

    assert "another text for 1 document" in notes
    assert (live.texts()["tea-1"], live.texts()["tea-2"]) == ("the whole text", "text of tea-2")
    assert live.call("POST", f"{endpoint}query/", ria, replace_texts=True).status_code == 403
    live.query(endpoint, replace_texts=True)
    assert live.texts()["tea-1"] == "text of tea-1"


def test_a_registered_corpus_gives_the_texts_that_it_has(live, tmp_path):
    (tmp_path / "shelf.jsonl").write_text(lines_of({"tea-1": "the whole text"}))
    register(live.admin, path=str(tmp_path / "shelf.jsonl"))
    attach(live.campaign)

    live.query(live.add(), depth=1)

    live.campaign.do("pools/", depth=1)
    assert live.texts() == {"tea-1": "the whole text", "rum-1": "text of rum-1"}


def test_extra_fields_are_kept_whatever_their_names(live):
    extra = {"body": "<p>", "_id": 9, "docno": "x", "contents": "y", "price": 2.5}
    live.engine.answer = {"results": [{"id": "a", "text": "A", "more": extra | {"Text": "b"}}]}

    live.query(live.add(fields_path="more"))

    assert Unit.objects.values_list("doc", "text", "extra_fields").get() == ("a", "A", extra)


def test_a_project_is_cleared_away_with_its_endpoints_and_kept_answers(live):
    endpoint = live.add(api_key="secret")
    live.query(endpoint)
    live.engine.answer = failing_on("rum")
    live.query(endpoint)
    kept = Querying.objects.exclude(answers="").get().answers.name
    assert default_storage.exists(kept)

    live.call("POST", "delete/", name="Trial")
    run_jobs()

    assert Endpoint.objects.count() == Querying.objects.count() == 0
    assert not default_storage.exists(kept)


def test_an_excluded_topic_is_asked_since_an_earlier_release_holds_it(live):
    live.campaign.do("releases/", file=upload("1 0 tea-1 1\n2 0 rum-1 1\n"), name="v1")
    live.call("POST", "exclusions/", topic="1", reason="Out of scope")
    run_jobs()

    querying = live.query(live.add())

    assert (live.engine.queries, querying["report"]["left_out"]) == (["rum", "tea"], [])
    [score] = live.campaign.get("releases/v1/scores/", measure="RR")["results"]
    assert score["value"] == 1


def test_a_topic_that_fails_can_be_excluded_and_is_then_named_as_left_out(live):
    endpoint, live.engine.answer = live.add(), failing_on("tea")
    assert live.query(endpoint)["run"] is None
    live.call("POST", "exclusions/", topic="1", reason="The engine fails")
    run_jobs()

    querying = live.query(endpoint, resume=True)

    report, why = querying["report"], "The host answered HTTP 400."
    assert (report["failed"], report["left_out"]) == ([], [{"id": "1", "error": why}])
    assert "lacks 1 query of excluded topics: 1." in " ".join(report["notes"])
    assert live.ranked("shop") == {"2": ["rum-1", "rum-2"]}
    page = f"/{live.campaign.path}queryings/{querying['id']}/"
    assert why in live.owner.browser().get(page).text


def test_the_report_says_that_texts_are_imported_only_while_they_are(live, monkeypatch):
    def fail(*arguments, **more):
        raise RuntimeError("a fault of the server")

    def told():
        return live.campaign.get("queryings/")["results"][0]["report"]["notes"][-1]

    live.call("POST", f"{live.add()}query/", depth=2)
    run_next(app, Lane.CALLS)
    assert told() == "The text of 4 documents is not imported yet."
    with monkeypatch.context() as patch:
        patch.setattr("projects.documents.stage_documents", fail)
        run_jobs()
    assert (live.texts(), live.campaign.counts()["runs"]) == ({}, 1)
    assert "is not imported: that failed" in told()

    [failed] = (job for job in live.campaign.get("jobs/")["results"] if job["state"] == "failed")
    live.owner.post(f"jobs/{failed['id']}/retry/")
    run_jobs()

    assert (len(live.texts()), told()) == (4, "The text of 4 documents is imported.")
