"""Estimated scores on the server. How well the methods estimate is tested with the library."""

import csv
import io
from functools import partial

import ir_measures
import pytest

from projects.models.figures import KeptFigures
from tests.campaign import run_jobs, run_text, upload
from tests.evaluation import sampling
from tests.evaluation.sampling import LISTED, RUNS, TOPICS, TRUTH, add_model, draw, grade
from tests.judging.steps import change, page, released, vote
from tests.remembering import remembered

estimates = partial(sampling.worked_out, path="estimates/")
SPLITS = "topic,split\nt0,dev\nt1,dev\nt2,test\nt3,test\n"


@pytest.fixture
def stocked(campaign):
    return sampling.stock(campaign)


@pytest.fixture
@remembered
def sampled(stocked):
    """Half of the runs' results, drawn and judged."""
    grade(stocked, draw(stocked, 36))
    return stocked


def by_ir_measures(pairs, measure=ir_measures.nDCG @ 10):
    qrels = [ir_measures.Qrel(*pair, TRUTH[pair]) for pair in pairs]
    return {
        tag: measure.calc_aggregate(
            qrels, {t: {d: -float(n) for n, d in enumerate(docs)} for t, docs in ranked.items()}
        )
        for tag, ranked in RUNS.items()
    }


def column(found, name):
    return {row["run"]: row[name] for row in found["results"]}


def visit(campaign, path="estimates/", person=None, **query):
    browser = (person or campaign.owner).browser()
    browser.get(page(campaign, path), query)
    run_jobs()
    return browser.get(page(campaign, path), query)


@pytest.mark.parametrize("method", ["sampled", "model_based"])
def test_with_everything_judged_nothing_is_left_to_estimate(stocked, method):
    grade(stocked, draw(stocked, 1000))

    found = estimates(stocked, method=method)

    for name in ("estimate", "low", "high", "plain_score"):
        assert column(found, name) == pytest.approx(by_ir_measures(LISTED))
    assert (found["estimated"], found["method"], found["notes"]) == (True, method, [])


def test_a_sample_estimates_what_the_plain_score_misses_and_stays_out_of_releases(sampled):
    judged = sampling.pairs_in(sampled, 1)

    found, full = estimates(sampled, measure="P@10"), by_ir_measures(LISTED, ir_measures.P @ 10)

    assert (found["method"], found["pool"]) == ("sampled", 1)
    assert found["sample"] == {"frame": len(LISTED), "drawn": 36, "waiting": 0}
    assert column(found, "plain_score") == pytest.approx(by_ir_measures(judged, ir_measures.P @ 10))
    for row in found["results"]:
        listed = {(t, doc) for t, docs in RUNS[row["run"]].items() for doc in docs}
        assert row["judged"] == pytest.approx(len(listed & judged) / 40)
        assert row["plain_score"] < row["low"] <= full[row["run"]] <= row["high"]
    assert released(sampled) == {pair: TRUTH[pair] for pair in judged}


def test_a_job_works_them_out_and_again_only_after_a_new_grade(stocked):
    draw(stocked, 36)
    assert estimates(stocked)["notes"] == ["Nothing in these topics has a grade yet."]
    vote(stocked, stocked.owner, 3)

    meanwhile, found = stocked.get("estimates/"), estimates(stocked)

    assert (meanwhile["is_coming"], meanwhile["results"]) == (True, [])
    assert "not finished: 35 of its 36 pairs" in found["notes"][0]
    assert "Nothing has a grade in 3 topics of 4" in found["notes"][1]
    assert stocked.get("estimates/") == found


def test_a_later_run_is_said_to_be_outside_the_draw_and_its_frame(sampled):
    ranked = {t: ["unheard-of", *docs[:9]] for t, docs in RUNS["good"].items()}
    sampled.do("runs/", file=upload(run_text("later", ranked)))

    found = estimates(sampled)

    assert column(found, "pooled") == dict.fromkeys(RUNS, True) | {"later": False}
    assert column(found, "outside_frame") == dict.fromkeys(RUNS, 0) | {"later": 0.1}
    assert [note.count("later") for note in found["notes"]] == [1, 1]
    assert "10% outside the frame" in visit(sampled).text


def test_an_excluded_document_counts_for_nothing_and_is_no_hole(stocked):
    gone = ("t0", RUNS["good"]["t0"][0])
    stocked.owner.post(f"{stocked.path}exclusions/", topic="t0", doc=gone[1], reason="Private")
    grade(stocked, draw(stocked, 1000))

    found = estimates(stocked)

    assert column(found, "high") == pytest.approx(by_ir_measures(LISTED - {gone}))
    assert found["notes"] == []


def test_a_model_that_is_right_saves_labels(sampled):
    model = add_model(sampled, TRUTH)

    alone, powered = estimates(sampled), estimates(sampled, model=model.public_id)

    widths = [sum(row["high"] - row["low"] for row in each["results"]) for each in (alone, powered)]
    assert widths[1] < widths[0]
    assert (powered["method"], powered["model_name"]) == ("prediction_powered", "oracle")
    assert (powered["labelled"], powered["notes"], alone["labels_saved"]) == (1, [], None)
    assert 0 < powered["labels_saved"] <= len(LISTED) - 36
    assert f"About <strong>{powered['labels_saved']}<" in visit(sampled, model=model.public_id).text


def test_a_model_that_labelled_only_the_holes_is_said_to_be_unchecked(sampled):
    model = add_model(
        sampled, {pair: TRUTH[pair] for pair in LISTED - sampling.pairs_in(sampled, 1)}
    )

    [note] = estimates(sampled, model=model.public_id)["notes"]

    assert "cannot be checked" in note


@pytest.mark.parametrize("method", ["sampled", "model_based"])
def test_nothing_that_a_sealed_researcher_gets_depends_on_the_test_split(sampled, method):
    reader = sampled.add("reader", "researcher")
    sampled.do("traits/", file=upload(SPLITS, "traits.csv"))
    sampled.change("splits/seal/", "POST")
    before = estimates(sampled, person=reader, method=method, split="all")

    grade(sampled, [pair for pair in TRUTH if pair[0] in TOPICS[2:]], dict.fromkeys(TRUTH, 3))
    after = estimates(sampled, person=reader, method=method, split="all")

    assert after.pop("as_of") > before.pop("as_of")
    assert after == before
    assert (after["split"], after["topics"], after["sealed"]) == ("dev", 2, True)
    assert reader.get(f"{sampled.path}estimates/", split="test").status_code == 403
    assert estimates(sampled, method=method, split="all")["topics"] == 4


def test_figures_are_gone_once_a_topic_leaves_the_split(sampled):
    sampled.do("traits/", file=upload(SPLITS, "traits.csv"))
    assert estimates(sampled, split="dev")["results"]

    sampled.do("traits/", file=upload("topic,split\nt1,test\n", "traits.csv"))

    assert sampled.get("estimates/", split="dev")["results"] == []


def test_a_private_team_gets_only_its_own_runs_from_the_same_figures(sampled):
    change(sampled, teams_see_each_other=False)
    member = sampled.add("member", "researcher", team="team fair")

    everyone, own = estimates(sampled), estimates(sampled, person=member)

    assert own["results"] == [row for row in everyone["results"] if row["run"] == "fair"]
    assert KeptFigures.objects.filter(kind="evaluation.estimate_scores").count() == 1
    for query in ({}, {"export": "csv"}):
        text = visit(sampled, person=member, **query).text
        assert ("team fair" in text, "good" in text) == (True, False)


def test_the_download_says_on_each_line_that_it_is_an_estimate(sampled):
    too_soon = sampled.owner.get(f"{sampled.path}estimates/", export="csv")
    found = estimates(sampled)

    file = sampled.owner.get(f"{sampled.path}estimates/", export="csv")

    rows = list(csv.DictReader(io.StringIO(file.text)))
    assert too_soon.status_code == 409
    assert "trial-estimates.csv" in file["Content-Disposition"]
    assert {row["run"]: float(row["estimate_low"]) for row in rows} == column(found, "low")
    assert {(row["method"], row["measure"]) for row in rows} == {("sampled", "nDCG@10")}
    assert visit(sampled, export="csv").text == file.text


def test_what_cannot_be_estimated_is_refused_with_the_reason(sampled):
    for query, status, words in [
        ({"measure": "AP"}, 400, "no interval for AP"),
        ({"measure": "nonsense"}, 400, "nonsense"),
        ({"measure": "infAP", "method": "model_based"}, 400, "is itself an estimate"),
        ({"measure": "P(rel=4)@10"}, 400, "is relevant to P(rel=4)@10"),
        ({"pool": 7}, 400, "no pool 7"),
        ({"model": "0" * 32}, 400, "no such model"),
        ({"split": "dev"}, 400, "No topic is in the dev split"),
        ({"method": "prediction_powered"}, 409, "no model yet"),
    ]:
        refused = sampled.owner.get(f"{sampled.path}estimates/", **query)

        assert (refused.status_code, words in refused.json()["detail"]) == (status, True), query
        assert words in visit(sampled, **query).text


def test_pages_point_to_estimates_only_once_a_pool_has_a_budget(stocked):
    link = f'href="{page(stocked, "estimates/")}'
    stocked.do("pools/", depth=1)
    assert link not in visit(stocked, "scores/").text
    assert "Plan a pool</a> with a budget" in visit(stocked, method="sampled").text

    grade(stocked, draw(stocked, 30, "adaptive"))

    assert link in visit(stocked, "scores/").text
    assert "95% interval (model-based)" in visit(stocked).text


def test_a_deep_measure_and_merged_wordings_are_owned_up_to(sampled):
    sampled.do("wordings/", file=upload("id,topic,query\nt0b,t0,other words\n", "wordings.csv"))
    sampled.do("runs/", file=upload(run_text("worded", {"t0": ["d1"], "t0b": ["d2", "d1"]})))

    found = estimates(sampled, method="model_based", measure="AP")

    notes = " ".join(found["notes"])
    assert (found["topics"], len(found["results"])) == (4, 4)
    assert all(words in notes for words in ("in no pool", "top 100", "merged by best rank"))
