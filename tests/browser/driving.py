"""The moves that people make on the pages."""

from playwright.sync_api import expect

TEXT = "Oh 😀 a flat tyre. Take the wheel off.\n\nPatch the tube. Pump it up."


def files(**contents):
    return [
        {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        for name, content in contents.items()
    ]


def click(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def open_tab(page, name):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=name).click()


def shown_doc(page):
    return page.locator(".document .id").inner_text()


def answer(page, key):
    """Press a key on the document that is shown, and return the document's id."""
    doc = shown_doc(page)
    page.keyboard.press(key)
    return doc


def wait_until_saved(page):
    expect(page.locator(".saved.pending")).to_have_count(0)


def stored(page, project, field="answer"):
    """(document, answer) for each row in the database, once the page has nothing pending."""
    wait_until_saved(page)
    return [(each["doc"], each[field]) for each in project.history()]


def api_route(page, summary):
    """A route of the API's page, which draws only those that are in view."""
    page.get_by_text("Create a project").wait_for()
    page.wait_for_function(
        "(text) => document.body.innerText.includes(text) || scrollBy(0, 200) && false",
        arg=summary,
        polling=100,
    )
    return page.get_by_text(summary)
