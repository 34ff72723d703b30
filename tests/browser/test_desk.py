"""The judging page's keys and tools."""

import pytest
from playwright.sync_api import expect

from tests.browser.driving import TEXT, answer, click, shown_doc, stored, wait_until_saved

EVIDENCE = "[...CSS.highlights.get('evidence')].map(String)"


def test_back_shows_the_last_grade_and_a_key_corrects_it(desk, project):
    first = answer(desk, "3")
    second = shown_doc(desk)
    wait_until_saved(desk)
    desk.reload()

    desk.keyboard.press("Backspace")
    expect(desk.locator(".grades [aria-current] kbd")).to_have_text("3")
    desk.keyboard.press("1")

    assert stored(desk, project) == [(first, "3"), (first, "1")]
    assert shown_doc(desk) == second
    expect(desk.locator("#progress")).to_contain_text("1 of 6 done")
    expect(desk.locator(".document")).to_be_focused()


def test_far_from_a_topics_end_the_page_counts_and_soon_hears_of_others_work(sit, office):
    project = office.project({f"d{number}": TEXT for number in range(60)})
    desk = sit(project)
    desk.clock.install()
    for done in (1, 2):
        answer(desk, "1")
        wait_until_saved(desk)
        expect(desk.locator("#progress")).to_contain_text(f"{done} of 60 done")
    gone = project.call("POST", "assignments/next/")["id"]
    office.call("owner", "POST", f"assignments/{gone}/judgment/", json={"grade": 1})

    desk.clock.fast_forward(31_000)
    answer(desk, "1")

    expect(desk.locator("#progress")).to_contain_text("3 of 59 done")


def test_with_checks_on_the_count_left_is_an_upper_bound(desk, project):
    project.call("PATCH", "quality/", check_rate=0.1)
    answer(desk, "1")
    expect(desk.locator("#progress")).to_contain_text("1 done, up to 10 left")

    desk.context.set_offline(True)
    answer(desk, "1")

    expect(desk.locator("#progress")).to_contain_text("2 done, up to 10 left")


def test_a_held_key_a_double_click_and_the_number_pad_each_grade_one_document(desk, project):
    for _ in range(4):
        desk.keyboard.down("1")
    desk.keyboard.up("1")
    desk.get_by_role("button", name="Perfect").dblclick()
    desk.keyboard.press("Numpad2")

    assert [grade for _, grade in stored(desk, project)] == ["1", "3", "2"]


def test_keys_typed_in_a_comment_or_through_an_input_method_are_only_text(desk, project):
    desk.keyboard.press("c")
    desk.keyboard.type("3 lines, x")
    desk.get_by_label("Comment").dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    desk.keyboard.type("1\n")
    desk.locator(".document").dispatch_event("keydown", {"key": "2", "isComposing": True})
    doc = answer(desk, "0")
    desk.keyboard.press("b")
    desk.get_by_label("Comment").fill("Sure")
    desk.keyboard.press("Enter")

    assert stored(desk, project, "comment") == [(doc, "3 lines, x1"), (doc, "Sure")]
    assert stored(desk, project) == [(doc, "0"), (doc, "0")]


def test_skips_store_no_grade_and_their_keys_work_on_any_layout(desk, project):
    _, given_up, flagged = answer(desk, "l"), answer(desk, "x"), shown_doc(desk)
    desk.locator(".document").dispatch_event("keydown", {"key": "ф", "code": "KeyF"})

    assert stored(desk, project) == [(given_up, "cannot judge"), (flagged, "flagged")]


def test_single_keys_can_be_turned_off_for_good_and_the_buttons_still_work(desk, project):
    desk.keyboard.press("?")
    desk.keyboard.press("1")
    desk.get_by_label("Use single-key shortcuts").uncheck()
    desk.reload()
    doc = answer(desk, "2")
    desk.get_by_role("button", name="Perfect").press("Enter")

    assert stored(desk, project) == [(doc, "3")]


def test_without_scripts_the_page_is_a_plain_form(sit, project):
    page = sit(project, java_script_enabled=False)
    doc = shown_doc(page)
    click(page, "Related")
    click(page, "My judgments")

    expect(page.locator(".review")).to_contain_text(doc)
    assert stored(page, project) == [(doc, "1")]


def test_my_judgments_are_listed_by_grade_and_one_can_be_revised(desk, project):
    low, high = answer(desk, "0"), answer(desk, "3")
    desk.keyboard.press("m")
    expect(desk.locator(".review summary")).to_have_text(["3 · Perfect 1", "0 · Not relevant 1"])
    desk.locator(".review li", has_text=low).get_by_role("link").press("Enter")
    desk.keyboard.press("1")

    assert stored(desk, project) == [(low, "0"), (high, "3"), (low, "1")]


def test_my_terms_are_highlighted_here_and_on_cards_that_were_fetched_before(desk):
    desk.get_by_label("Comment").fill("Kept")
    click(desk, "Highlight")
    desk.keyboard.type("tube, wheel\n")
    expect(desk.locator("mark.own")).to_have_text(["wheel", "tube"])
    expect(desk.get_by_label("Comment")).to_have_value("Kept")

    desk.context.set_offline(True)
    desk.keyboard.press("1")

    expect(desk.locator("mark.own")).to_have_text(["wheel", "tube"])


def test_evidence_by_mouse_and_by_key_counts_code_points_and_is_shown_again(desk, project):
    desk.locator("[data-text] mark", has_text="tyre").dblclick()
    for key in ("e", "e", "ArrowDown", "Shift+ArrowDown", "Enter", "2"):
        desk.keyboard.press(key)

    quotes = ["tyre", "Take the wheel off.\n\nPatch the tube."]
    [(_, evidence)] = stored(desk, project, "evidence")
    assert evidence == [{"quote": quote, "start": TEXT.index(quote)} for quote in quotes]
    assert desk.evaluate(EVIDENCE) == []
    desk.reload()
    desk.keyboard.press("b")
    expect(desk.locator("#evidence li")).to_have_count(2)
    assert desk.evaluate(EVIDENCE) == quotes

    click(desk, "Remove the evidence: tyre")
    click(desk, "Save with the same grade")
    assert stored(desk, project, "evidence")[1][1] == evidence[1:]


def test_on_a_phone_a_selection_is_marked_and_graded_by_touch(sit, project):
    page = sit(project, viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    page.locator("[data-text] p").last.select_text()
    expect(page.locator("#mark")).to_be_in_viewport()
    page.locator("#mark").tap()
    page.get_by_role("button", name="Perfect").tap()

    [(_, [passage])] = stored(page, project, "evidence")
    assert passage["quote"] == "Patch the tube. Pump it up."


def test_time_stops_while_hidden_or_idle_and_a_break_is_suggested(desk, project):
    def set_hidden(hidden):
        desk.evaluate(
            "value => { Object.defineProperty(document, 'hidden', {value, configurable: true});"
            " document.dispatchEvent(new Event('visibilitychange')) }",
            hidden,
        )

    def wait(seconds):
        desk.clock.set_fixed_time(desk.evaluate("Date.now() / 1000") + seconds)

    project.call("PATCH", "", break_minutes=2)
    wait(0)
    desk.reload()
    desk.keyboard.press("0")
    wait(10)
    set_hidden(True)
    wait(100)
    set_hidden(False)
    wait(5)
    desk.keyboard.press("1")
    expect(desk.locator("#break")).to_be_hidden()
    wait(200)
    desk.keyboard.press("2")

    assert [seconds for _, seconds in stored(desk, project, "seconds")][1:] == [15, 120]
    expect(desk.locator("#break")).to_contain_text("good moment for a break")
    desk.keyboard.press("Escape")
    expect(desk.locator("#break")).to_be_hidden()


def test_leaving_frees_the_unseen_items_for_someone_who_is_told_to_wait(office, sit, visit):
    project = office.project(dict.fromkeys("abc", TEXT))
    desk = sit(project)
    kept = shown_doc(desk)
    waiting = visit(project.desk, office.cookies_of("second"))
    expect(waiting.get_by_text("holding 3 items")).to_be_visible()

    click(desk, "Overview")

    assert {answer(waiting, "1"), answer(waiting, "1")} == set("abc") - {kept}
    expect(waiting.get_by_text("holding 1 item,")).to_be_visible()


def test_a_halt_takes_the_place_of_the_hand_and_links_to_its_remedy(desk, project):
    project.call("PATCH", "", consent_terms="We time your work.")
    doc = answer(desk, "2")

    click(desk, "Read the terms")

    expect(desk.get_by_text("We time your work.")).to_be_visible()
    assert stored(desk, project) == [(doc, "2")]


@pytest.mark.parametrize("choice", ["a", "d"], ids=["accepted", "declined"])
def test_a_warning_covers_a_prefetched_document_until_the_person_chooses(office, sit, choice):
    topics = [{"id": "1", "query": "tyres"}, {"id": "2", "query": "falls", "warning": "Injuries."}]
    project = office.project({"d": TEXT}, topics=topics)
    desk = sit(project)
    desk.keyboard.press("1")
    expect(desk.get_by_text("Injuries.")).to_be_visible()
    expect(desk.locator(".document")).to_be_hidden()

    for key in ("3", choice):
        desk.keyboard.press(key)
    if choice == "a":
        expect(desk.locator("#announcer")).to_contain_text("New topic: falls")
        desk.keyboard.press("2")

    expect(desk.get_by_text("That is all for now")).to_be_visible()
    assert [grade for _, grade in stored(desk, project)] == {"a": ["1", "2"], "d": ["1"]}[choice]


def test_new_wording_waits_for_the_next_card_and_says_that_it_is_new(desk, project):
    levels = project.call("GET", "rubric/")["levels"]
    levels[0]["name"] = "Useless"
    project.call("PUT", "rubric/", levels=levels)
    desk.keyboard.press("1")
    wait_until_saved(desk)
    expect(desk.locator(".grades")).to_contain_text("Not relevant")

    desk.keyboard.press("1")

    expect(desk.locator(".grades")).to_contain_text("Useless")
    expect(desk.locator("#reworded")).to_be_visible()


def test_training_waits_on_each_answer_and_shows_its_feedback(sit, project):
    rows = ["topic,doc,grade,explanation", "t,d0,3,It has every step."]
    project.upload("quality/known-answers/", rows, use="training")
    project.call("PATCH", "quality/", training=True)
    desk = sit(project)
    expect(desk.locator("#stage")).to_have_text("Training")

    desk.keyboard.press("1")
    expect(desk.locator(".feedback")).to_contain_text("the expected grade is 3")
    expect(desk.locator(".feedback")).to_contain_text("It has every step.")
    desk.keyboard.press("3")
    desk.keyboard.press("Enter")

    expect(desk.locator("#stage")).to_be_hidden()
    assert stored(desk, project) == [("d0", "1")]


def test_a_pause_keeps_the_answer_to_the_open_item_and_is_then_told(desk, project):
    doc = shown_doc(desk)
    desk.wait_for_load_state("networkidle")  # Or the page's first exchange might meet the pause.
    project.call("POST", "pools/1/pause/")
    while project.call("GET", "")["counts"]["pending_jobs"]:
        desk.wait_for_timeout(20)

    desk.keyboard.press("2")

    expect(desk.get_by_role("heading", name="Judging is paused")).to_be_visible()
    assert stored(desk, project) == [(doc, "2")]
