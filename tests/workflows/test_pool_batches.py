"""Pools that go on in batches."""

from dataclasses import replace
from io import BytesIO
from itertools import islice

import numpy as np
import pytest

from pooling import pools
from pooling.models import Item, Pool
from pooling.samples import sample_of
from projects.models import Job
from qrelsmith import read_qrels, read_run
from qrelsmith.measures import parse_measure
from qrelsmith.selection.replay import Collection
from tests.campaign import run_jobs, run_text, upload
from tests.judging.steps import labels_file
from tests.workflows.moving.projects_to_move import moved
from tests.workflows.test_scale_change import BINARY
from tests.workflows.test_setting_up import levels
from tests.workflows.undoing.steps import imported, undo
from workflows import pool_filling
from workflows.pool_picking import Picked
from workflows.pool_strategies import STRATEGIES


def test_an_adaptive_campaign_asks_for_the_same_pairs_as_a_replay_with_that_seed(campaign):
    rng, docs = np.random.default_rng(0), [f"d{number}" for number in range(30)]
    merit = {topic: rng.normal(size=len(docs)) for topic in "123"}
    runs = [
        {t: [docs[n] for n in np.argsort(rng.normal(0, noise, 30) - m)] for t, m in merit.items()}
        for noise in (0.5, 1, 1, 2, 4)
    ]
    truth = {
        (t, d): int(np.clip(g + 1, 0, 3))
        for t in merit
        for d, g in zip(docs, merit[t], strict=True)
    }
    campaign.stock(runs[0])
    campaign.do("runs/", file=[upload(run_text(f"r{n}", run)) for n, run in enumerate(runs[1:])])

    campaign.do("pools/", strategy="adaptive", budget=35, seed=7)
    served = []
    while batch := campaign.judge_all(campaign.owner, lambda *pair: truth[pair]):
        served.append(set(batch))
        run_jobs()

    rankings = [read_run(BytesIO(run_text("r", run).encode())) for run in runs]
    qrels = read_qrels(BytesIO("".join(f"{t} 0 {d} {g}\n" for (t, d), g in truth.items()).encode()))
    collection = Collection(qrels, rankings, parse_measure("nDCG@10"))
    replayed = iter(collection.replay("adaptive", budget=35, seed=7).judged["topic", "doc"].rows())
    assert served == [set(islice(replayed, len(batch))) for batch in served]
    assert (len(served) > 1, sum(map(len, served))) == (True, 35)


@pytest.fixture
def paced(campaign, monkeypatch):
    """Seven documents, with a strategy that takes the next two."""

    def next_two(picking):
        return Picked(picking.candidates.pairs.filter(picking.candidates.is_open).head(2))

    campaign.stock({"1": list("abcdefg")})
    monkeypatch.setitem(STRATEGIES, "adaptive", replace(STRATEGIES["adaptive"], pick=next_two))
    return campaign


def begin(paced, budget=5, **more):
    paced.do("pools/", strategy="adaptive", budget=budget, **more)


def judge(paced, person=None, grade=1):
    return "".join(
        sorted(doc for _, doc in paced.judge_all(person or paced.owner, lambda *_: grade))
    )


def docs():
    run_jobs()
    return "".join(sorted(Item.objects.values_list("doc", flat=True)))


def budget(paced, *names):
    return [paced.get("pools/1/")["budget"][name] for name in names]


def page(paced, path="pools/"):
    return paced.owner.browser().get(f"/projects/trial/{path}").text


def test_each_batch_follows_the_last_until_the_budget_is_spent(paced):
    begin(paced)
    assert budget(paced, "spent", "left", "batch", "waits_for") == [2, 3, 1, "judgments"]

    assert [(judge(paced), run_jobs())[0] for _ in range(4)] == ["ab", "cd", "e", ""]

    assert budget(paced, "spent", "batch", "goes_on") == [5, 3, False]
    assert "3 batches, and picks no more. The budget is spent." in page(paced)


def test_between_two_batches_nobody_is_told_that_all_is_finished(paced):
    begin(paced, budget=3)
    judge(paced)

    assert paced.owner.post(f"{paced.path}assignments/next/").headers["Retry-After"]
    assert "More is on its way" in page(paced, "judge/")
    for asked in ({}, {"finished_topics": True}):
        refused = paced.owner.post(f"{paced.path}releases/", name="v1", **asked)
        assert (refused.status_code, "more batches" in refused.text) == (409, True)

    run_jobs()
    judge(paced)
    assert "Retry-After" not in paced.owner.post(f"{paced.path}assignments/next/").headers
    assert paced.do("releases/", name="v1")["lines"] == 3


def test_disputes_hold_no_batch_up(paced):
    begin(paced, budget=8, judgments_per_item=2)
    judge(paced, grade=0)
    assert docs() == "ab"

    judge(paced, paced.add("other", "assessor"), grade=3)

    assert (docs(), paced.counts()["open_disputes"]) == ("abcd", 2)


def test_what_cannot_be_judged_or_is_excluded_is_neither_waited_for_nor_picked_again(paced):
    begin(paced)
    held = paced.next_assignment(paced.owner)
    paced.owner.post(f"assignments/{held['id']}/cannot-judge/")
    (other,) = set("ab") - {held["document"]["id"]}

    paced.owner.post(f"{paced.path}exclusions/", topic="1", doc=other, reason="Spam")

    assert (docs(), judge(paced)) == ("abcd", "cd")


def test_it_passes_over_a_few_items_without_text_and_waits_if_most_have_none(paced):
    paced.do("runs/", file=upload(run_text("other", {"1": ["a1", "b1", "b2", "b3", "b4"]})))
    begin(paced, budget=9)

    assert [(judge(paced), run_jobs())[0] for _ in range(3)] == ["a", "b", ""]

    assert budget(paced, "batch", "waits_for") == [3, "text"]
    assert "most of its items lack text" in page(paced)


def test_a_paused_pool_picks_its_next_batch_when_it_is_resumed(paced):
    begin(paced)
    judge(paced)
    paced.do("pools/1/pause/")
    assert docs() == "ab"
    assert "Pool 1 has more batches to come" in page(paced, "")

    paced.do("pools/1/resume/")

    assert docs() == "abcd"


@pytest.mark.parametrize(
    ("action", "left", "why"),
    [("stop", "ab", "An owner stopped it."), ("cancel", "", "It was cancelled.")],
)
def test_stopping_keeps_the_batch_and_cancelling_drops_it(paced, action, left, why):
    begin(paced)
    assert "picks no" in paced.preview(f"pools/1/{action}/")

    paced.do(f"pools/1/{action}/")

    assert (judge(paced), docs()) == (left, "ab")
    assert budget(paced, "goes_on", "stopped") == [False, why]
    assert paced.owner.post(f"{paced.path}pools/1/next-batch/").status_code == 409


def test_an_owner_can_go_past_a_batch_and_a_double_click_brings_only_one(paced):
    begin(paced)

    paced.owner.browser().post("/projects/trial/pools/1/", {"action": "next-batch"})
    assert paced.owner.post(f"{paced.path}pools/1/next-batch/").status_code == 202

    assert docs() == "abcd"


def test_it_keeps_to_its_runs_and_stops_when_the_last_is_removed(paced):
    begin(paced)
    paced.do("runs/", file=upload(run_text("later", {"1": ["0"]})))
    judge(paced)
    assert docs() == "abcd"

    paced.owner.send("DELETE", f"{paced.path}runs/system/")
    judge(paced)

    assert docs() == "abcd"
    assert budget(paced, "stopped") == ["All of its runs have been removed or replaced."]


def test_it_stops_when_nothing_is_left_to_pick(paced):
    begin(paced, budget=99, depth=2)
    judge(paced)

    assert docs() == "ab"
    assert budget(paced, "left", "goes_on") == [97, False]


def test_a_batch_that_failed_half_way_shows_and_is_finished_and_paid_for_once(paced, monkeypatch):
    begin(paced)
    judge(paced)
    monkeypatch.setattr(pool_filling, "BATCH_SIZE", 1)
    add = pools.add_to_pool

    def add_and_fail(*arguments):
        add(*arguments)
        raise RuntimeError

    with monkeypatch.context() as patch:
        patch.setattr(pools, "add_to_pool", add_and_fail)
        assert docs() == "abc"
    assert "Retry it on the Jobs page" in page(paced)

    paced.owner.post(f"jobs/{Job.objects.get(state='failed').public_id}/retry/")

    assert docs() == "abcd"
    assert Pool.objects.values_list("batch", "spent", "picked").get() == (2, 4, "")


def test_a_change_of_scale_between_batches_releases_provisionally_and_the_pool_goes_on(paced):
    begin(paced)
    judge(paced)
    paced.do("pools/1/pause/")

    paced.do("rubric/scale/", levels=levels(0, 1), mapping=BINARY)
    paced.do("pools/1/resume/")

    assert paced.get("releases/scale-1/")["provisional"]
    assert judge(paced) == "cd"


def test_a_project_that_has_moved_keeps_its_sample_and_goes_on_with_its_batches(paced):
    begin(paced)
    paced.do("pools/", strategy="sampled", budget=1, depth=3)

    original, arrived = moved(paced)
    judge(paced)
    run_jobs()

    frames = [sample_of(each.pools.get(number=2)) for each in (original, arrived)]
    assert frames[0].rows() == frames[1].rows() != []
    assert judge(paced) == "de"


def test_a_smaller_overlap_gives_back_only_the_judgments_that_were_not_made(paced):
    begin(paced, budget=10, judgments_per_item=2)
    other = paced.add("other", "assessor")
    judge(paced), judge(paced, other)
    assert docs() == "abcd"

    paced.job("pools/1/overlap/", "PUT", judgments_per_item=1)

    assert budget(paced, "spent") == [2 + 2 + 1 + 1]
    assert "rises" not in paced.preview("pools/1/overlap/", "PUT", judgments_per_item=2)
    assert "from 10 to 12" in paced.preview("pools/1/overlap/", "PUT", judgments_per_item=3)


def test_the_job_of_a_batch_that_was_asked_for_can_still_be_read_after_later_batches(paced):
    begin(paced)
    asked = paced.job("pools/1/next-batch/")

    judge(paced)

    assert docs() == "abcde"
    assert paced.owner.get(f"jobs/{asked['id']}/").status_code == 200


def test_a_change_of_scale_within_a_batch_does_not_hold_the_next_one_up(paced):
    begin(paced)
    held = paced.next_assignment(paced.owner)
    paced.owner.post(f"assignments/{held['id']}/judgment/", grade=2)

    paced.do("rubric/scale/", levels=levels(0, 1), mapping=BINARY)

    assert [len((judge(paced), run_jobs())[0]) for _ in range(4)] == [1, 2, 1, 0]


def test_only_an_adaptive_pools_preview_says_that_topics_may_be_left_out(paced):
    for strategy in ("adaptive", "fused"):
        told = paced.change("pools/preview/", "POST", strategy=strategy, budget=5)

        assert ("pass over whole topics" in str(told["warnings"])) == (strategy == "adaptive")


def test_a_measure_that_cannot_guide_an_adaptive_pool_is_refused_at_once(campaign):
    campaign.change("rubric/", "PUT", levels=levels(0, 1, 5, 10))
    campaign.stock({"1": "abc"})
    unfit = {
        "ERR@10": "ERR(max_rel=10)",
        "P(rel=11)@10": "rewards none",
        "Judged@10": "does not depend on grades",
        "nDCG(gains={10:0})@10": "does not depend on grades",
    }

    for route in ("pools/", "pools/preview/"):
        for measure, why in unfit.items():
            asked = {"strategy": "adaptive", "budget": 2, "measure": measure}
            refused = campaign.owner.post(f"{campaign.path}{route}", **asked)
            assert (refused.status_code, why in refused.text) == (400, True), measure
    begin(campaign, measure="ERR(max_rel=10)@10")
    assert docs() == "abc"


def test_only_the_first_pools_job_asks_for_the_projects_purpose(paced):
    notes = [paced.do("pools/", depth=depth)["notes"] for depth in (1, 2)]

    assert ["does not yet state" in str(each) for each in notes] == [True, False]


def test_the_next_batch_comes_when_an_undo_takes_the_text_of_the_last_open_item(paced):
    paced.do("runs/", file=upload(run_text("other", {"1": ["a1"]})))
    text = imported(paced, "documents", "a1\tits text\n")
    begin(paced)
    paced.do("labels/", file=labels_file([("1", "a", "voter", 1)]))
    assert budget(paced, "batch", "waits_for") == [1, "judgments"]

    undo(paced, text)

    assert docs() == "aa1bc"
