"""Pages of the demo."""

from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from tests.browser.driving import api_route, shown_doc


@pytest.fixture
def desk(visit, entrances):
    return visit(entrances["assessor"])


def test_the_demos_link_opens_on_a_document_and_one_key_grades_it(desk):
    doc = shown_doc(desk)
    desk.keyboard.press("2")
    expect(desk.locator(".saved")).to_have_text("Saved: grade 2.")
    assert shown_doc(desk) != doc


def test_the_adjudicators_page_has_keys_and_help_and_keeps_a_reason(visit, entrances):
    page = visit(entrances["adjudicator"])
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("c")
    page.keyboard.type("Only 1 line fits.\n")
    page.reload()
    page.keyboard.press("1")
    expect(page.locator(".saved")).to_contain_text("Ruled: grade 1.")
    page.goto(urljoin(page.url, "../rulings/"))
    expect(page.get_by_text("Only 1 line fits.")).to_be_visible()


def test_the_api_page_lists_the_routes_with_nothing_from_other_hosts(desk):
    asked = []
    desk.on("request", lambda request: asked.append(request.url))
    desk.goto(urljoin(desk.url, "/api/v1/docs/"))
    expect(api_route(desk, "My oldest unanswered assignment")).to_be_visible()
    assert all(url.startswith((urljoin(desk.url, "/"), "data:")) for url in asked)


def test_reloading_does_not_make_a_second_invitation(visit, entrances):
    page = visit(entrances["owner"])
    page.goto(urljoin(page.url, "people/"))
    page.get_by_role("button", name="Make an invitation link").click()
    expect(page.locator("#secret")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Withdraw")).to_have_count(1)
