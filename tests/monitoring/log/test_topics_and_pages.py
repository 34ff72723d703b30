import html
import json
import re

from monitoring.log.ingesting import ingest
from tests.campaign import run_jobs, upload
from tests.monitoring.log.scenes import LOG, everything, stored

TOPICS = f"{LOG}topics/"


def searches(owner):
    asked = [("Tide tables", 30), ("tide  TABLES", 10), ("<b>moon</b>", 3), ("known", 5)]
    events = [
        {"id": f"{query}{n}", "query": query, "user": n, "segments": ["web", f"shop={n % 3 > 0}"]}
        for query, count in asked
        for n in range(count)
    ]
    events += [{"id": n, "query": "ann smith", "user": "ann", "thumbs": "down"} for n in range(9)]
    ingest(owner, [*events, {"id": "<b>moon</b>0", "thumbs": "down"}])


def test_queries_are_drawn_by_their_frequency_or_their_thumbs(campaign, owner):
    searches(owner)
    campaign.owner.post(f"{campaign.path}topics/", query="Known")

    def queries(**asked):
        return [each["query"] for each in campaign.get(TOPICS, **asked)["candidates"]]

    drawn = campaign.get(TOPICS)
    assert (drawn["looked_at"], drawn["topics_already"], drawn["too_few_users"]) == (57, 1, 1)
    assert drawn["candidates"][0] == (
        {"query": "Tide tables", "segments": ["web"], "searches": 40, "users": 30, "down": 0}
    )
    assert queries(kind="badly_rated") == ["<b>moon</b>"]
    assert queries(kind="badly_rated", min_users=1) == ["ann smith", "<b>moon</b>"]
    firsts = [queries(size=1, seed=seed)[0] for seed in range(12)]
    assert firsts.count("Tide tables") >= 9
    assert firsts[:3] == [queries(size=1, seed=seed)[0] for seed in range(3)]

    chosen = {"topics": drawn["candidates"], "seed": drawn["seed"]}
    assert len(campaign.owner.post(campaign.path + TOPICS, **chosen).json()["topics"]) == 2
    assert campaign.owner.post(campaign.path + TOPICS, **chosen).json()["topics"] == []
    assert owner.project.topics.get(query="Tide tables").segments == ["web"]
    assert owner.project.audit_events.latest("pk").detail == {"topics": 2, "seed": drawn["seed"]}


def test_the_empty_pages_example_works_and_so_does_its_upload(campaign, owner):
    browser, page = campaign.owner.browser(), f"/{campaign.path}{LOG}"
    text = html.unescape(browser.get(page).text)
    address, body = re.search(r"curl (\S+).*?-d '(.*?)'", text, re.DOTALL).groups()
    assert campaign.owner.client.post(address, json.loads(body), "application/json").json()["added"]
    assert everything(owner).up == 1

    file = upload("time,query\n2025-03-31 12:00,moon", "log.csv")
    assert "Name a zone" in browser.post(page, {"file": file, "time_zone": "../x"}).text
    file.seek(0)
    browser.post(page, {"file": file, "time_zone": "Europe/Berlin"})
    run_jobs()
    assert "31 Mar, 10:00:00" in browser.get(page, {"q": "moon", "slower_than": ""}).text
    assert "None fits" in browser.get(page, {"only": "errors"}).text
    assert "valid number" in browser.get(page, {"slower_than": "nan"}).text


def test_topics_are_chosen_on_a_page(campaign, owner):
    searches(owner)
    browser, page = campaign.owner.browser(), f"/{campaign.path}{TOPICS}"
    text = browser.get(page).text
    assert "<b>moon" not in text
    assert "It must be from" in browser.get(page, {"window": "1m"}).text
    assert "Choose at least one" in browser.post(page, {"seed": 1}).text
    values = [*map(html.unescape, re.findall(r'name="topics" value="(.*?)"', text))]
    browser.post(page, {"seed": 1, "topics": values[::2]})
    assert {topic.query for topic in owner.project.topics.all()} == {"Tide tables", "<b>moon</b>"}


def test_the_settings_page_asks_before_anything_is_lost(campaign, owner):
    searches(owner)
    browser, page = campaign.owner.browser(), f"/{campaign.path}{LOG}settings/"
    assert 'value="90d"' in browser.get(page).text
    for form, told, left in [
        ({"action": "save", "retention": "7d", "embedding_length": ""}, "only 7 days", 57),
        ({"action": "erase", "user": "ann"}, "loses 9 queries", 48),
        ({"action": "clear"}, "loses 48 queries", 0),
    ]:
        assert told in browser.post(page, form).text
        assert browser.post(page, form | {"confirmed": "yes"}).status_code == 302
        assert len(stored(owner, "key")) == left
    assert campaign.get(f"{LOG}settings/")["retention"] == "7d"
