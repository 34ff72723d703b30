from playwright.sync_api import expect

from tests.engines import by_query, running_engine


def test_an_engine_is_tried_saved_and_queried_with_a_key_that_is_typed_once(visit, office):
    project = office.project({"d": "A patch."}, topics=[{"id": "t", "query": "puncture"}])
    address = f"{office.address}projects/{project.slug}/endpoints/"
    with running_engine() as engine:
        refusal = (401, {"error": "<b>Who is there?</b>"})
        engine.answer = lambda sent: by_query(sent) if sent.headers["X-Key"] == "right" else refusal
        page = visit(address, office.cookies_of("owner"))
        page.get_by_role("link", name="Add an endpoint").click()
        page.get_by_role("link", name="Any JSON API").click()
        page.get_by_label("Name", exact=True).fill("shop")
        page.get_by_label("Address").fill(engine.url)
        page.get_by_role("button", name="Try it").click()
        expect(page.locator("#trial")).to_contain_text("is not an allowed host")

        page.get_by_label("Allow calls to this host").check()
        page.get_by_label("Address").press("Enter")
        expect(page.locator("#trial")).to_contain_text("HTTP 401: “<b>Who is there?</b>”")

        page.get_by_label("An API key").check()
        page.get_by_label("API key", exact=True).fill("right")
        page.get_by_label("Its header").fill("X-Key")
        page.get_by_role("button", name="Try it").click()
        expect(page.locator(".found li").first).to_contain_text("text of puncture-1")

        page.get_by_role("button", name="Save the endpoint").click()
        page.get_by_role("button", name="Query it with every topic").click()
        page.get_by_role("link", name="See the run").click()

    expect(page.locator(".facts")).to_contain_text("2 results for 1 topic")
    expect(page.get_by_role("link", name="Querying shop")).to_be_visible()
    page.goto(f"{office.address}hosts/")
    page.get_by_role("button", name=f"Withdraw {engine.origin}").click()
    expect(page.locator("main")).to_contain_text("is no longer called")
