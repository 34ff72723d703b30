from playwright.sync_api import expect


def test_the_preview_follows_a_budget_and_takes_the_option_that_is_chosen(office, visit):
    project = office.project({"a": "Words"}, topics=[{"id": t, "query": "tyre"} for t in "wxyz"])
    project.upload("runs/", (f"{t} Q0 d{n} 1 {-n} new" for t in "wxyz" for n in range(9)))
    address = f"{office.address}projects/{project.slug}/pools/new/"
    page = visit(address, office.cookies_of("owner"))

    page.get_by_text("Spend a budget").click()
    page.get_by_label("Or this many hours").fill("0.2")
    expect(page.locator("#preview")).to_contain_text("12 judgments to make")
    expect(page.locator("#makeup")).to_contain_text("What 12 items buy")
    page.get_by_role("button", name="Choose 2 topics").click()

    expect(page.locator("#preview")).to_contain_text("cover 2 topics, with at most 6 in one")
    page.get_by_role("button", name="Create the pool").click()
    expect(page.locator("main")).to_contain_text("12 spent")
