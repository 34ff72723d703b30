"""Suspending an account, and choosing administrators."""

import pytest
from django.test import Client

from projects import accounts
from tests.campaign import Person


@pytest.fixture
def keeper(db):
    return Person("keeper", admin=True)


def test_nothing_of_a_suspended_account_works_until_it_is_reinstated(campaign, keeper):
    owner, browser = campaign.owner, campaign.owner.browser()
    link = owner.post(f"{campaign.path}invitations/", roles=["assessor"]).json()["url"]

    def tried():
        answers = owner.get("me/"), browser.get("/"), Client().get(link)
        return [answer.status_code for answer in answers]

    assert keeper.send("PATCH", f"users/{owner.name}/", suspended=True).json()["suspended"]
    assert tried() == [401, 302, 404]
    keeper.browser().post("/accounts/", {"action": "reinstate", "username": owner.name})
    assert tried() == [200, 200, 200]
    trail = campaign.get("audit/", kind="role")["results"][:2]
    assert [(each["actor"], each["action"]) for each in trail] == [
        ("keeper", "account reinstated"),
        ("keeper", "account suspended"),
    ]


def test_an_administrator_makes_another_who_can_then_relieve_them(keeper):
    heir = Person("heir")
    assert heir.send("PATCH", "users/heir/", administrator=True).status_code == 403

    keeper.browser().post("/accounts/", {"action": "promote", "username": "heir"})
    heir.send("PATCH", "users/keeper/", administrator=False)

    assert [each.get("users/").status_code for each in (heir, keeper)] == [200, 403]


@pytest.mark.parametrize("change", [{"administrator": False}, {"suspended": True}])
def test_nobody_shuts_themselves_out(keeper, change):
    assert keeper.send("PATCH", "users/keeper/", username="other", **change).status_code == 409
    assert accounts.find_user("keeper").is_superuser
