"""Pools that spend a budget at once. In `contest`, each topic has 1, 5 and 5 new pairs by rank."""

import json

import pytest

from pooling import pools
from pooling.models import Item, Pool
from pooling.samples import sample_of
from projects.models import Job
from tests.campaign import body_of, run_jobs, upload
from workflows import pool_filling, pool_preview


def queued():
    return {(item.topic.key, item.doc): item.asked for item in Item.objects.all()}


def preview(contest, **asked):
    return contest.change("pools/preview/", "POST", **asked)


def test_a_budget_takes_the_best_ranks_first_and_shares_the_last_among_the_topics(contest):
    contest.do("pools/", budget=6)

    assert sorted((topic, doc[1:]) for topic, doc in queued()) == [
        *[("1", "2"), ("1", "2"), ("1", "op")],
        *[("2", "2"), ("2", "2"), ("2", "op")],
    ]
    assert contest.get("pools/1/")["budget"] == {
        "judgments": 6,
        "spent": 6,
        "left": 0,
        "batch": 1,
        "goes_on": False,
        "waits_for": "",
        "stopped": "The budget is spent.",
    }


@pytest.mark.parametrize(
    ("asked", "items", "judgments"),
    [
        ({"judgments_per_item": 2, "strategy": "fused"}, 5, [10]),
        ({"overlap_share": 0.25, "overlap_judgments": 3, "strategy": "sampled"}, 7, [11]),
        # Of 8, one topic would have 4 with two votes each, which makes 12.
        ({"overlap_share": 0.5, "overlap_of": "topics"}, 7, [10, 11]),
    ],
)
def test_the_overlap_counts_against_the_budget(contest, asked, items, judgments):
    contest.do("pools/", budget=11, seed=1, **asked)

    assert len(queued()) == items
    assert sum(queued().values()) == Pool.objects.get().spent
    assert Pool.objects.get().spent in judgments


def test_hours_become_judgments_at_the_measured_pace(contest, monkeypatch):
    assumed = preview(contest, hours=0.1)
    monkeypatch.setattr(pool_preview, "typical_seconds", lambda project: 25)

    contest.do("pools/", hours=0.1)

    assert (assumed["budget"], len(queued())) == (6, 14)
    assert "14 judgments (0.10 hours)" in contest.owner.browser().get("/projects/trial/pools/").text


def test_what_is_graded_queued_or_excluded_costs_nothing(contest):
    contest.do("releases/", name="old", file=upload("1 0 top 2\n"))
    contest.do("pools/", depth=1)
    contest.owner.post(f"{contest.path}exclusions/", topic="1", doc="x2", reason="Spam")

    result = contest.do("pools/", budget=9)

    assert result["new_items"] == 9
    assert set(queued()) == {("2", "top")} | {
        (topic, f"{tag}2") for topic in "12" for tag in "xyzvw"
    } - {("1", "x2")}


def test_a_sample_keeps_its_frame_in_which_what_was_queued_before_is_certain(contest):
    contest.do("pools/", depth=1)
    contest.do("pools/", strategy="sampled", budget=8, seed=3)

    frame = sample_of(Pool.objects.get(number=2))

    assert frame.height == 22
    assert set(frame.filter("drawn").select("topic", "doc").rows()) == set(queued())
    assert frame.filter(doc="top")["probability"].to_list() == [1, 1]
    assert frame["probability"].sum() == pytest.approx(2 + 8)
    assert sample_of(Pool.objects.get(number=1)) is None


def test_chunks_count_one_by_one_and_a_document_is_never_cut_short(campaign):
    campaign.stock({"1": ["a", "b", "c"]})
    text = "\n\n".join(f"Paragraph {number} has these few words. " * 2 for number in range(3))
    lines = "".join(json.dumps({"id": doc, "text": text}) + "\n" for doc in "abc")
    campaign.do("documents/", file=upload(lines, "documents.jsonl"))

    campaign.do("pools/", budget=8, chunks=True, chunk_size=100)

    assert sorted(Item.objects.values_list("doc", flat=True)) == list("aaabbb")


def test_a_job_that_is_run_again_queues_the_same_pairs(contest, monkeypatch):
    monkeypatch.setattr(pool_filling, "BATCH_SIZE", 2)
    add = pools.add_to_pool

    def add_and_fail(*arguments):
        add(*arguments)
        raise RuntimeError

    with monkeypatch.context() as patch:
        patch.setattr(pools, "add_to_pool", add_and_fail)
        assert contest.job("pools/", strategy="sampled", budget=7)["state"] == "failed"
    Job.objects.filter(state="failed").update(state="queued")
    run_jobs()

    pool = Pool.objects.get()
    assert set(sample_of(pool).filter("drawn").select("topic", "doc").rows()) == set(queued())
    assert (pool.state, pool.spent, len(queued()), pool.picked.name) == ("open", 7, 7, "")


def test_a_greater_overlap_says_that_the_budget_rises(contest):
    contest.do("pools/", budget=4)

    told = contest.preview("pools/1/overlap/", "PUT", judgments_per_item=2)
    contest.job("pools/1/overlap/", "PUT", judgments_per_item=2)

    assert "Its budget rises from 4 to 8 judgments." in told
    budget = contest.get("pools/1/")["budget"]
    assert (budget["judgments"], budget["spent"]) == (8, 8)


def test_a_manifest_records_the_strategy_the_budget_and_the_seed(contest):
    contest.do("pools/", strategy="fused", budget=1, seed=5)
    contest.judge_all(contest.owner, lambda topic, doc: 1)
    contest.do("releases/", name="v1")

    manifest = json.loads(body_of(contest.owner.get(f"{contest.path}releases/v1/manifest/")))

    assert [manifest["pools"][0][key] for key in ("strategy", "budget", "seed")] == ["fused", 1, 5]


def test_a_budget_that_the_runs_cannot_use_up_is_pointed_out(contest):
    (warning, *_) = [w for w in preview(contest, budget=30)["warnings"] if "budget" in w]

    assert "8 judgments would be left over" in warning


def test_a_pool_from_before_there_were_strategies_is_still_shown(contest):
    contest.do("pools/", depth=1)
    Pool.objects.update(choice={"depth": 1, "judgments_per_item": 1, "seed": 1})

    shown = contest.get("pools/1/")

    assert (shown["strategy"], shown["budget"]) == ("depth", None)
    assert (
        "from the top 1 of 5 runs" in contest.owner.browser().get("/projects/trial/pools/1/").text
    )


def test_what_a_budget_cannot_do_is_refused_with_the_reason(contest):
    contest.do("topics/", file=upload("3\tcocoa\n"))
    by_topic = {"overlap_share": 0.5, "overlap_of": "topics"}
    for asked, reason in [
        ({"strategy": "adaptive"}, "needs a budget"),
        ({"strategy": "holes", "budget": 5}, "not a valid choice"),
        ({"budget": 5, "hours": 1}, "not in both"),
        ({"hours": 0.01}, "less than one judgment"),
        ({"budget": 2, "judgments_per_item": 3}, "does not cover"),
        ({"budget": 5, "rejudge": True}, "without one"),
        ({"budget": 5, "releases": ["old"]}, "without one"),
        ({"budget": 5, "strategy": "sampled", "chunks": True}, "cannot be split"),
        ({"budget": 5, "strategy": "sampled", **by_topic}, "one of items"),
        ({"budget": 5, "measure": "nDGC@10"}, "nDGC"),
        ({"budget": 5, "strategy": "adaptive", "measure": "Judged@10"}, "cannot guide"),
        ({"topic_count": 4}, "too few topics"),
        ({"budget": 5, "topics": ["3"]}, "no documents for these topics"),
    ]:
        refused = contest.owner.post(f"{contest.path}pools/preview/", **asked)
        assert (refused.status_code, reason in refused.text) == (400, True), refused.text
