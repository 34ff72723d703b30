"""Invitations, addresses and forgotten passwords, through a real mail server."""

import threading
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from projects import links
from projects.mail.mailed_links import background
from projects.models import AccessLink, UnconfirmedAddress, User
from tests.campaign import Person
from tests.projects.sign_in.conftest import PASSWORD, URL, name_in, with_password
from tests.workflows.privacy.telltales import exported, places_of

pytestmark = pytest.mark.django_db(transaction=True)
ADDRESS = "zq-holder@example.org"
NEW = {"action": "redeem", "password": "a long second password"}


def ask(address):
    return Client().post("/sign-in/forgot/", {"address": address}, follow=True)


def forget(address):
    page = ask(address)
    background.submit(int).result()
    return page


def propose(browser, address, password=PASSWORD):
    form = {"action": "address", "address": address, "current_password": password}
    return browser.post("/account/", form, follow=True)


def confirm(browser, link):
    return browser.post("/account/", {"action": "confirm-address", "secret": link[-40:]})


def address_of(person):
    return User.objects.get(pk=person.user.pk).email


def test_an_invitation_is_mailed_for_its_maker_and_nothing_of_it_is_kept(mailbox, campaign):
    owner, outsider = campaign.owner, Person("outsider")
    url = owner.post(f"{campaign.path}invitations/", roles=["assessor"]).json()["url"]
    secret = url.split("/")[-2]
    path = f"links/{secret}/mail/"

    assert outsider.post(path, address=ADDRESS).status_code == 403
    assert Client().post(url, {"action": "mail", "address": ADDRESS}).status_code == 200
    assert owner.post(path, address="refused@example.org").status_code == 502
    failed = owner.browser().post(url, {"action": "mail", "address": "refused@example.org"}).text
    assert "refused the address" in failed
    assert f'value="{url}"' in failed
    assert owner.post(path, address=ADDRESS).status_code == 204

    (letter,) = mailbox.letters
    assert (letter.recipients, letter["Subject"]) == ([ADDRESS], "An invitation to Trial")
    assert mailbox.last_link() == f"{URL}/link/{secret}/"
    assert places_of(secret, ADDRESS) == set()
    assert campaign.get("audit/")["results"][0]["action"] == "invitation mailed"


def test_an_address_takes_the_password_the_mailbox_and_the_account(mailbox):
    holder, other = with_password("holder"), with_password("other")
    browser = holder.browser()

    assert "not your current password" in propose(browser, ADDRESS, "a guess").text
    assert "refused the address" in propose(browser, "refused@example.org").text
    propose(browser, ADDRESS)
    link = mailbox.last_link()
    forget(ADDRESS)
    propose(other.browser(), "other@example.org")
    assert [each.recipients for each in mailbox.letters] == [[ADDRESS], ["other@example.org"]]
    assert confirm(other.browser(), link).status_code == 400
    assert Client().get(link).url.startswith("/sign-in/")
    assert "Confirm the address" in browser.get(link).text
    assert (address_of(holder), address_of(other), places_of(link[-40:])) == ("", "", set())

    assert [confirm(browser, link).status_code for _ in range(2)] == [302, 400]
    propose(browser, "zq-next@example.org")
    held = exported(holder)["account"]
    assert held["mail_address"] == ADDRESS
    assert held["unconfirmed_addresses"][0]["address"] == "zq-next@example.org"
    UnconfirmedAddress.objects.update(expires=F("expires") - timedelta(days=1))
    assert confirm(browser, mailbox.last_link()).status_code == 400
    holder.post("me/erase/", name="holder")
    assert places_of(ADDRESS, "zq-next") == set()


def test_a_forgotten_password_is_reset_once(mailbox, client):
    holder = with_password("holder", email=ADDRESS)
    by_hand = links.reset_link(holder.user, by=None)

    forget(ADDRESS.upper())
    forget(ADDRESS)

    (letter,), link = mailbox.letters, mailbox.last_link()
    assert letter.recipients == [ADDRESS]
    assert link.startswith(f"{URL}/link/")
    assert places_of(link.split("/")[-2]) == set()
    assert client.get(by_hand).status_code == 200
    client.post(link, NEW)
    assert (name_in(client), address_of(holder)) == ("holder", ADDRESS)
    assert [Client().get(each).status_code for each in (link, by_hand)] == [404, 404]
    assert holder.get("me/").status_code == 401


def test_a_mailed_link_ends_with_its_hour_its_successor_or_its_address(mailbox, client):
    holder = with_password("holder", email=ADDRESS)

    def works_after(minutes, then):
        AccessLink.objects.all().delete()
        forget(ADDRESS)
        link = mailbox.last_link()
        AccessLink.objects.update(expires=F("expires") - timedelta(minutes=minutes))
        then()
        return client.get(link).status_code == 200

    assert works_after(59, int)
    assert not works_after(60, int)
    assert not works_after(10, lambda: forget(ADDRESS))
    assert not works_after(
        0, lambda: holder.browser().post("/account/", {"action": "remove-address"})
    )


def test_the_answer_is_the_same_and_comes_first_whoever_has_the_address(mailbox, one_minute):
    with_password("holder", email=ADDRESS)
    with_password("unreachable", email="refused@example.org")
    with_password("deactivated", email="gone@example.org", is_active=False)
    User.objects.filter(pk=Person("no-password").user.pk).update(email="none@example.org")
    answered = threading.Event()
    background.submit(answered.wait, 30)

    names = ("zq-holder", "refused", "gone", "none", "unknown")
    pages = [ask(f"{name}@example.org") for name in names * 2]
    too_many, links_by_then = ask(ADDRESS), AccessLink.objects.count()
    answered.set()
    background.submit(int).result()

    assert len({page.text.partition("<main")[2].partition("<form")[0] for page in pages}) == 1
    assert "a link is on its way" in pages[0].text
    assert (too_many.status_code, links_by_then) == (429, 0)
    assert [letter.recipients for letter in mailbox.letters] == [[ADDRESS]]


def test_a_reset_removes_addresses_that_a_leaked_password_may_have_set(mailbox, client):
    holder = with_password("holder", email="thief@example.org")
    forget("thief@example.org")
    stolen = mailbox.last_link()
    propose(holder.browser(), "thief2@example.org")

    client.post(links.reset_link(holder.user, by=None), NEW)

    assert name_in(client) == "holder"
    assert confirm(client, mailbox.last_link()).status_code == 400
    assert (address_of(holder), Client().get(stolen).status_code) == ("", 404)


def test_an_account_cannot_flood_a_mailbox(mailbox, one_minute):
    chief = with_password("chief", is_superuser=True)
    secret = chief.post("invitations/").json()["url"].split("/")[-2]

    sent = [chief.post(f"links/{secret}/mail/", address=ADDRESS).status_code for _ in range(31)]
    proposed = ["too many" in propose(chief.browser(), ADDRESS).text for _ in range(4)]

    assert (sent, proposed) == ([204] * 30 + [429], [False] * 3 + [True])
    assert len(mailbox.letters) == 33
