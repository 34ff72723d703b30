"""One-time links: the first administrator, invitations and resets."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from projects import links
from projects.models import AccessLink, User
from tests.campaign import Campaign, Person

pytestmark = pytest.mark.django_db
PASSWORD = "pool depth fifty"


def secret_of(url):
    return url.split("/")[-2]


def use(url, username="newcomer", password=PASSWORD):
    body = {"username": username, "password": password}
    return Client().post(f"/api/v1/links/{secret_of(url)}/", body)


def invite(campaign, *roles, by=None):
    made = (by or campaign.owner).post(f"{campaign.path}invitations/", roles=roles or ["assessor"])
    return made.json()["url"]


def reset(campaign, username):
    return campaign.owner.post(f"{campaign.path}members/{username}/reset-link/")


def roles_in(campaign):
    return {each["username"]: each["roles"] for each in campaign.get("members/")["results"]}


def age_links(**by):
    AccessLink.objects.update(expires=F("expires") - timedelta(**by))


def test_the_first_link_creates_an_administrator_and_signs_them_in(client):
    link = links.first_administrator_link()

    client.post(link, {"action": "redeem", "username": "keeper", "password": PASSWORD})

    assert client.get("/api/v1/me/").json() == {
        "username": "keeper",
        "administrator": True,
        "suspended": False,
    }
    assert use(link).status_code == 404


def test_a_new_first_link_ends_the_one_before():
    earlier, later = links.first_administrator_link(), links.first_administrator_link()

    assert (use(earlier).status_code, use(later).status_code) == (404, 201)


def test_the_first_link_ends_once_there_is_an_administrator():
    link = links.first_administrator_link()
    Person("keeper", admin=True)

    assert use(link).status_code == 404


def test_an_invitation_makes_one_account_with_the_roles_that_it_offers(campaign):
    link = invite(campaign, "assessor", "adjudicator")

    first, second = use(link), use(link, "latecomer")

    me = Client().get("/api/v1/me/", headers={"Authorization": f"Token {first.json()['token']}"})
    assert me.json() == {"username": "newcomer", "administrator": False, "suspended": False}
    assert roles_in(campaign)["newcomer"] == ["adjudicator", "assessor"]
    assert second.status_code == 404


def test_an_invitation_made_on_the_page_leads_into_the_project(campaign, client):
    asked = {"action": "invite", "roles": ["researcher"]}
    link = campaign.owner.browser().post("/projects/trial/people/", asked).context["new_link"]

    joined = client.post(link, {"action": "redeem", "username": "newcomer", "password": PASSWORD})

    assert joined.url == "/projects/trial/"
    assert client.get("/api/v1/projects/trial/").json()["roles"] == ["researcher"]


@pytest.mark.parametrize(
    "slip", [{"username": "Trial-Owner"}, {"username": ""}, {"password": "short"}]
)
def test_a_refused_name_or_password_does_not_use_up_the_link(campaign, slip):
    link = invite(campaign)

    assert (use(link, **slip).status_code, use(link).status_code) == (400, 201)


def test_joining_with_an_account_adds_to_its_roles(campaign):
    researcher, link = campaign.add("researcher", "researcher"), invite(campaign)

    joined = researcher.post(f"links/{secret_of(link)}/join/")

    assert joined.json() == {"project": "trial"}
    assert roles_in(campaign)["researcher"] == ["researcher", "assessor"]
    assert use(link).status_code == 404


def test_an_invitation_lasts_seven_days(campaign, client):
    link = invite(campaign)

    age_links(days=6, hours=23)
    assert client.get(link).status_code == 200
    age_links(hours=1)
    assert client.get(link).status_code == 404
    assert campaign.get("invitations/")["count"] == 0


def test_a_withdrawn_invitation_does_not_work(campaign):
    link = invite(campaign)
    (listed,) = campaign.get("invitations/")["results"]

    campaign.owner.send("DELETE", f"{campaign.path}invitations/{listed['id']}/")

    assert use(link).status_code == 404


def test_an_invitation_ends_when_its_maker_is_an_owner_no_more(campaign):
    link = invite(campaign, "owner", by=campaign.add("deputy", "owner"))

    campaign.owner.send("PUT", f"{campaign.path}members/deputy/", roles=["assessor"])

    assert use(link).status_code == 404
    assert campaign.get("invitations/")["count"] == 0


def test_an_administrator_invites_someone_to_no_project(campaign):
    link = Person("keeper", admin=True).post("invitations/").json()["url"]

    assert campaign.owner.post(f"links/{secret_of(link)}/join/").status_code == 400
    assert use(link).status_code == 201
    newcomer = User.objects.get(username="newcomer")
    assert (newcomer.is_superuser, newcomer.memberships.count()) == (False, 0)


def test_a_reset_sets_the_password_once_and_revokes_the_tokens(campaign, client):
    old_token = use(invite(campaign)).json()["token"]
    link = reset(campaign, "newcomer").json()["url"]

    first, second = use(link, password="graded and blind"), use(link)

    assert (first.status_code, second.status_code) == (201, 404)
    assert User.objects.get(username="newcomer").check_password("graded and blind")
    old = client.get("/api/v1/me/", headers={"Authorization": f"Token {old_token}"})
    assert old.status_code == 401


def test_setting_a_first_password_keeps_the_token_from_the_command_line():
    person = Person("assessor")

    assert use(links.reset_link(person.user, by=None)).status_code == 201
    assert person.get("me/").status_code == 200


def test_only_the_newest_reset_link_works_and_only_for_a_day(campaign, client):
    use(invite(campaign))
    earlier, later = (reset(campaign, "newcomer").json()["url"] for _ in range(2))

    age_links(hours=23)
    assert (client.get(earlier).status_code, client.get(later).status_code) == (404, 200)
    age_links(hours=1)
    assert client.get(later).status_code == 404


def test_an_owner_cannot_reset_an_account_that_they_merely_added(campaign):
    campaign.add("assessor", "assessor")

    page = campaign.owner.browser().post("/projects/trial/people/assessor/", {"action": "reset"})

    assert reset(campaign, "assessor").status_code == page.status_code == 403


def test_an_owner_cannot_reset_an_account_once_it_is_in_someone_elses_project(campaign):
    use(invite(campaign))
    link, other = reset(campaign, "newcomer").json()["url"], Campaign("other")

    other.owner.post(f"{other.path}members/", username="newcomer", role="assessor")

    assert reset(campaign, "newcomer").status_code == 403
    assert use(link).status_code == 404


def test_an_owner_cannot_reset_an_administrator(campaign):
    use(invite(campaign))
    User.objects.filter(username="newcomer").update(is_superuser=True)

    assert reset(campaign, "newcomer").status_code == 403


def test_an_administrators_reset_link_is_on_the_audit_trail(campaign):
    made = Person("keeper", admin=True).post("users/trial-owner/reset-link/")

    latest = campaign.get("audit/")["results"][0]
    assert use(made.json()["url"]).status_code == 201
    assert (latest["actor"], latest["action"]) == ("keeper", "reset link made")
