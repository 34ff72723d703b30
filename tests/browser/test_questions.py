"""Asking from the desk, and hearing the answer there."""

from playwright.sync_api import expect

from tests.browser.driving import answer, click, shown_doc, stored, wait_until_saved

EXCHANGE = "**/exchange/"


def asked(project):
    return project.call("GET", "questions/")["results"]


def test_a_question_keeps_the_item_and_its_comment_and_outlives_lost_replies(desk, project):
    doc = shown_doc(desk)
    desk.keyboard.type("cHalf a thought\nqDo 2 ")
    desk.reload()
    desk.context.route(EXCHANGE, lambda route: (route.fetch(), route.abort()))
    desk.keyboard.press("q")
    desk.keyboard.press("End")
    desk.keyboard.type("kits count?\n")
    while not asked(project):
        desk.wait_for_event("requestfailed")
    expect(desk.locator(".saved")).to_have_text("1 pending")
    desk.context.unroute_all(behavior="ignoreErrors")
    desk.keyboard.press("2")

    assert stored(desk, project, "comment") == [(doc, "Half a thought")]
    assert [each["text"] for each in asked(project)] == ["Do 2 kits count?"]
    desk.keyboard.press("q")
    expect(desk.locator("#open-questions li")).to_have_text(["Do 2 kits count? flat tyre"])
    expect(desk.get_by_label("Your question")).to_have_value("")


def test_the_answer_reaches_an_idle_colleague_and_an_asker_who_put_the_item_off(
    desk, project, visit, office
):
    colleague = visit("about:blank", office.cookies_of("second"))
    colleague.clock.install()
    colleague.goto(project.desk)
    reading, put_off = shown_doc(colleague), shown_doc(desk)
    colleague.keyboard.type("cStill typing")
    desk.keyboard.type("qDo kits count?")
    click(desk, "Ask and put this item off")
    wait_until_saved(desk)
    assert shown_doc(desk) != put_off
    [question] = asked(project)
    project.call("POST", f"questions/{question['id']}/answer/", guidance="Kits count.", reply="Ta.")

    colleague.clock.fast_forward(10_000)
    expect(colleague.locator(".topic-guidance .new")).to_have_text("New Kits count.")
    expect(colleague.locator("#announcer")).to_have_text("This topic has new guidance.")
    expect(colleague.get_by_label("Comment")).to_be_focused()
    expect(colleague.get_by_label("Comment")).to_have_value("Still typing")
    assert shown_doc(colleague) == reading

    answer(desk, "1")
    expect(desk.locator("#news")).to_contain_text("Do kits count?Kits count. For you alone: Ta.")
    desk.keyboard.press("k")
    expect(desk.locator("#news")).to_be_hidden()
    wait_until_saved(desk)
    desk.reload()
    expect(desk.locator(".topic-guidance p")).to_have_text("Kits count.")
    expect(desk.locator("#news")).to_be_hidden()
