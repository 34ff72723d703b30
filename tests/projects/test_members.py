import pytest

ALL_ROLES = ["owner", "researcher", "adjudicator", "assessor"]


def test_a_projects_creator_holds_all_four_roles(campaign):
    assert campaign.get()["roles"] == ALL_ROLES


def test_roles_add_up_and_count_once(campaign):
    person = campaign.add("colleague", "assessor", "researcher", "assessor")

    assert person.get(campaign.path).json()["roles"] == ["researcher", "assessor"]


def test_setting_roles_replaces_them_and_is_on_the_audit_trail(campaign):
    person = campaign.add("colleague", "assessor")

    campaign.owner.send("PUT", f"{campaign.path}members/colleague/", roles=["adjudicator"])

    assert person.get(campaign.path).json()["roles"] == ["adjudicator"]
    latest = campaign.get("audit/")["results"][0]
    assert latest["detail"] == {
        "username": "colleague",
        "roles": {"from": ["assessor"], "to": ["adjudicator"]},
    }


@pytest.mark.parametrize(
    ("field", "asked"),
    [
        ("username", {"username": "nobody", "role": "assessor"}),
        ("role", {"username": "trial-owner", "role": "judge"}),
    ],
)
def test_an_unknown_account_or_role_is_refused(campaign, field, asked):
    refused = campaign.owner.post(f"{campaign.path}members/", **asked)

    assert refused.status_code == 400
    assert asked[field] in refused.json()[field][0]


def test_a_removed_member_loses_the_project_and_their_judgments_stay(campaign):
    campaign.stock({"1": ["a"]})
    campaign.do("pools/", depth=1)
    assessor = campaign.add("assessor", "assessor")
    campaign.judge_all(assessor, lambda topic, doc: 1)

    campaign.owner.send("DELETE", f"{campaign.path}members/assessor/")

    assert assessor.get(campaign.path).status_code == 404
    assert campaign.counts()["judgments"] == 1


def test_the_last_owner_can_neither_leave_nor_step_down(campaign):
    path = f"{campaign.path}members/trial-owner/"

    leaving = campaign.owner.send("DELETE", path)
    stepping_down = campaign.owner.send("PUT", path, roles=["assessor"])
    page = campaign.owner.browser().post(
        "/projects/trial/people/trial-owner/", {"action": "remove"}
    )

    assert (leaving.status_code, stepping_down.status_code) == (409, 409)
    assert "A project needs an owner." in page.text
    assert campaign.get()["roles"] == ALL_ROLES


def test_an_owner_can_leave_once_there_is_another(campaign):
    browser = campaign.owner.browser()
    campaign.add("deputy", "owner")

    asked = browser.post("/projects/trial/people/trial-owner/", {"action": "remove"})
    assert "You cannot undo this yourself" in asked.text
    left = browser.post(asked.wsgi_request.path, {"action": "remove", "confirmed": "yes"})

    assert left.url == "/"
    assert browser.get("/projects/trial/").status_code == 404
