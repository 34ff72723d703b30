import csv
import re
from datetime import timedelta
from pathlib import Path

from django.db.models import F

from projects import audit
from projects.models import AuditEvent
from tests.campaign import body_of
from tests.judging import steps


def entries(campaign, **asked):
    found = campaign.get("audit/", **asked)["results"]
    return [(each["actor"], each["action"], each["detail"]) for each in reversed(found)]


def test_a_change_of_policy_is_on_the_trail_with_what_it_was_and_became(campaign):
    campaign.change(on_tie="lower", strict=False)
    campaign.change("quality/", pass_mark=0.9)
    campaign.change("submission-rules/", run_limit=3)
    campaign.change("submission-rules/", run_limit=None)

    told = entries(campaign, kind="policy")

    assert {actor for actor, _, _ in told} == {"trial-owner"}
    assert told[1][2]["pass_mark"]["to"] == 0.9 != told[1][2]["pass_mark"]["from"]
    assert [told[n][2] for n in (0, 2, 3)] == [
        {"on_tie": {"from": "adjudicate", "to": "lower"}},
        {"run_limit": {"from": None, "to": 3}},
        {"run_limit": {"from": 3, "to": None}},
    ]
    page = campaign.owner.browser().get(steps.page(campaign, "activity/?kind=policy")).text
    assert "on tie: from adjudicate to lower" in page
    assert "Project created" not in page


def test_each_change_of_a_ruling_names_its_actor_and_no_grade(campaign):
    steps.import_votes(campaign, a=[0, 3])
    judge = campaign.add("judge", "adjudicator")
    campaign.counts()
    dispute = campaign.next_dispute(judge)["id"]
    steps.rule(judge, dispute, 1)
    steps.rule(judge, dispute, 2)
    campaign.owner.post(f"disputes/{dispute}/ruling/undo/")
    steps.rule(judge, dispute, 3)
    campaign.owner.post(f"{campaign.path}corrections/", topic="t", doc="a", grade=0, reason="Why")

    assert entries(campaign, kind="ruling") == [
        ("judge", "ruling changed", {"topic": "t", "dispute": dispute}),
        ("trial-owner", "ruling undone", {"topic": "t"}),
        ("judge", "ruling changed", {"topic": "t", "dispute": dispute}),
        ("trial-owner", "grade corrected", {"topic": "t"}),
    ]


def test_each_way_of_taking_a_release_is_on_the_trail_once_a_day(campaign):
    steps.upload_qrels(campaign, "v1", "t 0 a 1\n")
    reader, release = campaign.add("reader", "researcher"), f"{campaign.path}releases/v1/"
    for _ in range(2):
        body_of(reader.get(f"{release}qrels/"))
        body_of(reader.browser().get(f"/{release}bundle/"))
        reader.get(f"{campaign.path}search/csv/", kind="grades")
    assert reader.get(f"{release}chunks/").status_code == 404
    AuditEvent.objects.update(created=F("created") - timedelta(days=1))
    body_of(reader.get(f"{release}qrels/"))

    assert entries(campaign, kind="download") == [
        ("reader", "release taken", {"release": "v1", "part": part})
        for part in ("qrels", "bundle", "search", "qrels")
    ]


def test_the_trail_of_one_person_downloads_as_text_that_no_spreadsheet_runs(campaign):
    campaign.add("bystander", "assessor")
    campaign.add("@ann", "owner").send("PATCH", campaign.path, strict=True)

    by_api = campaign.owner.get(f"{campaign.path}audit/csv/", person="@ann").text
    by_page = campaign.owner.browser().get(steps.page(campaign, "activity/?csv&person=@ann")).text

    assert by_api == by_page
    assert [row[1:4] for row in csv.reader(by_api.splitlines())] == [
        ["actor", "kind", "action"],
        ["'@ann", "policy", "settings changed"],
        ["trial-owner", "role", "roles changed"],
    ]
    assert campaign.owner.get(f"{campaign.path}audit/", kind="nonsense").status_code == 400


def test_every_action_that_a_kind_lists_is_one_that_the_product_records():
    root = Path(audit.__file__).parents[1]
    apps = "projects pooling judging evaluation monitoring workflows"
    files = (path for app in apps.split() for path in (root / app).rglob("*.py"))
    source = "".join(path.read_text() for path in files if path.name != "audit.py")
    spelt = {
        *re.findall(r'"([a-z ]+)"', source),
        audit.TAKEN,
        audit.EXPORTED,
        "reopening taken back",
    }

    assert {action for each in audit._ACTIONS.values() for action in each} <= spelt
