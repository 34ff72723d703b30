"""The second half of the preview. In `contest`, each topic has 1, 5 and 5 new pairs by rank."""

import re

import pytest
from statsmodels.stats.power import TTestPower

from pooling.models import Item, Pool
from projects import kept_figures
from tests.campaign import run_jobs, run_text, upload

NEW = "/projects/trial/pools/new/"


def makeup(campaign, **asked):
    return campaign.change("pools/preview/makeup/", "POST", **asked)


def rows(found, *names):
    return [tuple(each[name] for name in names) for each in found]


@pytest.fixture
def wide(campaign):
    """Eight topics of eight documents, from a run and its copy."""
    ranked = {str(topic): list("abcdefgh") for topic in range(8)}
    campaign.stock(ranked)
    campaign.do("runs/", file=upload(run_text("twin", ranked | {"0": list("bacdefgh")})))
    return campaign


def test_it_counts_the_pairs_at_each_depth_and_those_that_are_still_to_judge(contest):
    contest.do("pools/", depth=1)
    contest.owner.post(f"{contest.path}exclusions/", topic="1", doc="x3", reason="Spam")

    found = makeup(contest, depth=2)

    assert rows(found["by_depth"], "depth", "pairs", "to_judge") == [
        (1, 2, 0),
        (2, 12, 10),
        (3, 21, 19),
    ]
    assert found["affordable"] == 10


def test_it_gives_each_team_its_share_and_a_run_without_one_stands_alone(contest):
    found = makeup(contest, depth=2, topics=["1"])

    assert rows(found["teams"], "team", "runs", "share", "alone") == [
        ("Lab", 2, 3 / 6, 2),
        *((team, 1, 2 / 6, 1) for team in ("Shop", "v", "w")),
    ]
    assert found["near_copies"] == []


def test_the_same_budget_goes_deeper_in_fewer_topics(wide):
    options = makeup(wide, budget=32, judgments_per_item=2)["options"]

    assert rows(options, "topic_count", "depth", "to_judge", "top_judged", "is_chosen") == [
        (8, 2, 16, 0.25, True),
        (4, 4, 16, 0.5, False),
        (2, 8, 16, 1, False),
    ]
    effect = TTestPower().solve_power(nobs=8, alpha=0.05, power=0.8)
    assert options[0]["smallest_difference"] == pytest.approx(0.2 * effect, rel=1e-3)


def test_the_page_takes_an_option_and_leaves_out_the_copies_before_it_creates_anything(wide):
    browser, typed = wide.owner.browser(), {"depth": 2, "runs": ["system", "twin"], "seed": 4}
    first = browser.post(NEW, typed).text
    assert re.findall(r'name="option" value="(.*?)"', first) == ["4 4", "2 8"]
    assert re.findall(r'name="copies" value="(.*?)"', first) == ["twin"]

    taken = browser.post(NEW, typed | {"option": "4 4", "copies": "twin", "without_copies": "true"})

    form = taken.context["form"]
    values = {name: form[name].value for name in ("depth", "topic_count", "runs", "seed")}
    assert (values["runs"], taken.context["preview"].items, Pool.objects.count()) == (
        ["system"],
        16,
        0,
    )
    browser.post(NEW, values | {"action": "create"})
    run_jobs()
    drawn = Pool.objects.get().choice["topics"]
    assert sorted(Item.objects.values_list("topic__key", "doc")) == [
        (topic, doc) for topic in drawn for doc in "abcd"
    ]
    assert len(drawn) == 4


def test_a_large_project_works_it_out_only_when_asked(contest, monkeypatch):
    contest.do("pools/", depth=1)
    monkeypatch.setattr(kept_figures, "LARGE", 1)
    browser, typed = contest.owner.browser(), {"depth": 2, "runs": ["x", "z"]}

    assert "Who brings it" not in browser.post(NEW, typed).text
    assert "Who brings it" in browser.post(NEW, typed | {"action": "makeup"}).text


def test_typing_brings_the_figures_without_waiting_for_it(contest):
    browser, typed = contest.owner.browser(), {"depth": 2, "runs": ["x", "z"]}

    text = browser.post(NEW, typed, headers={"HX-Request": "true"}).text

    assert ("Create the pool" in text, "Who brings it" in text) == (True, False)


def test_a_link_can_suggest_a_strategy_and_the_page_then_asks_for_a_budget(contest):
    text = contest.owner.browser().get(NEW, {"strategy": "sampled"}).text

    assert ('value="sampled" checked' in text, "Type a budget" in text) == (True, True)


def test_each_wording_counts_to_the_depth_and_shares_its_topics_budget(campaign):
    campaign.stock({"1": ["a", "b"]})
    campaign.do("wordings/", file=upload("topic,id,query\n1,1-x,tea\n", "wordings.csv"))
    campaign.do("runs/", file=upload(run_text("both", {"1": ["a", "b"], "1-x": ["c", "a"]})))

    found = makeup(campaign, depth=1, runs=["both"])
    campaign.do("pools/", budget=2, runs=["both"])

    assert rows(found["by_depth"], "depth", "pairs") == [(1, 2), (2, 3)]
    assert sorted(Item.objects.values_list("topic__key", "doc")) == [("1", "a"), ("1", "c")]
