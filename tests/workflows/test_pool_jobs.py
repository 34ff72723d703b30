"""Pools that meet earlier pools, and pools that are cancelled."""

import pytest

from pooling.models import Item
from projects.database import BATCH_SIZE
from projects.job_execution import run_job
from projects.models import Job
from tests.campaign import run_text, upload
from workflows.pool_jobs import build_pool


def judge(campaign, person=None, grade=1):
    return sorted(campaign.judge_all(person or campaign.owner, lambda topic, doc: grade))


@pytest.fixture
def small(campaign):
    campaign.stock({"1": ["a", "b", "c"]})
    return campaign


def test_a_second_pool_asks_for_no_work_twice(small):
    first = small.do("pools/", depth=2)
    judge(small)

    second = small.do("pools/", depth=3)

    assert (first["pool"], second["pool"], second["items"], second["new_items"]) == ("1", "2", 3, 1)
    assert judge(small, small.add("assessor", "assessor")) == [("1", "c")]


def test_an_item_gets_the_most_votes_that_any_pool_asks_for(small):
    for votes in (1, 2, 1):
        small.do("pools/", depth=1, judgments_per_item=votes)

    queues = [judge(small, small.add(f"assessor-{number}", "assessor")) for number in range(3)]

    assert queues == [[("1", "a")], [("1", "a")], []]


def test_asking_for_more_votes_opens_a_settled_item_again(small):
    small.do("pools/", depth=1)
    judge(small)
    assert small.counts()["settled_items"] == 1

    small.do("pools/", depth=1, judgments_per_item=2)

    assert (small.counts()["settled_items"], small.counts()["open_items"]) == (0, 1)


def test_judging_again_is_a_new_round_whose_grade_is_released(small):
    small.do("pools/", depth=1)
    judge(small, grade=1)
    small.counts()

    small.do("pools/", depth=1, rejudge=True)
    asked_twice = small.do("pools/", depth=1, rejudge=True)

    assert asked_twice["new_items"] == 0
    assert judge(small, grade=3) == [("1", "a")]
    small.do("releases/", name="v1")
    assert small.qrels("v1") == {("1", "a"): 3}


def test_cancelling_drops_the_unjudged_items_that_no_other_pool_wants(small):
    small.do("pools/", depth=1)
    small.do("pools/", depth=3)
    small.do("labels/", file=upload("topic,doc,assessor,grade\n1,b,first,2\n"))

    result = small.do("pools/2/cancel/")

    assert (result["dropped"], small.counts()["items"]) == (1, 2)
    assert [pool["state"] for pool in small.get("pools/")["results"]] == ["open", "cancelled"]
    assert judge(small) == [("1", "a")]


def test_cancelling_settles_a_part_judged_item_on_the_votes_that_it_has(small):
    small.do("pools/", depth=1, judgments_per_item=3)
    judge(small, grade=2)

    small.do("pools/1/cancel/")

    small.do("releases/", name="v1")
    assert small.qrels("v1") == {("1", "a"): 2}


def test_cancelling_takes_back_an_item_that_someone_has_open(small):
    small.do("pools/", depth=1)
    assert small.next_assignment(small.owner)

    small.owner.browser().post("/projects/trial/pools/1/cancel/", {"confirmed": "yes"})

    assert small.counts()["items"] == 0
    assert small.next_assignment(small.owner) is None


def test_cancelling_again_changes_nothing(small):
    small.do("pools/", depth=2)

    assert [small.do("pools/1/cancel/")["dropped"] for _ in range(2)] == [2, 0]


def test_a_later_pool_brings_dropped_items_back(small):
    small.do("pools/", depth=3, judgments_per_item=2)
    small.do("pools/1/cancel/")

    result = small.do("pools/", depth=1)

    assert (result["new_items"], judge(small)) == (1, [("1", "a")])
    assert (small.counts()["items"], small.counts()["settled_items"]) == (1, 1)


def test_a_pool_that_is_interrupted_is_finished_by_its_second_try(campaign):
    size = BATCH_SIZE + 1
    campaign.do("topics/", file=upload("1\ttea\n"))
    campaign.do("runs/", file=upload(run_text("system", {"1": range(size)})))
    accepted = campaign.owner.post(f"{campaign.path}pools/", depth=size)
    job = Job.objects.filter(public_id=accepted.json()["job"])

    def die_after_one_batch(running):
        def die(share):
            raise KeyboardInterrupt

        running.report_progress = die
        build_pool(running)

    with pytest.raises(KeyboardInterrupt):
        run_job(job.get().pk, die_after_one_batch)
    assert Item.objects.count() == BATCH_SIZE
    job.update(state="queued")

    assert campaign.counts()["items"] == size
    (pool,) = campaign.get("pools/")["results"]
    assert (pool["state"], pool["counts"]["items"]) == ("open", size)
