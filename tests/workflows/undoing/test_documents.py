"""Undoing imports of documents."""

import json

from pooling.models import Item
from projects.models import Unit
from tests.campaign import run_text, upload
from tests.judging.steps import import_votes, vote
from tests.workflows.undoing.steps import ask, imported, result_of, told, undo


def texts(campaign, name="docs.jsonl", **by_id):
    lines = "".join(json.dumps({"id": doc, "text": text}) + "\n" for doc, text in by_id.items())
    return imported(campaign, "documents", lines, name)


def listed(campaign):
    found = {each["id"]: each["text"] for each in campaign.get("documents/")["results"]}
    assert campaign.counts()["documents"] == len(found)
    return found


def pool(campaign, docs, **choice):
    campaign.owner.post(f"{campaign.path}topics/", file=upload("t\tgreen tea\n"))
    campaign.owner.post(f"{campaign.path}runs/", file=upload(run_text("system", {"t": docs})))
    campaign.do("pools/", depth=10, **choice)


def test_earlier_text_comes_back_and_the_file_is_new_again(campaign):
    texts(campaign, a="right")
    wrong = texts(campaign, a="wrong", b="wrong")
    assert "removed: 1 document. The earlier text comes back for 1 document" in told(
        campaign, wrong
    )

    undo(campaign, wrong)

    assert listed(campaign) == {"a": "right"}
    assert list(Unit.objects.values_list("text", flat=True)) == ["right"]
    assert result_of(campaign, texts(campaign, a="wrong", b="wrong")) == result_of(campaign, wrong)


def test_only_what_was_opened_keeps_the_undone_text(campaign):
    texts(campaign, a="right", b="right")
    wrong = texts(campaign, a="wrong", b="wrong")
    pool(campaign, ["a", "b"])
    vote(campaign, campaign.owner, 1)

    assert "keeps its text: 1 item" in undo(campaign, wrong)["notes"][0]
    assert dict(Item.objects.values_list("votes", "unit__text")) == {1: "wrong", 0: "right"}


def test_items_wait_for_text_again_also_if_they_have_imported_labels(campaign):
    pool(campaign, ["a", "b"])
    import_votes(campaign, b=[1])

    undo(campaign, texts(campaign, a="wrong", b="wrong"))

    assert list(Item.objects.values_list("unit", flat=True)) == [None, None]
    texts(campaign, a="right", b="right")
    assert list(Item.objects.values_list("unit__text", flat=True)) == ["right", "right"]


def test_chunks_are_cut_again_from_the_earlier_text(campaign):
    texts(campaign, a="A short text.")
    pool(campaign, ["a", "b"], chunks=True, chunk_size=100)
    chunks = Item.objects.order_by("doc", "start").values_list("doc", "start", "end", "unit")
    before, long = list(chunks), "A sentence of some length goes here.\n\n" * 9
    wrong = texts(campaign, a=long, b=long)
    assert chunks.all().count() > 4

    undo(campaign, wrong)

    assert list(chunks.all()) == before
    assert campaign.get("pools/")["results"][0]["counts"]["items"] == 2


def test_a_later_text_is_kept_and_counted(campaign):
    wrong = texts(campaign, a="wrong", b="wrong")
    right = texts(campaign, a="right", c="right")

    undo(campaign, wrong)
    assert listed(campaign) == {"a": "right", "c": "right"}
    undo(campaign, right)
    assert listed(campaign) == {}


def test_a_later_file_with_the_same_text_must_be_undone_first(campaign):
    part = texts(campaign, a="text")
    whole = texts(campaign, "whole.jsonl", a="text", b="text")

    refused = ask(campaign, part)

    assert (refused.status_code, refused.json()["undo_first"]) == (409, [whole])
    assert "whole.jsonl" in refused.json()["detail"]
    undo(campaign, whole)
    undo(campaign, part)
    assert listed(campaign) == {}
