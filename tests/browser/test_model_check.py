"""From a model's imported labels to its agreement and to scores, as jobs catch up."""

from playwright.sync_api import expect

from tests.browser.driving import click, open_tab


def test_the_pages_fill_by_themselves_after_each_draw(visit, office, project):
    labels = (f"t 0 d{number} {number % 4}" for number in range(6))
    project.upload("models/import/", labels, name="helper", model="helper-1")
    project.upload("runs/", ["t Q0 d0 1 2 later", "t Q0 unpooled 2 1 later"])
    address = f"{office.address}projects/{project.slug}/"
    page = visit(address, office.cookies_of("owner"), viewport={"width": 360, "height": 740})
    open_tab(page, "Models")
    click(page, "Agreement with people")
    expect(page.get_by_text("none has been drawn")).to_be_visible()

    page.get_by_label("Pairs").fill("3")
    click(page, "Draw a random sample")
    expect(page.get_by_text("3 items are still being judged")).to_be_visible()

    project.upload("labels/", ["topic,doc,assessor,grade", "t,d0,ann,3"])
    click(page, "Draw that sample")
    expect(page.get_by_role("columnheader", name="Estimated nDCG@10")).to_be_visible()
    expect(page.get_by_text("The sample is not finished")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
