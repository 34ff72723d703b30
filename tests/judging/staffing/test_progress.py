from datetime import timedelta

import pytest
from django.utils import timezone

from judging import excluding
from judging.models import Assignment
from tests.campaign import run_jobs
from tests.judging.steps import labels_file


def in_days(days):
    return (timezone.now() + timedelta(days=days)).date().isoformat()


@pytest.mark.django_db(transaction=True)  # Inside a transaction, a snapshot does nothing.
def test_people_topics_and_the_date_follow_from_the_votes(crew):
    ann, bob = crew.people("ann", "bob")
    crew.pool(a=36, b=21)
    crew.keep(ann, topics=["a"])
    crew.give(bob, topics=["b"])
    crew.history(ann, 12, 0, 6)
    crew.history(bob, 1, 1, 1)
    crew.campaign.change("pools/1/due/", "PUT", due=in_days(10))
    run_jobs()

    found = crew.campaign.get("progress/")

    figures = ("username", "presence", "done", "left", "only_they", "votes_a_day")
    assert [tuple(each[key] for key in figures) for each in found["people"]] == [
        ("ann", "at_work", 18, 18, 18, 6),
        ("bob", "at_work", 3, 18, 18, 1),
        ("trial-owner", "nothing_left", 0, 0, 0, 0),
    ]
    [pool] = found["pools"]
    assert (pool["settled"], pool["votes_left"], pool["expected"]) == (21, 36, in_days(18))
    assert (pool["timing"], pool["waits_for"]) == ("late", ["bob"])
    topic = crew.campaign.get("progress/topics/")["results"][0]
    assert (topic["settled"], topic["given_to"], topic["votes_by"]) == (18, ["ann"], {"ann": 18})
    assert "It waits for bob" in crew.page("progress/")


def test_imported_labels_and_excluded_items_lessen_the_work_and_make_no_pace(crew):
    crew.pool(a=30, b=5)
    crew.campaign.do("labels/", file=labels_file([("a", f"w{n:02}", "w", 1) for n in range(25)]))
    Assignment.objects.update(answered=timezone.now() - timedelta(days=3))
    excluding.exclude(crew.owner, crew.topic("b"), reason="unclear")

    [pool] = crew.campaign.get("progress/")["pools"]

    assert (pool["items"], pool["votes_left"], pool["prospect"]) == (30, 5, "too_early")
    assert crew.campaign.counts()["items"] == 30


def test_a_paused_pool_has_no_date_and_is_nobodys_work(crew):
    [ann] = crew.people("ann")
    crew.pool(a=2)
    crew.campaign.change(users="u", task="t", relevance="r")
    assert crew.call("POST", "pools/1/pause/").status_code < 300
    run_jobs()

    found = crew.campaign.get("progress/")

    assert (found["pools"][0]["prospect"], found["people"][0]["left"]) == ("paused", 0)
    assert ann.get("me/work/").json()["count"] == 0
    for page in ("", "judge/"):
        assert "has paused the judging" in ann.browser().get(f"/projects/trial/{page}").text
    assert "judging paused" in ann.browser().get("/").text
    asked = ann.post(f"{crew.campaign.path}assignments/next/")
    assert (asked.status_code, asked.json()["reason"]) == (409, "pool_paused")


def test_a_pause_is_told_only_to_those_whose_work_it_holds_back(crew):
    ann, ben = crew.people("ann", "ben")
    crew.pool(votes=2, a=1)
    crew.answer(ann, 1)
    crew.call("POST", "pools/1/pause/")
    run_jobs()

    asked = [each.post(f"{crew.campaign.path}assignments/next/") for each in (ann, ben)]

    assert [each.status_code for each in asked] == [204, 409]
    assert "has paused the judging" not in ann.browser().get("/projects/trial/").text


def test_the_page_sets_and_clears_a_due_date_and_refuses_a_wrong_one(crew):
    pool = crew.pool(a=1)

    assert "Pool 1 is due on 3 February 2031." in crew.page("pools/1/due/", due="2031-02-03")
    assert "Due: Date has wrong format" in crew.page("pools/1/due/", due="2031-02-30")
    pool.refresh_from_db()
    assert pool.due.isoformat() == "2031-02-03"
    assert "Pool 1 has no due date." in crew.page("pools/1/due/", due="")


def test_the_page_lists_no_topic_that_has_nothing_to_finish(crew):
    crew.pool(a=1, b=1)
    crew.topic("unpooled")
    excluding.exclude(crew.owner, crew.topic("b"), reason="unclear")

    shown = crew.campaign.owner.browser().get("/projects/trial/progress/")

    assert [row["key"] for row in shown.context["topics"]] == ["a"]
