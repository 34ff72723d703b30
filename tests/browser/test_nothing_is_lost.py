"""Each way in which an answer could be lost or doubled between the key and the database."""

from urllib.parse import urljoin

from playwright.sync_api import expect

from tests.browser.driving import answer, click, shown_doc, stored, wait_until_saved
from tests.browser.office import PASSWORD

EXCHANGE = "**/exchange/"


def cut_off(page):
    """Pages still load, but no answer reaches the server."""
    page.context.route(EXCHANGE, lambda route: route.abort())


def reconnect(page):
    page.context.unroute_all(behavior="ignoreErrors")


def test_offline_the_hand_is_graded_shown_as_pending_and_sent_in_order(desk, project):
    desk.context.set_offline(True)
    given = [(answer(desk, grade), grade) for grade in "301"]
    expect(desk.locator(".saved")).to_have_text("3 pending")
    expect(desk.get_by_role("alert").first).to_contain_text("kept in this browser")
    desk.keyboard.press("2")
    assert project.history() == []

    desk.context.set_offline(False)

    assert stored(desk, project) == given
    assert shown_doc(desk) not in dict(given)
    expect(desk.locator("#connection")).to_be_hidden()


def test_after_a_lost_reply_an_answer_and_its_correction_are_each_stored_once(desk, project):
    desk.context.route(EXCHANGE, lambda route: (route.fetch(), route.abort()))
    doc = answer(desk, "x")
    for grade in "31":
        desk.keyboard.press("b")
        desk.keyboard.press(grade)
    while len(project.history()) < 2:
        desk.wait_for_event("requestfailed")
    expect(desk.locator(".saved")).to_have_text("3 pending")

    reconnect(desk)

    assert stored(desk, project) == [(doc, "3"), (doc, "1")]
    expect(desk.get_by_text("Not saved")).to_have_count(0)


def test_a_later_carries_the_count_by_which_the_server_tells_a_repeat(desk):
    with desk.expect_request(lambda request: '"later"' in (request.post_data or "")) as sent:
        answer(desk, "l")

    assert sent.value.post_data_json["answers"][0]["times_put_off"] == 0


def test_a_reload_keeps_pending_answers_and_the_comment_being_typed(desk, project):
    cut_off(desk)
    first = answer(desk, "2")
    desk.get_by_label("Comment").fill("Unsure")
    second = shown_doc(desk)

    desk.reload()

    expect(desk.locator(".saved")).to_have_text("1 pending")
    assert answer(desk, "0") == second
    reconnect(desk)
    assert stored(desk, project) == [(first, "2"), (second, "0")]
    assert project.history()[1]["comment"] == "Unsure"


def test_what_a_closed_tab_could_not_send_goes_with_the_next_visit(desk, project):
    context = desk.context
    context.set_offline(True)
    doc = answer(desk, "3")
    desk.close()
    context.set_offline(False)

    again = context.new_page()
    again.goto(project.desk)

    assert stored(again, project) == [(doc, "3")]
    assert shown_doc(again) != doc


def test_answers_wait_out_an_expired_sign_in_and_its_new_token(desk, project):
    desk.context.clear_cookies()
    doc = answer(desk, "1")
    expect(desk.locator("#connection")).to_contain_text("You are signed out")

    other = desk.context.new_page()
    other.goto(urljoin(project.desk, "/sign-in/"))
    other.get_by_label("Username").fill("first")
    other.get_by_label("Password").fill(PASSWORD)
    click(other, "Sign in")

    assert stored(desk, project) == [(doc, "1")]


def test_another_person_on_the_browser_neither_sends_nor_sees_the_answers(desk, project, office):
    desk.context.add_cookies(office.cookies_of("second"))
    doc = answer(desk, "3")
    expect(desk.locator("#connection")).to_contain_text("Someone else is signed in")
    theirs = desk.context.new_page()
    theirs.goto(project.desk)
    their_doc = answer(theirs, "0")
    assert stored(theirs, project) == []
    theirs.close()

    desk.context.add_cookies(office.cookies_of("first"))

    assert stored(desk, project) == [(doc, "3")]
    assert [each["doc"] for each in project.history("second")] == [their_doc]


def test_answers_wait_out_a_restart_of_the_server(desk, project, office):
    with office.stopped():
        doc = answer(desk, "2")
        expect(desk.locator("#connection")).to_contain_text("cannot be reached")

    assert stored(desk, project) == [(doc, "2")]


def test_two_tabs_that_both_send_the_outbox_store_it_once(desk, project):
    cut_off(desk)
    first = answer(desk, "2")
    other = desk.context.new_page()
    other.goto(project.desk)
    second = answer(other, "1")
    expect(desk.locator(".saved")).to_have_text("2 pending")

    reconnect(desk)

    wait_until_saved(other)
    assert stored(desk, project) == [(first, "2"), (second, "1")]


def test_a_stale_tab_is_refused_in_plain_sight_and_goes_on(desk, project):
    other = desk.context.new_page()
    with other.expect_response(EXCHANGE):
        other.goto(project.desk)
    doc = answer(desk, "3")
    wait_until_saved(desk)

    other.get_by_label("Comment").fill("My reasons")
    click(other, "Not relevant")
    following = answer(other, "1")

    assert stored(other, project) == [(doc, "3"), (following, "1")]
    other.reload()
    expect(other.locator("#refusals")).to_contain_text("graded 3 in the meantime")
    click(other, "Look at it again")
    expect(other.get_by_label("Comment")).to_have_value("My reasons")
    other.keyboard.press("0")
    assert stored(other, project)[-1] == (doc, "0")
    expect(other.locator("#refusals")).to_be_empty()


def test_a_tab_that_is_returned_to_moves_past_what_the_other_answered(desk, project):
    other = desk.context.new_page()
    other.goto(project.desk)
    doc = answer(other, "3")
    wait_until_saved(other)

    desk.evaluate("dispatchEvent(new Event('focus'))")

    expect(desk.locator(".document .id")).not_to_have_text(doc)


def test_an_answer_is_kept_while_the_person_is_out_of_the_project(desk, project):
    project.call("DELETE", "members/first/")
    doc = answer(desk, "2")
    expect(desk.locator("#connection")).to_contain_text("you are not in it")

    project.call("POST", "members/", username="first", role="assessor")

    assert stored(desk, project) == [(doc, "2")]


def test_without_storage_the_page_warns_and_still_sends(desk, project):
    desk.evaluate("Storage.prototype.setItem = () => { throw new Error('full') }; 0")
    desk.context.set_offline(True)
    doc = answer(desk, "2")
    expect(desk.locator("#connection")).to_contain_text("only while this tab stays open")

    desk.context.set_offline(False)

    assert stored(desk, project) == [(doc, "2")]


def test_a_grade_refused_after_a_change_of_scale_can_be_given_again(desk, project):
    answer(desk, "3")
    wait_until_saved(desk)
    cut_off(desk)
    desk.get_by_label("Comment").fill("Unsure")
    doc = shown_doc(desk)
    desk.locator(".grades button").first.click()
    levels = project.call("GET", "rubric/")["levels"][:2]
    mapping = {"0": 0, "1": 0, "2": 1, "3": 1}
    project.finish(project.call("POST", "rubric/scale/", levels=levels, mapping=mapping))
    reconnect(desk)
    expect(desk.locator("#refusals")).to_contain_text("The scale has changed", timeout=15_000)

    click(desk, "Look at it again")

    expect(desk.get_by_label("Comment")).to_have_value("Unsure")
    desk.wait_for_timeout(600)
    assert answer(desk, "1") == doc
    expect(desk.locator("#refusals")).to_be_empty()


def test_a_grade_meant_for_another_scale_is_refused_and_the_new_scale_is_shown(desk, project):
    levels = project.call("GET", "rubric/")["levels"][:2]
    project.call("PUT", "rubric/", levels=levels)

    desk.keyboard.press("1")

    expect(desk.locator("#refusals")).to_contain_text("The scale has changed")
    expect(desk.locator(".grades button")).to_have_count(2)
    assert stored(desk, project) == []
    click(desk, "Dismiss")
    expect(desk.locator("#refusals")).to_be_empty()


def test_an_answer_of_someone_who_was_removed_waits_until_they_are_let_back_in(desk, project):
    doc = shown_doc(desk)
    project.call("DELETE", "members/first/")

    desk.keyboard.press("2")

    expect(desk.locator("#connection")).to_contain_text("when you can judge in this project again")
    expect(desk.locator("#connection a")).to_be_hidden()
    project.call("POST", "members/", username="first", role="assessor")
    assert stored(desk, project) == [(doc, "2")]
