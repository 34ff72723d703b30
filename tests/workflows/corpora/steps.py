"""Corpora and changed texts, through the API."""

import json

from tests.campaign import run_jobs, run_text, upload
from tests.workflows.undoing.steps import imported


def lines_of(documents):
    """JSON Lines from {id: text} or {id: fields}."""
    return "".join(
        json.dumps({"id": doc, **(each if isinstance(each, dict) else {"text": each})}) + "\n"
        for doc, each in documents.items()
    )


def uploaded(campaign, **documents):
    return imported(campaign, "documents", lines_of(documents), "documents.jsonl")


def submit(campaign, ranked, tag="system"):
    topics = "".join(f"{topic}\tquery {topic}\n" for topic in ranked)
    campaign.owner.post(f"{campaign.path}topics/", file=upload(topics))
    return campaign.do("runs/", file=upload(run_text(tag, ranked)))


def ask_to_register(person, name="shelf", **values):
    body = {"name": name, "projects": ["trial"], **values}
    return person.client.post("/api/v1/corpora/", body, "application/json")


def register(admin, name="shelf", **values):
    made = ask_to_register(admin, name, **values)
    assert made.status_code == 201, made.content
    return made.json()


def attach(campaign, name="shelf"):
    return campaign.job("corpus/", "PUT", name=name)


def texts_in(campaign):
    run_jobs()
    return {each["id"]: each["text"] for each in campaign.get("documents/")["results"]}


def stale(campaign, **query):
    """{(topic, doc): the fields that changed}."""
    listed = campaign.get("stale/", **query)["results"]
    return {(each["topic"], each["doc"]): each["changed"] for each in listed}


def ignore(campaign, *names):
    campaign.change("stale/fields/", "PUT", ignored=names)
    run_jobs()
