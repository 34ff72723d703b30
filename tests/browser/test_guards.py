"""The content security policy and the rate limits, as a browser meets them."""

import json

from playwright.sync_api import expect

from tests.browser.driving import answer, stored

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>'
SLIPPED_IN = """() => {
  document.body.insertAdjacentHTML("beforeend", '<p id="slipped" style="display: none">text</p>');
  document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = 1" }));
  setTimeout("window.ran = 2");
}"""


def test_inline_style_inline_script_and_eval_are_refused_and_would_fail_a_test(desk, faults):
    with desk.expect_console_message(lambda said: "script-src, eval" in said.text):
        desk.evaluate(SLIPPED_IN)

    expect(desk.locator("#slipped")).to_be_visible()
    assert desk.evaluate("window.ran") is None
    assert "Content Security Policy: style-src-attr, inline" in faults
    assert "Content Security Policy: script-src-elem, inline" in faults
    faults.clear()


def test_a_picture_field_is_fetched_from_another_host(office, visit):
    project = office.project({"d": "A tyre."})
    document = {"id": "d", "text": "A tyre.", "photo": "https://pictures.example/tyre.svg"}
    project.upload("documents/", [json.dumps(document)])
    project.call("PATCH", "display/", extra_fields=[{"name": "photo", "shown_as": "picture"}])
    page = visit("about:blank", office.cookies_of("first"))
    page.route(
        document["photo"], lambda route: route.fulfill(body=PICTURE, content_type="image/svg+xml")
    )

    page.goto(project.desk)

    expect(page.locator(".document img")).to_have_js_property("naturalWidth", 7)


def test_told_to_pause_the_desk_keeps_its_answer_and_sends_it_when_the_time_is_up(desk, project):
    desk.clock.install()
    desk.clock.pause_at("2100-01-01")
    refusal = {"status": 429, "headers": {"Retry-After": "30"}, "content_type": "text/plain"}
    desk.route("**/exchange/", lambda route: route.fulfill(**refusal))
    doc = answer(desk, "2")
    desk.clock.run_for(500)
    expect(desk.locator("#connection")).to_contain_text("a short pause. Your pending answers are")
    desk.unroute_all()

    desk.clock.run_for(28_000)
    expect(desk.locator(".saved")).to_have_text("1 pending")
    assert project.history() == []
    desk.clock.run_for(2_000)

    assert stored(desk, project) == [(doc, "2")]
