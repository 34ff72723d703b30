import pytest
import pytrec_eval

from judging.models import Release
from judging.release_wordings import qrels_for_wordings
from projects.access import member_of
from tests.campaign import upload
from tests.workflows.topics.steps import add_run, preview, scores, seal, send

VARIED = {"1": ["a", "b"], "1-1": ["b", "a"], "1-2": ["d", "c"], "2-1": ["c", "d"]}
GRADES = {("1", "a"): 3, ("1", "c"): 2, ("2", "c"): 1}


@pytest.fixture
def worded(stocked):
    """Topic 1 has two more wordings and topic 2 has one. The run `varied` answers them."""
    stocked.do("wordings/", file=upload("1\ttea\n1\tchai\n2\tcoffee\n"))
    checks = add_run(stocked, "varied", VARIED)
    assert checks["findings"] == []
    stocked.do("pools/", depth=2)
    stocked.pairs = stocked.judge_all(stocked.owner, lambda *pair: GRADES.get(pair, 0))
    stocked.do("releases/", name="v1")
    return stocked


def test_wordings_are_pooled_into_one_topic_and_scored_as_one(worded):
    ranked = {key: {doc: -rank for rank, doc in enumerate(docs)} for key, docs in VARIED.items()}
    lines = qrels_for_wordings(member_of(worded.owner.user, "trial"), Release.objects.get())
    qrels = pytrec_eval.parse_qrel(lines.decode().splitlines())
    oracle = pytrec_eval.RelevanceEvaluator(qrels, {"ndcg_cut.10"}).evaluate(ranked)
    each = {key: found["ndcg_cut_10"] for key, found in oracle.items()}
    expected = ((each["1"] + each["1-1"] + each["1-2"]) / 3 + each["2-1"]) / 2

    assert sorted(worded.pairs) == [*(("1", doc) for doc in "abcd"), ("2", "c"), ("2", "d")]
    assert scores(worded, "v1", "nDCG@10")["varied"] == pytest.approx(expected)
    outlook = {row["run"]: row for row in worded.get("outlook/")["runs"]}
    assert (outlook["varied"]["score"], outlook["varied"]["judged"]) == pytest.approx((expected, 1))


def test_results_say_which_wordings_they_are_about(worded):
    page = worded.owner.browser().get(
        "/projects/trial/compare/", {"release": "v1", "baseline": "system", "run": "varied"}
    )
    lists = worded.get("releases/v1/rankings/", topic="2", run="varied")["runs"]
    by_rank = worded.get("releases/v1/profile/", run="varied")["by_rank"]

    assert "different wordings of 2 topics" in page.text
    assert [(row["doc"], row["grade"]) for row in lists[0]["results"]] == [("c", 1), ("d", 0)]
    assert by_rank[0]["relevant"] == pytest.approx((1 / 3 + 1) / 2)


def test_a_release_keeps_its_wordings_and_the_seal_covers_them(worded):
    assert "1 run" in preview(worded, "wordings/1-1/", "DELETE")
    assert send(worded, "DELETE", "wordings/1-1/").status_code == 204
    worded.do("releases/", name="v2")
    reader = member_of(seal(worded, dev="2", test="1").user, "trial")

    # No score of this measure had been stored.
    assert scores(worded, "v1")["varied"] == pytest.approx((1 / 3 + 1) / 2)
    assert scores(worded, "v2")["varied"] == pytest.approx((1 / 2 + 1) / 2)
    lines = qrels_for_wordings(reader, Release.objects.get(name="v1")).decode().splitlines()
    assert {line.split()[0] for line in lines} == {"2", "2-1"}


def test_a_file_is_all_or_nothing_and_adds_nothing_twice(stocked):
    rows = "topic\tid\tquery\n1\t\tchai\n1\t1-1\ttea\n1\t\tquery 1\n"

    assert [stocked.do("wordings/", file=upload(rows))["added"] for _ in range(2)] == [2, 0]
    for row, why in [
        ("9\tx\tmilk", "no topic"),
        ("1\t2\tmilk", "id of a topic"),
        ("2\t1-1\ttea", "wording of topic"),
        ("1\t1-1\tmilk", "reword"),
    ]:
        error = stocked.job("wordings/", file=upload(f"topic\tid\tquery\n2\tok\tfine\n{row}"))
        assert "line 3" in error["error"]
        assert why in error["error"]
    stocked.do("wordings/", file=upload("topic\tid\tquery\n1\t1-1\tmilk"), reword=True)

    queries = stocked.owner.get(f"{stocked.path}queries/").text
    assert queries == "1\tquery 1\n1-1\tmilk\n1-2\tchai\n2\tquery 2\n"


def test_wordings_are_added_changed_and_removed_on_the_page(stocked):
    browser, page = stocked.owner.browser(), "/projects/trial/topics/1/"

    def listed():
        return {each["id"]: each["query"] for each in stocked.get("wordings/")["results"]}

    for query in ("tea", "tea", "chai"):
        browser.post(page, {"action": "add-wording", "query": query})
    revision = stocked.get("topics/1/")["wordings"][0]["revision"]
    for query in ("green tea", "from a stale tab"):
        edit = {"action": "reword", "wording": "1-1", "query": query, "revision": revision}
        browser.post(page, edit)
    browser.post(page, {"action": "remove-wording", "wording": "1-2"})
    assert listed() == {"1-1": "green tea", "1-2": "chai"}
    browser.post(page, {"action": "remove-wording", "wording": "1-2", "confirmed": "yes"})
    assert listed() == {"1-1": "green tea"}
    assert send(stocked, "POST", "topics/", id="1-1", query="new").status_code == 409
    assert send(stocked, "DELETE", "topics/1-1/").status_code == 404
    assert send(stocked, "POST", "clear-wordings/").status_code == 204
    assert listed() == {}


def test_qrels_that_repeat_a_topic_under_its_wording_do_not_double_it(stocked):
    send(stocked, "POST", "wordings/", topic="1", id="w", query="tea")

    stocked.do("releases/", name="base", file=upload("1 0 a 2\nw 0 a 2\n9 0 a 1\n"))
    send(stocked, "DELETE", "wordings/w/")
    stocked.do("releases/", name="v1")

    assert stocked.qrels("v1") == {("1", "a"): 2, ("9", "a"): 1}
    assert send(stocked, "POST", "wordings/", topic="1", id="9", query="x").status_code == 409


def test_the_leaderboard_warns_and_each_wording_has_its_own_ranked_list(worded):
    asked = {"topic": "1", "run": "varied", "wording": "1-2"}

    found = worded.get("releases/v1/rankings/", **asked)

    assert [row["doc"] for row in found["runs"][0]["results"]] == ["d", "c"]
    assert found["wordings"] == {"1": "query 1", "1-1": "tea", "1-2": "chai"}
    assert "different wordings" in " ".join(worded.get("releases/v1/leaderboard/")["notes"])
    page = worded.owner.browser().get("/projects/trial/compare/topic/", asked).text
    assert 'aria-current="true">chai<' in page


def test_a_verdict_times_a_topic_by_the_mean_of_its_wordings(worded):
    worded.change("runs/system/", latency={"1": 10, "2": 10})
    worded.change("runs/varied/", latency={"1": 10, "1-1": 20, "1-2": 60, "2-1": 5})
    criteria = {"measure": "nDCG@10"}
    made = send(worded, "POST", "decisions/", title="Ship?", criteria=criteria).json()
    runs = {"baseline": "system", "candidate": "varied"}

    send(worded, "POST", f"decisions/{made['id']}/verdicts/", release="v1", **runs)

    account = Release.objects.get().project.decisions.get().verdicts.get().account
    assert account["candidate"]["latency"] == [30, 5]
    assert "different wordings" in str(account)
