import re

from tests.monitoring.alerts.conftest import heard_by


def test_a_channel_is_added_tested_and_removed(watched, receiver):
    browser, pages = watched.campaign.owner.browser(), f"{watched.pages}channels/"
    assert "add a channel" in browser.get(f"{watched.pages}alerts/").text
    form = {"kind": "webhook", "name": "ops", "url": receiver.url}
    assert "whsec_" in browser.post(f"{pages}new/", form).text
    assert "Another channel has this name" in browser.post(f"{pages}new/", form).text

    page = f"{pages}{watched.get('channels/')['results'][0]['id']}/"
    tested = browser.post(page, {"action": "test"}, follow=True).text
    assert "The test is sent" in tested
    assert "whsec_" not in tested
    assert heard_by(receiver) == ["channel.test"]

    receiver.answer = (500, b"")
    watched.finds()
    for each in (page, pages, f"{watched.pages}alerts/"):
        assert "The host answered 500." in browser.get(each).text
    assert "never get 1 waiting message" in browser.post(page, {"action": "remove"}).text
    gone = browser.post(page, {"action": "remove", "confirmed": "yes"}, follow=True)
    assert "No channels yet" in gone.text


def test_a_researcher_answers_an_alert_but_sets_nothing_up(watched):
    alert = watched.finds(title="<i>Burning</i>", examples=["<i>query</i>"], drill=True)
    browser = watched.campaign.add("rita", "researcher").browser()
    page = f"{watched.pages}alerts/{alert.public_id}/"

    text = browser.post(page, {"action": "acknowledge", "note": "<i>Mine</i>"}, follow=True).text
    for expected in ("This is a drill", "by rita", "&lt;i&gt;query", "Are they filtered out?"):
        assert expected in text
    assert "<i>" not in text
    browser.post(page, {"action": "resolve"})
    assert "resolved already" in browser.post(page, {"action": "resolve"}).text
    for path in ("alerts/", "channels/new/", "runbooks/outage/edit/"):
        assert browser.post(watched.pages + path).status_code == 403
    assert watched.campaign.add("abe", "assessor").browser().get(page).status_code == 403


def test_a_stale_tab_sees_both_texts_before_it_can_save(watched):
    browser, page = watched.campaign.owner.browser(), f"{watched.pages}runbooks/outage/edit/"

    def revision_in(response):
        return re.search(r'name="revision" value="([^"]+)"', response.text)[1]

    form = {"text": "Mine", "first_step": "none", "revision": revision_in(browser.get(page))}
    watched.send("PATCH", "runbooks/outage/", text="Call the duty engineer")
    clash = browser.post(page, form)
    assert "Call the duty engineer</pre>" in clash.text
    assert "Mine</textarea>" in clash.text

    browser.post(page, form | {"revision": revision_in(clash)})
    form |= {"action": "reset", "revision": revision_in(browser.get(page))}
    assert "text is lost" in browser.post(page, form).text
    assert watched.get("runbooks/outage/")["text"] == "Mine"
    browser.post(page, form | {"confirmed": "yes"})
    assert "Default" in browser.get(f"{watched.pages}runbooks/").text
    assert not watched.get("runbooks/outage/")["edited"]
