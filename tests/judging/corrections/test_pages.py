import html
import re

from judging.models.corrections import Correction
from tests.campaign import upload
from tests.judging.corrections.steps import judged
from tests.judging.steps import page, released

ODD = "a/b&c#<i>"


def link(text, label):
    return html.unescape(re.search(f'href="([^"]*)">{label}', text)[1])


def test_an_owner_reopens_and_corrects_from_a_ranked_list_and_comes_back(campaign):
    judged(campaign, {"t": [ODD]})
    released(campaign)
    browser, lists = campaign.owner.browser(), page(campaign, "compare/topic/?topic=t&run=system")
    shown = browser.get(lists).text
    assert "item/?topic=t&amp;doc=a%2Fb%26c%23%3Ci%3E" in shown
    reopening, correcting = link(shown, "Reopen<"), link(shown, "Correct<")

    assert "for 1 judgment" in browser.get(reopening).text
    assert "may not be blank" in browser.post(reopening, {"way": "assessors", "reason": ""}).text
    assert browser.post(reopening, {"reason": "<b>why"}).url == f"{lists}#result-1-1"
    assert "waiting for a new grade" in browser.get(lists).text
    assert "&lt;b&gt;why" in browser.get(reopening).text

    back = page(campaign, f"corrections/{Correction.objects.get().public_id}/take-back/")
    assert "no longer get 1 document" in browser.post(back).text
    assert "taken back" in browser.post(back, {"confirmed": "yes"}, follow=True).text

    assert "Its grade is 1 now" in browser.get(correcting).text
    done = browser.post(correcting, {"grade": 3, "reason": "why", "replaces": ""})
    assert "grade 3 in the next release" in browser.get(lists).text
    assert done.url == f"{lists}#result-1-1"
    stale = browser.post(correcting, {"grade": 2, "reason": "kept words", "replaces": ""}).text
    assert "ruled 3 in the meantime" in stale
    assert "kept words" in stale
    assert released(campaign, "v2") == {("t", ODD): 3}
    theirs = campaign.add("guest", "researcher").browser().get(lists).text
    assert "item/?topic=t" in theirs
    assert "reopen/" not in theirs


def test_the_way_back_never_leaves_the_site(campaign):
    judged(campaign)
    address = page(campaign, "reopen/?topic=t&doc=d&next=//example.com/")

    answer = campaign.owner.browser().post(address, {"reason": "why"})

    assert answer.url == page(campaign, "corrections/?topic=t")


def test_ticked_and_pasted_documents_are_added_once_a_strange_id_is_confirmed(campaign):
    judged(campaign)
    campaign.do("documents/", file=upload("known\ttext about it\n"))
    browser, address = campaign.owner.browser(), page(campaign, "add-document/?topic=t&q=text")
    shown = browser.get(address).text
    assert re.findall('name="picked" value="([^"]*)"', shown) == ["known"]
    assert "wait_for_text" not in shown
    fields = {"picked": "known", "docs": "d, late", "grade": ""}

    refused = browser.post(address, fields).text
    assert 'value="known" checked' in refused
    assert 'name="wait_for_text"' in refused

    done = browser.post(address, {**fields, "wait_for_text": "true"}, follow=True).text
    assert "Added 2 documents for assessors to judge: known, late." in done
    assert "In the topic already: d." in done
