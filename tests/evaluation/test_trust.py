"""A release's trust report, and the pool that follows its advice."""

import csv
import re

import pytest

from benchmarks.plain_trust import leave_teams_out
from evaluation.trust import reports
from pooling.models import Item, Run
from projects.models import AuditEvent
from tests.campaign import run_jobs, run_text, upload
from tests.judging.steps import change, labels_file, manifest_of, page, released, upload_qrels
from tests.judging.test_filled_releases import NAME as MODEL
from tests.judging.test_filled_releases import label
from tests.remembering import remembered

TOPICS = ("t1", "t2")
RUNS = {
    "first": {"t1": ["a", "b", "e"], "t2": ["a", "b", "e"]},
    "second": {"t1": ["b", "c", "f"], "t2": ["c", "d", "f"]},
}
LATE = {"t1": ["x", "a"], "t2": ["y", "z"]}
TEAMS = {"first": "red", "second": "blue"}
GRADES = {("t1", "a"): 2, ("t1", "b"): 0, ("t1", "c"): 0}
GRADES |= {("t2", "a"): 1, ("t2", "b"): 3, ("t2", "c"): 1, ("t2", "d"): 0}
HOLES = {("t1", "x"), ("t2", "y"), ("t2", "z")}
DEEPER = {("t2", "e"), ("t2", "f")}
ADVICE, ASKED = "releases/v1/trust/pool/", {"measure": "nDCG@2"}


def submit(campaign, name, lists, **more):
    campaign.do("runs/", file=upload(run_text(name, lists)), **more)


@pytest.fixture
@remembered
def judged(campaign):
    """Two teams pooled to depth 2, the release v1, and then a third team's run."""
    campaign.do("topics/", file=upload("".join(f"{topic}\tsome words\n" for topic in TOPICS)))
    campaign.do("documents/", file=upload("".join(f"{doc}\tabout {doc}\n" for doc in "abcdefxyz")))
    campaign.do("traits/", file=upload("topic,split\nt1,dev\nt2,test\n", "traits.csv"))
    for name, team in TEAMS.items():
        submit(campaign, name, RUNS[name], team=team)
    campaign.do("pools/", depth=2)
    campaign.judge_all(campaign.owner, lambda *pair: GRADES[pair])
    released(campaign)
    submit(campaign, "late", LATE, team="green")
    return campaign


def ask(campaign, by=None, release="v1", **query):
    return (by or campaign.owner).get(f"{campaign.path}releases/{release}/trust/", **ASKED | query)


def report(campaign, by=None, **query):
    response = ask(campaign, by, **query)
    assert response.status_code == 200, response.content
    return response.json()


def rows(campaign, export, **query):
    return list(csv.DictReader(ask(campaign, export=export, **query).text.splitlines()))


def visit(campaign, by=None, **query):
    return (by or campaign.owner).browser().get(page(campaign, "trust/"), ASKED | query)


def open_pairs():
    return set(Item.objects.filter(status="open").values_list("topic__key", "doc"))


def test_it_uses_the_recorded_pool_and_sets_the_late_run_apart(judged):
    found = report(judged)

    plain = leave_teams_out(GRADES, RUNS | {"late": LATE}, TEAMS, depth=2, measure="ndcg_cut_2")
    figures = ("value", "value_without", "place", "place_without")
    assert {r["run"]: tuple(map(r.get, figures)) for r in found["leave_one_team_out"]["runs"]} == {
        run: pytest.approx(row) for run, row in plain.runs.items()
    }
    assert (found["depth"], found["pools_are_recorded"], found["limits"]) == (2, True, [])
    assert {run["run"]: (run["pooled"], run["holes"]) for run in found["runs"]} == {
        "first": (True, 0),
        "second": (True, 0),
        "late": (False, 3),
    }
    assert found["advised"] == {"pairs": 5, "judgments": 5, "hours": pytest.approx(5 / 60)}


def test_the_numbers_can_be_downloaded(judged):
    advised = {(row["advice"], row["topic"], row["doc"]) for row in rows(judged, "advice")}

    lists = {"holes": HOLES, "deeper": DEEPER, "second_votes": GRADES}
    assert advised == {(name, *pair) for name, pairs in lists.items() for pair in pairs}
    assert ["".join(row.values()) for row in rows(judged, "unique")] == [
        *("bluet2c1", "redt1a2", "redt2a1", "redt2b3")
    ]
    assert [(r["team"], r["unique_relevant"]) for r in rows(judged, "teams")] == [
        *(("red", "3"), ("blue", "1"))
    ]
    assert [row["is_dense"] for row in rows(judged, "topics")] == ["False", "True"]
    assert {row["run"]: row["holes"] for row in rows(judged, "runs")}["late"] == "3"


def test_the_button_shows_what_it_will_queue_and_then_the_next_release_has_no_holes(judged):
    browser, address = judged.owner.browser(), page(judged, ADVICE)
    assert f'action="{address}"' in visit(judged).text

    asked = browser.post(address, ASKED)
    assert "queues 5 judgments, for 5 items in 2 topics" in asked.text
    assert not open_pairs()
    for _ in range(2):
        browser.post(address, ASKED | {"confirmed": "yes"})
    run_jobs()

    assert judged.get("pools/")["count"] == 2
    assert open_pairs() == HOLES | DEEPER
    assert "the trust report of v1" in browser.get(page(judged, "pools/")).text
    assert "since the release: 5 advised pairs" in judged.preview(ADVICE, **ASKED)
    judged.judge_all(judged.owner, lambda topic, doc: 0)
    released(judged, "v2")
    after = report(judged, release="v2")
    assert {(run["pooled"], run["holes"]) for run in after["runs"]} == {(True, 0)}
    assert after["advised"]["pairs"] == 0


def test_one_piece_of_advice_pools_only_its_pairs_and_its_runs(judged):
    judged.do(ADVICE, advice=["deeper"], **ASKED)

    assert open_pairs() == DEEPER
    assert {run["name"] for run in judged.get("pools/2/")["runs"]} == set(RUNS)


def test_second_votes_are_asked_of_another_assessor_and_then_compared(judged):
    mixed = judged.owner.post(judged.path + ADVICE, advice=["holes", "second_votes"])
    assert mixed.status_code == 400
    other = judged.add("other", "assessor")
    change(judged, disagreement_threshold=1, on_tie="lower")

    judged.do(ADVICE, advice=["second_votes"], measure="nDCG@10")

    assert set(judged.judge_all(other, lambda *pair: 3 - GRADES[pair])) == set(GRADES)
    released(judged, "v2")
    after = report(judged, release="v2")
    over = after["over_assessors"]
    assert (after["depth"], after["limits"]) == (2, [])
    assert (over["pairs"], over["differing"], over["share_of_top"]) == (7, 7, 1)
    assert "Several assessors voted on 7 pairs" in visit(judged, release="v2").text


def test_a_pool_for_one_split_keeps_to_it_and_its_record_tells_no_grade(judged):
    judged.do(ADVICE, split="dev", **ASKED)
    assert open_pairs() == {("t1", "x")}

    judged.do(ADVICE, measure="P(rel=3)@2", without_relevant="omit")
    released(judged, "v2", provisional=True)

    assert open_pairs() == HOLES
    assert not re.search("t1|t2", str(manifest_of(judged, "v2")["pools"][-1]))


def everything(campaign, person, **query):
    exports = [{}, *({"export": kind} for kind in ("runs", "teams", "topics", "unique", "advice"))]
    texts = [ask(campaign, person, **query, **export).text for export in exports]
    texts.append(visit(campaign, person, **query).text)
    return re.sub(r'name="csrfmiddlewaretoken" value="\w+"|\bv[23]\b| selected', "", "".join(texts))


def test_nothing_that_a_researcher_gets_depends_on_the_sealed_grades(judged):
    reader = judged.add("reader", "researcher")
    upload_qrels(judged, "v2", "t1 0 a 1\nt1 0 b 0\nt2 0 a 0\n")
    upload_qrels(judged, "v3", "t1 0 a 1\nt1 0 b 0\nt2 0 c 3\nt2 0 y 1\n")
    assert report(judged, reader, release="v2") != report(judged, reader, release="v3")

    judged.change("splits/seal/", "POST")

    seen = everything(judged, reader, release="v2")
    assert seen == everything(judged, reader, release="v3")
    assert "holes,t1,x" in seen
    assert "t2" not in seen
    assert ask(judged, reader, split="test").status_code == 403


def test_nothing_that_a_private_team_gets_depends_on_the_others_runs(judged):
    reader = judged.add("reader", "researcher", team="green")
    change(judged, teams_see_each_other=False)
    seen = everything(judged, reader)

    judged.owner.send("DELETE", f"{judged.path}runs/second/")

    assert seen == everything(judged, reader)
    assert [run["run"] for run in report(judged, reader)["runs"]] == ["late"]
    assert ask(judged, reader, export="unique").status_code == 403
    assert reader.post(judged.path + ADVICE).status_code == 403
    assert "Removed or replaced since: 1 pooled run" in report(judged)["limits"][0]


def test_a_large_report_is_worked_out_by_a_job_kept_and_follows_the_runs(judged, monkeypatch):
    at_once = report(judged)
    monkeypatch.setattr(reports, "QUICK_UP_TO", 0)

    def after_its_job():
        assert ask(judged).status_code == 202
        assert "being worked out" in visit(judged).text
        run_jobs()
        return report(judged)

    assert after_its_job() == at_once
    change(judged, name="Another name")
    run_jobs()
    assert report(judged) == at_once
    assert judged.get()["counts"]["pending_jobs"] == 0
    submit(judged, "later", {"t1": ["z"]})
    assert len(after_its_job()["runs"]) == 4
    judged.owner.send("DELETE", f"{judged.path}runs/late/")
    assert {run["run"] for run in after_its_job()["runs"]} == {"first", "second", "later"}


def test_the_api_names_a_job_that_even_a_sealed_private_team_can_follow(judged, monkeypatch):
    monkeypatch.setattr(reports, "QUICK_UP_TO", 0)
    reader, mate = (judged.add(name, "researcher", team="green") for name in ("reader", "mate"))
    change(judged, teams_see_each_other=False)
    judged.change("splits/seal/", "POST")

    jobs = [(each, ask(judged, each).json()["job"]) for each in (reader, reader, mate)]
    visit(judged, seed=1)
    run_jobs()

    assert jobs[0] == jobs[1]
    assert {each.get(f"jobs/{job}/").json()["state"] for each, job in jobs} == {"done"}
    assert report(judged, reader) == report(judged, mate)


def test_a_report_that_missed_a_renamed_run_is_not_kept_for_its_return(judged, monkeypatch):
    monkeypatch.setattr(reports, "QUICK_UP_TO", 0)
    ask(judged)
    for name in ("other", "late"):
        Run.objects.filter(team__name="green").update(name=name)
        run_jobs()

    ask(judged)
    run_jobs()

    assert len(report(judged)["runs"]) == 3


def test_nothing_is_pooled_for_qrels_that_no_later_release_extends(judged):
    upload_qrels(judged, "llm", "t1 0 a 1\nt1 0 b 0\n", source="model")

    refused = judged.owner.post(f"{judged.path}releases/llm/trust/pool/", **ASKED)

    assert (refused.status_code, "do not extend llm" in refused.text) == (409, True)
    shown = visit(judged, release="llm").text
    assert "<button" not in shown.partition('id="advice"')[2].partition("</main>")[0]
    assert "no person has graded" not in shown


def test_the_download_of_grades_is_on_record(judged):
    rows(judged, "unique")

    assert AuditEvent.objects.filter(action="release taken", detail__part="trust").count() == 1


def test_uploaded_qrels_take_a_depth_and_say_what_is_assumed(judged):
    upload_qrels(judged, "v2", "".join(f"{t} 0 {d} {g}\n" for (t, d), g in GRADES.items()))

    found = report(judged, release="v2", depth=2)

    assert found["leave_one_team_out"] == report(judged)["leave_one_team_out"]
    assert "is not recorded" in found["limits"][0]
    everyone = report(judged, release="v2", depth=2, all_pooled=True)
    assert len(everyone["leave_one_team_out"]["teams"]) == 3


def as_on_the_leaderboard(campaign, release, measure):
    found = report(campaign, release=release, measure=measure)
    scores = campaign.get(f"releases/{release}/scores/", measure=measure)["results"]
    assert {run["run"]: run["value"] for run in found["runs"]} == pytest.approx(
        {each["run"]: each["value"] for each in scores}
    )
    return found


def test_model_labels_count_in_scores_but_stay_holes(judged):
    label(HOLES)
    released(judged, "v2", fill_with=MODEL)

    found = as_on_the_leaderboard(judged, "v2", "P@2")

    assert (found["runs"][0]["run"], found["runs"][0]["holes"]) == ("late", 3)
    assert "whether the model favours some runs" in found["limits"][0]
    assert "rest on a model's guesses" in found["advice"][0]["reason"]
    as_on_the_leaderboard(judged, "v2", "Judged@2")


@pytest.mark.parametrize(("strategy", "told"), [("sampled", "weigh"), ("adaptive", "replay")])
def test_it_says_what_it_cannot_tell_of_a_pool_on_a_budget(judged, strategy, told):
    submit(judged, "long", {topic: list("zyxfe") for topic in TOPICS})
    judged.do("pools/", strategy=strategy, budget=6, seed=1)
    while judged.judge_all(judged.owner, lambda topic, doc: 1):
        run_jobs()
    released(judged, "v2")

    found = as_on_the_leaderboard(judged, "v2", "infNDCG")

    assert told in found["limits"][0]
    shown = visit(judged, release="v2", measure="infNDCG").text
    assert found["measures"][0]["estimate"]
    assert "infNDCG (estimate)" in shown
    assert "counts as not relevant" not in shown


def test_wordings_are_scored_and_pooled_under_their_topic_and_exclusions_are_not_advised(judged):
    judged.owner.post(f"{judged.path}wordings/", topic="t1", id="w1", query="other words")
    judged.owner.post(f"{judged.path}exclusions/", topic="t2", doc="y", reason="Broken")
    submit(judged, "worded", {"t1": ["a"], "w1": ["f", "a"]})
    released(judged, "v2")

    found = as_on_the_leaderboard(judged, "v2", "P@2")
    judged.do("releases/v2/trust/pool/", advice=["holes"], **ASKED)

    assert open_pairs() == {("t1", "f"), ("t1", "x"), ("t2", "z")}
    assert found["advice"][0]["pairs"] == 3


def test_the_advised_pool_keeps_the_releases_overlap_and_chunks(campaign):
    campaign.stock({"t": ["a", "b"]})
    other = campaign.add("other", "assessor")
    campaign.do("pools/", depth=1, judgments_per_item=2, chunks=True, chunk_size=150)
    for person in (campaign.owner, other):
        campaign.judge_all(person, lambda topic, doc: 0)
    released(campaign)

    campaign.do(ADVICE)

    choice = campaign.get("pools/2/")["choice"]
    assert (choice["judgments_per_item"], choice["chunks"], choice["chunk_size"]) == (2, True, 150)
    assert report(campaign)["advised"]["judgments"] == 2


def test_imported_labels_without_runs_still_have_a_report(campaign):
    campaign.do("labels/", file=labels_file([("t", "d", "ann", 1), ("t", "d", "bob", 1)]))
    released(campaign)

    assert report(campaign)["topics"][0]["is_dense"]
    assert "There is no ranking to check yet" in visit(campaign).text
    assert campaign.owner.post(campaign.path + ADVICE).status_code == 400


@pytest.mark.parametrize(
    "query", [{"depth": 0}, {"seed": -1}, {"measure": "nope"}, {"export": "x"}]
)
def test_bad_input_is_refused(judged, query):
    assert ask(judged, **query).status_code == visit(judged, **query).status_code == 400
