"""What each option puts into a pool, and what the preview says of it."""

from collections import Counter

import pytest

from pooling.models import Item
from projects.models import Project
from tests.campaign import Campaign, run_text, upload


def targets(slug="trial"):
    items = Item.objects.filter(project__slug=slug).select_related("topic")
    return {(item.topic.key, item.doc): item.target for item in items}


def preview(campaign, **choice):
    response = campaign.owner.post(f"{campaign.path}pools/preview/", **choice)
    assert response.status_code == 200, response.content
    return response.json()


def state_purpose(campaign):
    campaign.owner.send("PATCH", campaign.path, users="Cooks", task="Cook", relevance="It helps")


@pytest.mark.parametrize(
    ("choice", "topics", "docs"),
    [
        ({"depth": 1}, "12", "top"),
        ({"depth": 2}, "12", "top x2 y2 z2 v2 w2"),
        ({"depth": 3, "runs": ["x", "z"]}, "12", "top x2 x3 z2 z3"),
        ({"depth": 2, "teams": ["Lab"]}, "12", "top x2 y2"),
        ({"depth": 2, "teams": ["Lab"], "runs": ["y", "z"]}, "12", "top y2"),
        ({"depth": 2, "max_runs_per_team": 1}, "12", "top x2 z2 v2 w2"),
        ({"depth": 1, "topics": ["2", "2"]}, "2", "top"),
    ],
    ids=str,
)
def test_a_pool_holds_what_its_contributors_bring(contest, choice, topics, docs):
    pairs = {(topic, doc): 1 for topic in topics for doc in docs.split()}

    planned, result = preview(contest, **choice), contest.do("pools/", **choice)

    assert targets() == pairs
    assert planned["items"] == result["items"] == result["new_items"] == len(pairs)


def test_the_depth_is_50_by_default_and_topics_that_the_project_lacks_stay_out(campaign):
    campaign.do("topics/", file=upload("1\ttea\n"))
    ranked = dict.fromkeys("12", tuple(f"d{rank}" for rank in range(1, 61)))
    campaign.do("runs/", file=upload(run_text("system", ranked)))

    campaign.do("pools/")

    assert set(targets()) == {("1", f"d{rank}") for rank in range(1, 51)}


def test_scores_and_not_stated_ranks_decide_what_is_within_the_depth(campaign):
    campaign.do("topics/", file=upload("1\ttea\n"))
    campaign.do("runs/", file=upload("1 Q0 a 1 1.0 s\n1 Q0 b 2 5.0 s\n1 Q0 c 3 5.0 s\n"))

    campaign.do("pools/", depth=1)

    assert list(targets()) == [("1", "c")]  # trec_eval puts the greater id of a tie first.


def test_pairs_that_uploaded_qrels_grade_are_queued_only_when_asked(contest):
    contest.do("releases/", name="old", file=upload("1 0 top 0\n"))

    result = contest.do("pools/", depth=1)
    assert (result["items"], result["already_graded"], list(targets())) == (2, 1, [("2", "top")])
    contest.do("pools/", depth=1, rejudge=True)
    assert targets() == {("1", "top"): 1, ("2", "top"): 1}


def test_a_pool_that_is_graded_already_asks_for_nothing_and_says_so(contest):
    contest.do("releases/", name="old", file=upload("1 0 top 0\n2 0 top 1\n"))

    result = contest.do("pools/", depth=1, overlap_share=0.5, overlap_of="topics")

    assert (result["new_items"], targets()) == (0, {})
    assert "asks for nothing" in result["notes"][0]


def test_earlier_qrels_contribute_their_relevant_pairs(contest):
    contest.do("releases/", name="old", file=upload("1 0 x3 2\n1 0 y3 0\n9 0 x3 2\n"))

    contest.do("pools/", runs=[], releases=["old"], rejudge=True)

    assert list(targets()) == [("1", "x3")]


def test_a_share_of_the_items_gets_one_more_judgment(contest):
    contest.do("pools/", depth=2, judgments_per_item=2, overlap_share=0.25)

    assert Counter(targets().values()) == {2: 9, 3: 3}


def test_a_share_of_the_topics_gets_more_judgments_for_all_their_items(contest):
    contest.do("pools/", depth=2, overlap_share=0.5, overlap_of="topics", overlap_judgments=4)

    by_topic = Counter((topic, target) for (topic, _), target in targets().items())
    assert sorted((target, count) for (_, target), count in by_topic.items()) == [(1, 6), (4, 6)]


def test_a_tiny_share_is_at_least_one_item(contest):
    assert preview(contest, depth=1, overlap_share=0.001)["judgments"] == 3


def test_the_recorded_seed_repeats_the_draw_and_another_does_not(db):
    def draw(slug, **seed):
        campaign = Campaign(slug)
        campaign.stock({"1": [f"d{number}" for number in range(50)]})
        campaign.do("pools/", overlap_share=0.5, **seed)
        return campaign.get("pools/")["results"][0]["choice"]["seed"], targets(slug)

    seed, drawn = draw("first")

    assert draw("second", seed=seed) == (seed, drawn)
    assert draw("third", seed=seed + 1)[1] != drawn


def test_the_projects_seed_decides_the_order_of_the_queue(db):
    def order(slug, seed):
        campaign = Campaign(slug)
        Project.objects.filter(slug=slug).update(seed=seed)
        campaign.stock({"1": list("abcdefgh")})
        campaign.do("pools/")
        return campaign.judge_all(campaign.owner, lambda topic, doc: 0)

    assert order("first", 1) == order("second", 1) != order("third", 2)


@pytest.mark.parametrize(
    ("choice", "why"),
    [
        ({"runs": ["x", "q"]}, "not among the project's runs: q."),
        ({"teams": ["Club"]}, "not among the project's teams: Club."),
        ({"topics": ["01"]}, "not among the project's topics: 01."),
        ({"releases": ["old"]}, "not among the project's releases: old."),
        ({"runs": []}, "nothing to pool"),
        ({"topics": []}, "may not be empty"),
        ({"depth": 0}, "greater than or equal to 1"),
        ({"overlap_judgments": 3}, "Say which share is to get 3 judgments."),
        (
            {"judgments_per_item": 2, "overlap_share": 0.5, "overlap_judgments": 2},
            "more judgments than the other items",
        ),
    ],
    ids=str,
)
def test_a_choice_that_cannot_be_meant_is_refused_at_once(contest, choice, why):
    for route in ("pools/preview/", "pools/"):
        refused = contest.owner.post(contest.path + route, **choice)

        assert refused.status_code == 400
        assert why in refused.json()["detail"]


def test_a_preview_creates_nothing(contest):
    before = [contest.get(route) for route in ("", "pools/", "jobs/", "audit/")]

    preview(contest, depth=3)
    contest.owner.browser().post("/projects/trial/pools/new/", {"action": "preview", "runs": "x"})

    assert [contest.get(route) for route in ("", "pools/", "jobs/", "audit/")] == before


def test_a_preview_with_its_seed_equals_what_is_then_built(contest):
    contest.do("pools/", depth=1)
    choice = {"depth": 3, "overlap_share": 0.3, "overlap_judgments": 3}
    planned = preview(contest, **choice)

    result = contest.do("pools/", **choice, seed=planned["seed"])

    assert (planned["items"], planned["new_items"]) == (result["items"], result["new_items"])
    assert (planned["items"], planned["new_items"], planned["largest_topic"]) == (22, 20, 11)
    assert planned["judgments"] == sum(targets().values()) - 2


@pytest.mark.parametrize("large", [0, 100])
def test_the_hours_assume_a_minute_a_judgment_until_there_is_a_pace(contest, monkeypatch, large):
    monkeypatch.setattr("projects.kept_figures.LARGE", large)
    assumed = preview(contest, depth=2, judgments_per_item=5)
    contest.do("pools/", depth=3)
    while shown := contest.next_assignment(contest.owner):
        contest.owner.post(f"assignments/{shown['id']}/judgment/", grade=0, seconds=30)

    measured = preview(contest, depth=2, judgments_per_item=6)

    # 12 items need 5 more judgments each, both times.
    assert (assumed["hours"], assumed["pace_is_measured"]) == (1, False)
    assert (measured["hours"], measured["pace_is_measured"]) == (0.5, True)


def test_a_vote_that_is_sought_to_break_a_tie_is_not_counted_as_new_work(campaign):
    campaign.owner.send("PATCH", campaign.path, on_tie="extra_vote")
    campaign.stock({"1": ["a"]})
    campaign.do("labels/", file=upload("topic,doc,assessor,grade\n1,a,first,1\n1,a,second,2\n"))
    assert targets() == {("1", "a"): 3}

    assert preview(campaign, judgments_per_item=4)["judgments"] == 1


def test_the_preview_names_the_documents_that_lack_text(contest):
    contest.do("runs/", file=upload(run_text("new", {"1": ["unknown"], "2": ["unknown"]})))

    planned = preview(contest, depth=1)

    assert (planned["items_without_text"], planned["lacking_text"]) == (2, ["unknown"])


def test_the_preview_warns_until_there_are_people_enough_and_a_purpose(contest):
    def warnings():
        return " ".join(preview(contest, depth=1, judgments_per_item=2)["warnings"])

    contest.owner.send("PUT", f"{contest.path}members/trial-owner/", roles=["owner", "assessor"])
    assert "need 2 different assessors, and the project has 1." in warnings()
    contest.add("assessor", "assessor")
    assert warnings().startswith("Nobody is an adjudicator")
    contest.add("adjudicator", "adjudicator")
    assert warnings().startswith("The project does not yet state its users")
    state_purpose(contest)
    assert warnings() == ""


def test_the_preview_warns_of_weeks_of_work_for_each_assessor(campaign):
    campaign.do("topics/", file=upload("1\ttea\n"))
    campaign.do("runs/", file=upload(run_text("system", {"1": range(6000)})))

    assert "100 hours for each assessor" in preview(campaign, depth=6000)["warnings"][0]


def test_the_page_builds_the_pool_that_its_form_describes(contest):
    form = {"depth": 2, "runs": ["x", "z"], "topics": "2,\r\n", "overlap_share": "", "seed": 7}

    contest.owner.browser().post("/projects/trial/pools/new/", {"action": "create", **form})

    assert contest.counts()["items"] == 3
    assert set(targets()) == {("2", "top"), ("2", "x2"), ("2", "z2")}


def test_on_the_page_no_ticked_run_means_none_and_not_all(contest):
    page = contest.owner.browser().post("/projects/trial/pools/new/", {"action": "create"})

    assert "There is nothing to pool" in page.text
    assert contest.counts()["items"] == 0
