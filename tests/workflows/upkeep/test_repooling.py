"""Pooling again with the runs that have come since."""

import pytest

from tests.campaign import run_jobs, run_text, upload
from tests.remembering import remembered

COUNTS = ("reused_judgments", "reused_uploaded_grades", "new_pairs", "stale_pairs", "judgments")


def submit(campaign, tag, ranked, **more):
    campaign.do("runs/", file=upload(run_text(tag, ranked)), **more)


def preview(campaign, source="pools/1"):
    return campaign.change(f"{source}/repool/?preview=true", "POST")


def counts(told):
    return [told[name] for name in COUNTS]


@pytest.fixture
@remembered
def judged(campaign):
    """Two people judged a, b and c of topic t. The run `passed-over` was left out."""
    campaign.stock({"t": "abcde", "u": "abcde"})
    submit(campaign, "passed-over", {"t": "e"})
    campaign.do("pools/", depth=3, runs=["system"], topics=["t"], judgments_per_item=2)
    for person in (campaign.owner, campaign.add("ann", "assessor")):
        campaign.judge_all(person, lambda topic, doc: 1)
    campaign.do("releases/", name="v1")
    return campaign


@pytest.mark.parametrize("source", ["pools/1", "releases/v1"])
def test_only_new_and_stale_pairs_are_asked_for(judged, source):
    submit(judged, "newer", {"t": "dabe", "u": "e"})
    judged.do("documents/", file=upload("b\tchanged\nc\tchanged too\n"))
    judged.do("stale/", decision="keep", pairs=[{"topic": "t", "doc": "c"}])

    told = preview(judged, source)
    judged.do(f"{source}/repool/")

    assert (told["settings_of"], told["new_runs"]) == ("1", ["newer"])
    assert counts(told) == [4, 0, 1, 1, 4]
    assert sorted(judged.judge_all(judged.owner, lambda topic, doc: 2)) == [("t", "b"), ("t", "d")]
    assert [run["name"] for run in judged.get("pools/2/")["runs"]] == ["system", "newer"]
    assert judged.get("stale/")["total"] == 0


def test_there_must_be_something_to_do(judged):
    refused = judged.owner.post(f"{judged.path}pools/1/repool/")

    assert (refused.status_code, "nothing to pool again" in refused.text) == (409, True)


def test_renamed_runs_and_topics_are_followed_and_a_late_run_is_taken(judged):
    judged.change("runs/system/", name="renamed")
    judged.change("topics/t/", id="other", keep_matching=True)
    judged.change("submission-rules/", deadline="2020-01-01T00:00:00Z")
    submit(judged, "late", {"other": "e"})

    told = preview(judged)

    assert (told["new_runs"], counts(told)) == (["late"], [6, 0, 1, 0, 2])


def test_the_choice_of_teams_holds_and_says_whom_it_leaves_out(campaign):
    campaign.stock({"t": "abc"})
    submit(campaign, "red-1", {"t": "a"}, team="red")
    campaign.do("pools/", teams=["red"])
    submit(campaign, "red-2", {"t": "b"}, team="red")
    submit(campaign, "blue-1", {"t": "c"}, team="blue")

    told = preview(campaign)

    assert (told["new_runs"], told["runs_left_out"]) == (["red-2"], ["blue-1"])
    assert counts(told) == [0, 0, 1, 0, 1]


def test_a_budget_is_spent_anew_and_only_on_what_has_no_grade(campaign):
    campaign.stock({"t": "abcde"})
    campaign.do("pools/", strategy="fused", budget=2)
    campaign.judge_all(campaign.owner, lambda topic, doc: 1)
    campaign.do("documents/", file=upload("a\tchanged\n"))

    told = preview(campaign)
    campaign.do("pools/1/repool/")

    assert counts(told) == [1, 0, 1, 1, 2]
    assert sorted(campaign.judge_all(campaign.owner, lambda *_: 1)) == [("t", "a"), ("t", "c")]


@pytest.mark.parametrize(
    ("source", "expected"), [("people", [0, 2, 1, 0, 1]), ("model", [0, 0, 3, 0, 3])]
)
def test_uploaded_qrels_are_reused_only_if_they_are_extended(campaign, source, expected):
    campaign.stock({"t": "abc", "u": "abc"})
    campaign.do("releases/", name="theirs", file=upload("t 0 a 1\nt 0 b 0\n"), source=source)

    told = preview(campaign, "releases/theirs")

    assert (told["settings_of"], counts(told)) == (None, expected)
    assert ("not reused" in " ".join(told["changes"])) == (source == "model")


def test_the_page_shows_the_counts_before_it_makes_the_pool(judged):
    submit(judged, "newer", {"t": "d"})
    browser, address = judged.owner.browser(), "/projects/trial/releases/v1/repool/"

    asked = browser.post(address)
    before = judged.get("pools/")["count"]
    for _ in range(2):
        browser.post(address, {"confirmed": "yes"})
    run_jobs()

    assert "Judgments that are reused: 6." in asked.text
    assert (before, judged.get("pools/")["count"]) == (1, 2)


def test_drawn_topics_are_kept_though_one_has_been_excluded_since(campaign):
    campaign.stock({"t": "ab", "u": "ab", "v": "ab"})
    campaign.do("pools/", depth=1, topic_count=2)
    gone, kept = campaign.get("pools/1/")["choice"]["topics"]
    campaign.owner.post(f"{campaign.path}exclusions/", topic=gone, reason="Broken")
    submit(campaign, "newer", dict.fromkeys("tuv", "b"))

    campaign.do("pools/1/repool/")

    assert sorted(campaign.judge_all(campaign.owner, lambda *_: 1)) == [(kept, "a"), (kept, "b")]


def test_a_second_sample_does_not_reuse_the_random_numbers_of_the_first(campaign):
    campaign.stock({"t": "abcdefghij"})
    campaign.do("pools/", strategy="sampled", budget=4, seed=7)
    campaign.judge_all(campaign.owner, lambda topic, doc: 1)

    campaign.do("pools/1/repool/")

    assert campaign.get("pools/2/")["choice"]["seed"] != 7


def test_uploaded_qrels_are_pooled_to_depth_ten_unless_another_is_chosen(campaign):
    campaign.stock({"t": "abcdefghijkl"})
    campaign.do("releases/", name="theirs", file=upload("t 0 a 1\n"))

    usual = preview(campaign, "releases/theirs")
    chosen = campaign.change("releases/theirs/repool/?preview=true", "POST", depth=3)
    campaign.do("releases/theirs/repool/", depth=3)

    assert (usual["new_pairs"], usual["new_runs"], chosen["new_pairs"]) == (9, [], 2)
    assert "not known which runs are new" in " ".join(usual["changes"])
    assert campaign.get("pools/1/")["choice"]["depth"] == 3


def test_the_page_offers_another_depth_where_the_old_one_adds_nothing(judged):
    browser, address = judged.owner.browser(), "/projects/trial/pools/1/repool/"

    nothing, deeper = browser.post(address).text, browser.post(address, {"depth": 5}).text
    wrong = browser.post(address, {"depth": 0, "confirmed": "yes"})
    browser.post(address, {"depth": 5, "confirmed": "yes"})
    run_jobs()

    assert "nothing to pool again" in nothing
    assert ('value="3"' in nothing, "Create the pool" in nothing) == (True, False)
    assert "New pairs to judge: 2." in deeper
    assert 'aria-invalid="true"' in wrong.text
    assert judged.get("pools/2/")["choice"]["depth"] == 5
