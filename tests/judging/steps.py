"""Single steps of a campaign, for tests that stop between them."""

import json
from datetime import timedelta

from django.utils import timezone

from judging.models import Assignment
from pooling.models import Item
from tests.campaign import body_of, run_jobs, run_text, upload
from tests.remembering import remembered


@remembered
def pooled(campaign, ranked=None, *, votes=1, people=("first", "second", "third"), **choice):
    """Pool one document, or `ranked`, and return new assessors."""
    ranked = ranked or {"t": ["d"]}
    docs = sorted({doc for listed in ranked.values() for doc in listed})
    files = {
        "topics/": "".join(f"{topic}\tquery {topic}\n" for topic in ranked),
        "documents/": "".join(f"{doc}\ttext of {doc}\n" for doc in docs),
        "runs/": run_text("system", ranked),
    }
    # All queued before any job runs, so that the jobs that follow them run only once.
    for path, text in files.items():
        campaign.owner.post(campaign.path + path, file=upload(text))
    assessors = [campaign.add(name, "assessor") for name in people]
    campaign.do("pools/", depth=100, judgments_per_item=votes, **choice)
    return assessors


def take(campaign, person):
    return campaign.next_assignment(person)["id"]


def hand(campaign, person):
    dealt = person.post(f"{campaign.path}assignments/hand/").json()
    return [assignment["id"] for assignment in dealt["assignments"]]


def send(person, assignment, grade, **more):
    return person.post(f"assignments/{assignment}/judgment/", grade=grade, **more)


def vote(campaign, person, grade, **more):
    """Grade the person's next item, and return the assignment's id."""
    assignment = take(campaign, person)
    sent = send(person, assignment, grade, **more)
    assert sent.status_code == 201, sent.content
    return assignment


def decline(campaign, person, how, **more):
    assignment = take(campaign, person)
    sent = person.post(f"assignments/{assignment}/{how}/", **more)
    assert sent.status_code == 204, sent.content
    return assignment


def rule(person, dispute, grade, **more):
    return person.post(f"disputes/{dispute}/ruling/", grade=grade, **more)


def let_leases_run_out():
    past = timezone.now() - timedelta(seconds=1)
    Assignment.objects.filter(expires__isnull=False).update(expires=past)


def change(campaign, **settings):
    changed = campaign.owner.send("PATCH", campaign.path, **settings)
    assert changed.status_code == 200, changed.content


def reword(campaign, name):
    levels = campaign.get("rubric/")["levels"]
    levels[0]["name"] = name
    assert campaign.owner.send("PUT", f"{campaign.path}rubric/", levels=levels).status_code == 200


def labels_file(rows):
    lines = ["topic,doc,assessor,grade", *(",".join(map(str, row)) for row in rows)]
    return upload("\n".join(lines) + "\n", "labels.csv")


def import_votes(campaign, **grades_by_doc):
    """Import votes on topic `t`. The nth grade of each document is that of `voter-n`."""
    rows = [
        ("t", doc, f"voter-{number}", grade)
        for doc, grades in grades_by_doc.items()
        for number, grade in enumerate(grades)
    ]
    return campaign.do("labels/", file=labels_file(rows))


def upload_qrels(campaign, name, text, **more):
    return campaign.do("releases/", name=name, file=upload(text, "qrels.txt"), **more)


def only_item():
    run_jobs()
    return Item.objects.get()


def file_of(campaign, name, part):
    response = campaign.owner.get(f"{campaign.path}releases/{name}/{part}/")
    assert response.status_code == 200, response.content
    return body_of(response)


def manifest_of(campaign, name):
    return json.loads(file_of(campaign, name, "manifest"))


def provenance_of(campaign, name):
    return [json.loads(line) for line in file_of(campaign, name, "provenance").splitlines()]


def released(campaign, name="v1", **more):
    campaign.do("releases/", name=name, **more)
    return campaign.qrels(name)


def page(campaign, path=""):
    return f"/projects/{campaign.slug}/{path}"
