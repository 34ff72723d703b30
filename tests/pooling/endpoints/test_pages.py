from pooling.models.endpoints import Endpoint
from tests.campaign import run_jobs


def test_someone_who_is_no_administrator_is_told_whom_to_ask(live, other):
    browser, address = live.owner.browser(), f"/{live.campaign.path}endpoints/new/?engine=solr"
    form = browser.get(address).text
    assert ("Ask ada." in form, "allow_host" in form) == (True, False)

    saved = browser.post(address, {"action": "save", "url": other.url}, follow=True)

    assert f"{other.origin} is not an allowed host. An administrator (ada)" in saved.text
    assert Endpoint.objects.get().settings["hits_path"] == "response.docs"
    assert browser.get("/hosts/").status_code == 403


def test_a_form_with_blank_credentials_keeps_them_and_a_refused_one_shows_none(live):
    endpoint, browser = live.add(api_key="the-old-key"), live.owner.browser()
    address, form = f"/{live.campaign.path}{endpoint}edit/", {"action": "save", "auth": "api_key"}

    refused = browser.post(address, {**form, "api_key": "the-new-key", "hits_path": "a."}).text
    browser.post(address, {**form, "api_key": "", "name": "renamed"})

    assert ("not a JMESPath" in refused, "the-new-key" in refused) == (True, False)
    assert live.query(endpoint)["run"] == "renamed"
    assert live.engine.requests[0].headers["Authorization"] == "the-old-key"


def test_removing_asks_first_and_waits_for_a_querying(live):
    browser, address = live.owner.browser(), f"/{live.campaign.path}{live.add()}"
    browser.post(address, {"action": "query", "depth": 2})
    assert browser.post(address, {"action": "remove"}).status_code == 409
    run_jobs()

    assert "Remove shop?" in browser.post(address, {"action": "remove"}).text
    assert Endpoint.objects.exists()
    browser.post(address, {"action": "remove", "confirmed": "yes"})

    assert (Endpoint.objects.count(), live.campaign.counts()["runs"]) == (0, 1)
