"""Pools and waiting items take their text from a corpus."""

import json

import pytest

from pooling.models import Item
from projects.corpora import files, index
from projects.models import Unit, Upload
from tests.campaign import run_jobs, upload
from tests.judging.steps import import_votes, manifest_of
from tests.workflows.corpora.steps import (
    attach,
    lines_of,
    register,
    stale,
    submit,
    texts_in,
    uploaded,
)
from tests.workflows.undoing.steps import undo


@pytest.fixture
def readings(monkeypatch):
    """The files that are read from now on."""
    names, real = [], files.iter_documents

    def noting(source, *, name):
        names.append(name)
        return real(source, name=name)

    monkeypatch.setattr(files, "iter_documents", noting)
    return names


def preview(campaign, **choice):
    return campaign.change("pools/preview/", "POST", depth=10, **choice)


def missing_from_the_run(campaign):
    run_jobs()
    warnings = campaign.get("runs/system/")["findings"]
    return [doc for each in warnings if each["code"] == "no_text" for doc in each["examples"]]


def test_each_pool_fetches_just_what_it_needs_without_reading_the_file(attached, readings):
    submit(attached, {"t": ["a", "b", "c"]})
    assert attached.do("pools/", depth=2)["fetched"] == 2
    assert texts_in(attached) == {"a": "text of a", "b": "text of b"}

    submit(attached, {"t": ["d", "a"]}, "later")
    assert attached.do("pools/", depth=2)["fetched"] == 1

    assert list(texts_in(attached)) == ["a", "b", "d"]
    assert attached.counts()["documents"] == 3
    assert readings == []
    shown = attached.next_assignment(attached.owner)["document"]
    assert shown["text"] == f"text of {shown['id']}"


def test_checks_and_previews_miss_only_what_the_corpus_lacks(attached):
    submit(attached, {"t": ["a", "zebra", "b"]})

    assert missing_from_the_run(attached) == ["zebra"]
    told = preview(attached)
    assert (told["lacking_text"], told["documents_to_fetch"]) == (["zebra"], 2)
    result = attached.do("pools/", depth=10)
    assert result["without_text"] == 1
    assert "The corpus shelf lacks 1 document: zebra." in result["notes"]


def test_runs_are_checked_again_when_a_corpus_comes_and_goes(campaign, admin, shelf):
    submit(campaign, {"t": ["a"]})
    assert missing_from_the_run(campaign) == ["a"]
    register(admin, path=str(shelf))

    attach(campaign)
    assert missing_from_the_run(campaign) == []

    campaign.owner.send("DELETE", f"{campaign.path}corpus/")
    assert missing_from_the_run(campaign) == ["a"]


def test_a_lost_index_is_made_again_and_no_request_reads_the_file(attached, readings):
    for file in index.folder().iterdir():
        file.unlink()
    submit(attached, {"t": ["a"]})

    assert (preview(attached)["documents_without_text"], readings) == (0, [])
    assert (attached.do("pools/", depth=10)["fetched"], readings) == (1, ["shelf.jsonl"])


def test_items_that_waited_get_their_text_on_attaching(campaign, admin, shelf):
    submit(campaign, {"t": ["a", "zebra"]})
    campaign.do("pools/", depth=10)
    register(admin, path=str(shelf))

    result = attach(campaign)["result"]

    assert result["notes"] == ["The corpus shelf lacks 1 document: zebra."]
    assert dict(Item.objects.values_list("doc", "unit__text")) == {"a": "text of a", "zebra": None}


def test_added_documents_labels_and_known_answers_get_their_text(attached):
    attached.do("topics/", file=upload("t\ttea\n"))
    refused = attached.owner.post(f"{attached.path}additions/", topic="t", docs=["a", "zebra"])
    assert refused.json()["without_text"] == ["zebra"]

    assert (
        attached.owner.post(f"{attached.path}additions/", topic="t", docs=["a"]).status_code == 201
    )
    assert list(texts_in(attached)) == ["a"]
    import_votes(attached, b=[1])
    assert list(texts_in(attached)) == ["a", "b"]
    attached.do("quality/known-answers/", file=upload("t 0 c 2\n"), use="check")

    assert dict(Item.objects.values_list("doc", "unit__text")) == {
        doc: f"text of {doc}" for doc in "abc"
    }


def test_the_snippets_of_a_quepid_book_fill_only_what_the_corpus_lacks(attached):
    uploaded(attached, b="my own")
    votes = [{"rating": 1.0, "user_email": "ann@example.org"}]
    pairs = [
        {
            "query_text": "tea",
            "doc_id": doc,
            "document_fields": {"text": "bit"},
            "judgements": votes,
        }
        for doc in ("a", "b", "zebra")
    ]

    result = attached.do("labels/", file=upload(json.dumps({"query_doc_pairs": pairs}), "b.json"))

    assert texts_in(attached) == {"a": "text of a", "b": "my own", "zebra": "bit"}
    assert any("another text for 1 document (b)" in note for note in result["notes"])


def test_a_pool_by_paragraph_counts_the_chunks_of_fetched_text(campaign, admin, shelf):
    shelf.write_text(lines_of({"a": "\n\n".join(["Some words. " * 20] * 3)}))
    register(admin, path=str(shelf))
    attach(campaign)
    submit(campaign, {"t": ["a"]})

    assert campaign.do("pools/", depth=10, chunks=True, chunk_size=300)["items"] == 3


def test_an_uploaded_text_comes_first_until_it_is_undone(attached):
    mine = uploaded(attached, a="my own")
    submit(attached, {"t": ["a"]})
    attached.do("pools/", depth=10)
    attached.do("corpus/update/")
    assert texts_in(attached) == {"a": "my own"}

    undo(attached, mine)

    assert Item.objects.get().unit.text == "text of a"


def test_with_the_file_missing_a_pool_waits_and_says_why(attached, shelf):
    submit(attached, {"t": ["a"]})
    away = shelf.rename(shelf.with_suffix(".away"))
    why = "The corpus shelf cannot be read: shelf.jsonl is missing on the server."

    told, result = preview(attached), attached.do("pools/", depth=10)

    assert (told["lacking_text"], result["without_text"]) == (["a"], 1)
    assert any(why in each for each in told["warnings"])
    assert sum(why in each for each in result["notes"]) == 1
    away.rename(shelf)
    assert attach(attached)["result"]["fetched"] == 1


def test_a_broken_file_is_not_read_again_until_it_changes(campaign, admin, shelf, readings):
    sound = lines_of({str(number): "text" for number in range(3000)})
    shelf.write_text(sound + "{\n")
    register(admin, path=str(shelf))
    assert "shelf.jsonl, line 3001" in attach(campaign)["error"]
    submit(campaign, {"t": ["7"]})
    readings.clear()

    assert any("line 3001" in note for note in campaign.do("pools/", depth=10)["notes"])
    assert readings == []

    shelf.write_text(sound)
    assert attach(campaign)["result"]["fetched"] == 1


def test_a_changed_corpus_is_reported_and_replaces_nothing_until_asked(attached, admin, shelf):
    submit(attached, {"t": ["a", "b", "c"]})
    attached.do("pools/", depth=10)
    attached.judge_all(attached.owner, lambda topic, doc: 1)
    shelf.write_text(lines_of({"a": "rewritten", "b": "text of b", "f": "new"}))
    assert admin.get("corpora/shelf/").json()["condition"]["has_changed"]
    submit(attached, {"t": ["f"]}, "later")

    notes = attached.do("pools/", depth=10)["notes"]

    assert any("is not the same as when this project fetched" in note for note in notes)
    assert (texts_in(attached)["a"], texts_in(attached)["f"]) == ("text of a", "new")
    assert len(list(index.folder().iterdir())) == 1
    update = attached.job("corpus/update/")
    assert (update["result"]["changed"], update["result"]["gone"]) == (1, 1)
    assert (texts_in(attached)["a"], texts_in(attached)["c"]) == ("rewritten", "text of c")
    assert (stale(attached), attached.get("corpus/")["warning"]) == ({("t", "a"): ["text"]}, "")
    attached.do("releases/", name="v1", provisional=True)
    assert manifest_of(attached, "v1")["documents"]["corpus"] == "shelf"
    undo(attached, update["id"])
    assert (texts_in(attached)["a"], stale(attached)) == ("text of a", {})


@pytest.mark.parametrize("error", [OSError(5, "Input/output error"), RuntimeError("a fault")])
def test_a_fetch_that_fails_half_way_leaves_no_text(attached, monkeypatch, error):
    real = index.documents_among

    def failing(path, docs):
        yield next(real(path, docs))
        raise error

    submit(attached, {"t": ["a", "b"]})
    monkeypatch.setattr("projects.documents._SORTED_AT_ONCE", 1)
    monkeypatch.setattr(index, "documents_among", failing)

    job = attached.job("pools/", depth=10)

    assert not Unit.objects.exists()
    monkeypatch.undo()
    if isinstance(error, OSError):
        assert any("Input/output error" in note for note in job["result"]["notes"])
        attach(attached)
    else:
        assert attached.owner.post(f"jobs/{job['id']}/retry/").status_code == 202
    assert list(texts_in(attached)) == ["a", "b"]
    assert Upload.objects.filter(filename="corpus shelf").count() == 1
