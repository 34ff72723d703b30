"""Who gets which account through the provider."""

from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from django.test import Client

from projects import links
from projects.models import AccessLink, Identity, User
from tests.campaign import Person
from tests.projects.sign_in.conftest import PASSWORD, name_in, with_password
from tests.workflows.privacy.telltales import exported, places_of


def go(provider, browser, subject, page="/sign-in/", **form):
    leaving = browser.post(page, {"action": "provider", **form})
    return browser.get(provider.answer(leaving, sub=subject), follow=True)


def connect(provider, browser, subject):
    return go(provider, browser, subject, "/account/", action="connect", current_password=PASSWORD)


def choose(browser, asked, username):
    return browser.post(asked.redirect_chain[-1][0], {"username": username}, follow=True)


def invitation(campaign):
    made = campaign.owner.post(f"{campaign.path}invitations/", roles=["assessor"])
    return urlsplit(made.json()["url"]).path


def joined(provider, campaign, subject, username):
    browser = Client()
    choose(browser, go(provider, browser, subject, invitation(campaign)), username)
    return browser


def actions(campaign):
    return [each["action"] for each in campaign.get("audit/")["results"]]


def test_an_invitation_is_accepted_through_the_provider(provider, campaign, client):
    provider.know("s-1", preferred_username="new comer@example.org")
    link = invitation(campaign)

    asked = go(provider, client, "s-1", link)
    assert 'value="newcomer"' in asked.text
    assert name_in(client) is None
    assert "is taken" in choose(client, asked, "TRIAL-owner").text
    arrived = choose(client, asked, "newcomer")

    assert arrived.redirect_chain == [("/projects/trial/", 302)]
    assert campaign.get("members/")["results"][0] == {
        "username": "newcomer", "roles": ["assessor"], "team": None,
    }  # fmt: skip
    assert Client().get(link).status_code == 404
    assert "provider connected" in actions(campaign)
    go(provider, again := Client(), "s-1")
    assert name_in(again) == "newcomer"


def test_the_secret_of_an_invitation_is_not_kept_in_the_session(provider, campaign, client):
    link = invitation(campaign)
    go(provider, client, "s-1", link)

    assert link.split("/")[-2] not in str(dict(client.session))


def test_an_invitation_withdrawn_on_the_way_makes_no_account(provider, campaign, client):
    asked = go(provider, client, "s-1", invitation(campaign))
    AccessLink.objects.all().delete()

    assert choose(client, asked, "late").status_code == 404
    uninvited = client.post("/sign-in/new-account/", {"username": "late"})
    assert "No account here" in uninvited.text
    assert not User.objects.filter(username="late").exists()


def test_a_reset_link_is_no_invitation(provider, client):
    holder = with_password("holder")
    link = links.reset_link(holder.user, by=None)

    assert "not an invitation" in choose(client, go(provider, client, "s-1", link), "other").text
    assert (name_in(client), Identity.objects.count()) == (None, 0)


@pytest.mark.parametrize("admits_anyone", [False, True])
def test_a_name_or_an_address_opens_no_account(provider, settings, client, admits_anyone):
    settings.PROVIDER = replace(settings.PROVIDER, admits_anyone=admits_anyone)
    with_password("chief", email="chief@example.org", is_superuser=True)
    claims = {"preferred_username": "chief", "email": "chief@example.org", "email_verified": True}
    provider.know("chief", **claims)

    page = go(provider, client, "chief")

    assert name_in(client) is None
    assert ("No account here" in page.text) != admits_anyone
    client.post("/sign-in/new-account/", {"username": "stranger"})
    assert name_in(client) == ("stranger" if admits_anyone else None)
    assert User.objects.filter(is_superuser=True).count() == 1


def test_a_subject_counts_only_letter_for_letter_and_at_its_issuer(provider, client):
    Person("elsewhere").user.identities.create(issuer="https://other.example", subject="abc")
    Person("capitals").user.identities.create(issuer=provider.issuer, subject="ABC")

    assert "No account here" in go(provider, client, "abc").text


def test_an_account_is_connected_and_disconnected_with_its_password(provider, client):
    browser = with_password("holder").browser()
    for action, connected in [("connect", 0), ("disconnect", 1)]:
        refused = browser.post("/account/", {"action": action, "current_password": "a guess"})
        assert "not your current password" in refused.text
        assert Identity.objects.count() == connected
        if not connected:
            assert "sign in with Staff &lt;ID&gt;." in connect(provider, browser, "s-1").text
    go(provider, client, "s-1")
    assert name_in(client) == "holder"

    browser.post("/account/", {"action": "disconnect", "current_password": PASSWORD})

    assert "No account here" in go(provider, Client(), "s-1").text


def test_a_plain_sign_in_connects_nothing_to_whoever_is_signed_in(provider):
    go(provider, with_password("holder").browser(), "s-1")

    assert not Identity.objects.exists()


def test_an_identity_has_one_account(provider):
    connect(provider, with_password("first").browser(), "s-1")
    second = with_password("second").browser()

    assert "connected to another account" in connect(provider, second, "s-1").text
    assert (name_in(second), Identity.objects.get().user.username) == ("second", "first")


def test_a_reset_disconnects_what_a_leaked_password_may_have_connected(provider):
    holder = with_password("holder")
    connect(provider, holder.browser(), "thief")

    links.redeem(links.reset_link(holder.user, by=None).split("/")[-2], password="another long one")

    assert "No account here" in go(provider, Client(), "thief").text


def test_only_an_administrator_gives_a_password_to_one_who_relies_on_the_provider(
    provider, campaign
):
    browser = joined(provider, campaign, "s-1", "newcomer")

    browser.post("/account/", {"action": "password", "password": "one of my own"})
    browser.post("/account/", {"action": "disconnect"})

    assert User.objects.get(username="newcomer").relies_on_provider
    assert campaign.owner.post(f"{campaign.path}members/newcomer/reset-link/").status_code == 403
    assert Person("chief", admin=True).post("users/newcomer/reset-link/").status_code == 201


def test_a_deactivated_person_stays_out_even_with_an_invitation(provider, campaign, client):
    joined(provider, campaign, "s-1", "newcomer")
    User.objects.filter(username="newcomer").update(is_active=False)

    assert "deactivated" in go(provider, client, "s-1", invitation(campaign)).text
    assert "_auth_user_id" not in client.session


def test_an_identity_is_exported_and_erased_without_a_password(provider, campaign):
    browser = joined(provider, campaign, "zq-subject", "newcomer")
    (held,) = exported(Person("chief", admin=True), "users/newcomer/")["account"]["identities"]
    assert (held["issuer"], held["subject"]) == (provider.issuer, "zq-subject")

    browser.post("/account/erase/", {"name": "newcomer"})

    assert places_of("zq-subject", "newcomer") == set()
    assert "No account here" in go(provider, Client(), "zq-subject").text


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/account/?a=%C3%A9&b=1;2", "/account/?a=%C3%A9&b=1;2"),
        ("https://elsewhere.example/", "/"),
        ("//elsewhere.example/", "/"),
        ("/\\elsewhere.example/", "/"),
    ],
)
def test_next_stays_on_the_site(provider, client, wanted, reached):
    Person("holder").user.identities.create(issuer=provider.issuer, subject="s-1")
    assert go(provider, client, "s-1", next=wanted).redirect_chain == [(reached, 302)]

    back = provider.answer(client.post("/sign-in/", {"action": "provider"}), sub="s-1")
    client.cookies["qrelsmith-next"] = "//elsewhere.example/"
    assert client.get(back).url == "/"
