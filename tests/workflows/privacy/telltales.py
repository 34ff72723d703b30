"""A person whose every word can be told from anyone else's, and a search for such words."""

import json
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.test import Client, override_settings

from monitoring.alerts.patterns import Pattern, Severity
from monitoring.alerts.raising import Finding, report
from projects.models import User
from tests.campaign import body_of, run_jobs, run_text, upload
from tests.evaluation.deciding import decided, record
from tests.evaluation.sampling import project_of
from tests.judging import steps

SAID = ("zq-comment", "zq-note", "zq-question", "zq-reason", "zq-correction", "zq-token", "zq-term")
SAID += ("zq-on-call", "zq-inbox@example.org")
SECONDS = 4321.5


def places_of(*words):
    """Each column, and each stored file, that holds one of the words."""
    found = set()

    def look(place, text):
        found.update((place, word) for word in words if word in text.lower())

    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            columns = [each[0] for each in cursor.description]
            for row in cursor.fetchall():
                for column, value in zip(columns, row, strict=True):
                    look(f"{table}.{column}", str(value))
    for path in Path(settings.MEDIA_ROOT).rglob("*"):
        if path.is_file():
            look(str(path), f"{path.name} {path.read_bytes().decode('latin-1')}")
    return found


def ok(response):
    assert response.status_code < 300, response.content
    return response


def exported(person, path="me/"):
    return json.loads(body_of(ok(person.get(f"{path}export/"))))


def busy_person(campaign):
    """`zq-name`, once `zq-former`, has been through every role. Release v1 holds their grades."""
    path, owner = campaign.path, campaign.owner
    (colleague,) = steps.pooled(campaign, {"t": ["a", "b", "c"]}, votes=2, people=["colleague"])
    steps.change(campaign, consent_terms="Be careful.", teams_see_each_other=False)
    ok(owner.post(f"{path}invitations/", roles=["assessor"], note="For ZQ-Former, from sales"))
    person = campaign.add("zq-former", "assessor", "adjudicator", "researcher")
    ok(owner.send("PUT", f"{path}allocations/zq-former/", topics=[], only_own=True))
    ok(owner.send("PUT", f"{path}allocations/zq-former/", topics=[], only_own=False))
    ok(person.send("PATCH", "me/", username="zq-name"))
    Client().post("/sign-in/", {"username": "ZQ-name", "password": "mistyped"})
    ok(person.post("me/tokens/", name="zq-token"))
    for each in (person, colleague):
        ok(each.post(f"{path}my-consent/", terms="Be careful."))
    ok(person.send("PUT", f"{path}my-highlight-terms/", terms=["zq-term"]))
    first = steps.vote(
        campaign, person, 3, comment="zq-comment", seconds=SECONDS, submission_key="zq-key"
    )
    ok(person.post(f"assignments/{first}/question/", text="zq-question"))
    steps.vote(campaign, person, 0)
    steps.decline(campaign, person, "cannot-judge", comment="zq-note")
    for _ in range(3):
        steps.vote(campaign, colleague, 0, comment="the colleague's remark")
    campaign.counts()
    ok(steps.rule(person, campaign.next_dispute(person)["id"], 2, reason="zq-reason"))
    campaign.do("releases/", name="v1", provisional=True)
    campaign.do("quality/known-answers/take/", use="training", count=2)
    _submit_runs(campaign, person)
    ok(owner.post(f"{path}members/", username="zq-name", role="owner"))
    ok(person.post(f"{path}corrections/", topic="t", doc="c", grade=1, reason="zq-correction"))
    ok(person.post(f"{path}invitations/", roles=["assessor"]))
    ok(person.get(f"{path}releases/v1/qrels/"))
    _answer_an_alert(campaign, person)
    theirs = next(
        each["id"]
        for each in campaign.get("quality/assessors/")["results"]
        if each["name"] == "zq-name"
    )
    campaign.do(f"quality/assessors/{theirs}/aside/")
    assert campaign.job(f"quality/assessors/{theirs}/aside/", "DELETE")["state"] == "done"
    return person


@override_settings(SENDS_MAIL=True)
def _answer_an_alert(campaign, person):
    path = f"{campaign.path}monitoring/"
    User.objects.filter(pk=person.user.pk).update(email="zq-inbox@example.org")
    ok(campaign.owner.post(f"{path}channels/", kind="mail", name="To ZQ-name", recipient="zq-name"))
    finding = Finding(Severity.WARNING, Pattern.OUTAGE, "It is down", "Nothing answers.")
    alert = report(project_of(campaign), "outage", finding)
    run_jobs()
    ok(person.post(f"{path}alerts/{alert.public_id}/acknowledge/", note="zq-on-call"))


def _submit_runs(campaign, person):
    good = upload(run_text("mine", {"t": ["c", "a"]}), "zq-name_best.txt")
    ok(person.post(f"{campaign.path}runs/", file=good))
    ok(person.post(f"{campaign.path}runs/", file=upload("no run\n", "zq-former.txt")))
    campaign.counts()
    decided(campaign, record(campaign), "system", "@zq-name: mine")
    campaign.do("pools/", depth=1, runs=["@zq-name: mine"])
