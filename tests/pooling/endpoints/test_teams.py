from datetime import datetime
from types import SimpleNamespace

import pytest

from projects.models import Team
from tests.campaign import run_jobs, upload
from tests.pooling.shared_task import DEADLINE, EARLY, LATE


@pytest.fixture
def lab(live):
    return live.campaign.add("lab", "researcher", team="Lab")


@pytest.fixture
def rival(live):
    return live.campaign.add("rival", "researcher", team="Rival")


def test_a_private_teams_endpoint_is_unseen_even_when_its_run_is_shown(live, lab, rival):
    live.campaign.change(teams_see_each_other=False)
    endpoint = live.add(lab)
    querying = live.query(endpoint, lab)
    assert querying["run"] == "Lab: shop"
    live.campaign.change("runs/Lab: shop/", shown_to_all=True)

    for path in (endpoint, f"queryings/{querying['id']}/"):
        assert live.call("GET", path, rival).status_code == 404
    for action in ("copy/", "try/", "query/"):
        assert live.call("POST", endpoint + action, rival).status_code == 404
    for path in ("endpoints/", "queryings/", "jobs/"):
        assert live.call("GET", path, rival).json()["count"] == 0
    page = f"/{live.campaign.path}runs/Lab: shop/"
    assert [querying["id"] in each.browser().get(page).text for each in (lab, rival)] == [
        True,
        False,
    ]


def test_another_team_can_copy_an_open_endpoint_but_not_use_its_credentials(live, lab, rival):
    endpoint = live.add(lab, api_key="the-labs-key")

    for method, action in (("PATCH", ""), ("DELETE", ""), ("POST", "query/")):
        assert live.call(method, endpoint + action, rival).status_code == 403
    for action in ("try/", "copy/"):
        assert "Enter the API key" in live.call("POST", endpoint + action, rival).text
    assert not live.engine.requests
    copy = live.call("POST", f"{endpoint}copy/", rival, api_key="their-own").json()
    assert copy["team"] == "Rival"


def test_whoever_leaves_the_team_loses_its_endpoint_and_the_querying_that_waits(live, lab):
    live.call("POST", f"{live.add(lab)}query/", lab)
    live.campaign.change("members/lab/", "PUT", roles=["researcher"], team="Rival")

    run_jobs()

    assert "can no longer query" in live.campaign.get("queryings/")["results"][0]["error"]
    assert not live.engine.requests


def test_in_a_shared_task_a_team_keeps_to_its_limit_and_writes_no_documents(live, lab):
    live.campaign.change("submission-rules/", run_limit=1)
    endpoint = live.add(lab)
    first, second = (live.call("POST", f"{endpoint}query/", lab).json() for _ in range(2))

    run_jobs()

    assert lab.get(f"jobs/{first['job']}/").json()["state"] == "done"
    assert "reached the limit of 1 run" in lab.get(f"jobs/{second['job']}/").json()["error"]
    assert live.call("POST", f"{endpoint}query/", lab).status_code == 409
    assert live.texts() == {}
    assert live.campaign.get(f"runs/{live.query(endpoint)['run']}/")["team"] == "Lab"
    assert len(live.texts()) == 4


def test_a_run_whose_last_answer_comes_after_the_deadline_is_late(live, lab, monkeypatch):
    def now():
        return datetime.fromisoformat(LATE if len(live.engine.requests) == 2 else EARLY)

    monkeypatch.setattr("pooling.submissions.timezone", SimpleNamespace(now=now))
    live.campaign.change("submission-rules/", deadline=DEADLINE)

    live.query(live.add(lab), lab)

    assert live.campaign.get("runs/shop/")["late"]


def test_under_a_seal_a_run_answers_every_topic_but_only_dev_topics_can_be_tried(live, lab):
    live.campaign.do("traits/", file=upload("topic,split\n1,test\n2,dev\n"))
    live.call("POST", "splits/seal/")
    endpoint = live.add(lab)

    assert live.call("POST", f"{endpoint}try/", lab).json()["topic"] == "2"
    assert live.call("POST", f"{endpoint}try/", lab, topic="1").status_code == 400
    assert live.ranked(live.query(endpoint, lab)["run"]).keys() == {"1", "2"}


def test_removing_a_team_hands_nobody_its_keys_and_a_leaver_nothing(live, lab, rival):
    live.campaign.change(teams_see_each_other=False)
    mate = live.campaign.add("mate", "researcher", team="Lab")
    left, kept = (live.add(each, api_key="the-labs-key") for each in (lab, mate))
    rivals = live.add(rival, api_key="the-rivals-key")
    live.engine.answer = (404, {})
    live.query(left, lab)
    own = live.query(kept, mate)
    live.campaign.change("members/lab/", "PUT", roles=["researcher"], team="Rival")
    team = f"teams/{Team.objects.get(name='Lab').pk}/"
    told = " ".join(live.call("DELETE", f"{team}?preview=true").json()["changes"])

    assert live.call("DELETE", team).status_code == 204

    assert "2 endpoints go to whoever made each" in told
    assert "credentials of 2 endpoints are erased" in told
    assert live.call("GET", left, lab).status_code == 404
    assert live.call("GET", "queryings/", lab).json()["count"] == 0
    assert [e["id"] for e in live.call("GET", "queryings/", mate).json()["results"]] == [own["id"]]
    for endpoint, by in ((left, live.owner), (kept, mate)):
        assert "Enter the API key" in live.call("POST", f"{endpoint}try/", by).text
    assert live.call("POST", f"{rivals}try/", rival).status_code == 200


def test_an_owner_in_a_team_shows_it_nothing_of_a_teamless_researchers_endpoint(live, lab):
    live.campaign.change(teams_see_each_other=False)
    solo = live.campaign.add("solo", "researcher")
    endpoint = live.add(solo)
    live.campaign.change("members/trial-owner/", "PUT", roles=["owner"], team="Lab")
    copy = f"endpoints/{live.call('POST', f'{endpoint}copy/').json()['id']}/"

    querying = live.query(endpoint)
    live.query(copy)

    assert querying["run"] == "shop"
    for path in ("endpoints/", "queryings/", "runs/", "receipts/", "jobs/"):
        assert "shop" not in live.call("GET", path, lab).text
    seen = live.call("GET", "queryings/", solo).json()["results"]
    assert [each["id"] for each in seen] == [querying["id"]]
