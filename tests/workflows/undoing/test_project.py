"""Renaming a project, and changing its address."""

from tests.campaign import Campaign
from tests.judging.steps import file_of, page, upload_qrels


def test_the_page_renames_at_once_and_asks_before_it_moves(campaign):
    upload_qrels(campaign, "v1", "t 0 a 1\n")
    manifest = file_of(campaign, "v1", "manifest")
    browser, address = campaign.owner.browser(), page(campaign, "settings/")

    browser.post(address, {"action": "rename", "name": "Tea"})
    asked = browser.post(address, {"action": "move", "slug": "tea"})

    assert "stop working" in asked.text
    assert campaign.get()["name"] == "Tea"
    moved = browser.post(address, {"action": "move", "slug": "tea", "confirmed": "yes"})
    assert moved.url == "/projects/tea/settings/"
    assert campaign.owner.get(campaign.path).status_code == 404
    campaign.path = "projects/tea/"
    assert file_of(campaign, "v1", "manifest") == manifest
    assert campaign.get("audit/")["results"][0]["detail"] == {"earlier": "trial", "slug": "tea"}


def test_the_api_previews_a_move_and_refuses_a_short_name_that_cannot_be_had(campaign):
    Campaign("other")

    def put(slug, query=""):
        return campaign.owner.send("PUT", f"{campaign.path}address/{query}", slug=slug)

    assert "projects/tea/" in put("tea", "?preview=true").json()["changes"][0]
    assert [put(slug).status_code for slug in ("OTHER", "a b", "", "x" * 51)] == [400] * 4
    assert campaign.owner.send("PATCH", campaign.path, slug="tea", name="Tea").status_code == 400
    assert put("Trial").json() == {"slug": "Trial"}
