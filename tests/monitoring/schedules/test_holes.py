from monitoring.schedules.holes import request_holes
from pooling.models import Item, Pool
from tests.campaign import run_jobs, upload
from tests.monitoring.scenes import HOUR, START, lists
from workflows.live_holes import asking

HOLES = "monitoring/holes/"


def test_the_holes_are_queued_with_a_word_on_those_that_lack_a_text(scene):
    campaign = scene.campaign
    scene.check()
    scene.check(START + HOUR, stale=10)
    docs = [doc for found in lists(stale=10).values() for doc in found[:10]]
    campaign.do("documents/", file=upload("".join(f"{doc}\tabout {doc}\n" for doc in docs[2:])))

    told = campaign.preview(HOLES)
    assert "100 holes in 10 topics: 100 judgments" in told
    assert "lacks the text of 2 documents (1new0, 1new1)" in told
    result = campaign.do(HOLES)
    assert (result["items"], result["without_text"]) == (100, 2)
    assert set(Item.objects.values_list("doc", flat=True)) == set(docs)
    assert "latest checks" in campaign.owner.browser().get("/projects/trial/pools/").text


def test_one_capped_pool_takes_stale_topics_and_its_release_mends_them(scene, monkeypatch):
    monkeypatch.setattr(asking, "MOST_JUDGMENTS", 4)
    campaign = scene.campaign
    campaign.do("documents/", file=upload("".join(f"7new{n}\ttext\n" for n in range(10))))
    scene.check()
    answers = lists() | {"7": lists(stale=7)["7"]}
    assert scene.check(START + HOUR, answers).state == "stale"
    assert "It stops at 4 judgments" in campaign.preview(HOLES)

    for _ in range(2):
        request_holes(scene.project, None)
        request_holes(scene.project, None)
        run_jobs()

    assert Pool.objects.count() == 1
    refused = campaign.owner.post(campaign.path + HOLES)
    assert "Pool 1 has holes to be judged" in refused.json()["detail"]
    judged = campaign.judge_all(campaign.owner, lambda topic, doc: 1)
    assert sorted(judged) == [("7", f"7new{number}") for number in range(4)]
    campaign.do("releases/", name="v2")
    assert scene.check(START + 2 * HOUR, answers).state == "good"
    campaign.do(HOLES)
    assert Item.objects.count() == 8


def test_the_page_shows_the_cost_first_or_says_why_there_is_nothing_to_queue(scene):
    browser, page = scene.campaign.owner.browser(), f"/projects/trial/{HOLES}"
    assert "No schedule has a check with results yet" in browser.get(page, follow=True).text

    scene.check()
    assert "70 judgments" in browser.get(page).text
    run_jobs()
    assert not Pool.objects.exists()
    browser.post(page, {"confirmed": "yes"})
    run_jobs()
    assert Item.objects.count() == 70
