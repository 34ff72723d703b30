"""Registering corpora, and who may use them."""

import gzip
import os

from django.conf import settings

from projects.corpora import index
from projects.models import Project
from projects.models.corpora import Corpus
from qrelsmith_site.cli import main
from tests.campaign import Campaign, run_jobs
from tests.workflows.corpora.steps import (
    ask_to_register,
    attach,
    lines_of,
    register,
    submit,
    texts_in,
)


def pooled_texts(campaign, docs):
    submit(campaign, {"t": docs})
    campaign.do("pools/", depth=10)
    return texts_in(campaign)


def test_only_an_administrator_names_or_sees_a_path(attached, shelf):
    owner, pages = attached.owner, attached.owner.browser()
    shelf.unlink()

    answers = [
        ask_to_register(owner, "mine", path=str(shelf)),
        owner.get("corpora/"),
        owner.get("corpora/shelf/"),
        owner.send("PATCH", "corpora/shelf/", all_projects=True),
        owner.send("DELETE", "corpora/shelf/"),
        pages.get("/corpora/"),
        pages.post("/corpora/shelf/", {"action": "remove"}),
    ]

    assert {each.status_code for each in answers} == {403}
    told = pages.get("/projects/trial/corpus/").text
    assert "shelf.jsonl is missing on the server" in told
    assert str(shelf.parent) not in told


def test_a_corpus_that_a_project_may_not_use_looks_like_none(campaign, admin, shelf):
    register(admin, path=str(shelf))
    other = Campaign("other")

    refused, unknown = (
        other.owner.send("PUT", f"{other.path}corpus/", name=name) for name in ("shelf", "nothing")
    )

    assert other.get("corpus/")["allowed"] == []
    assert refused.status_code == 400
    assert refused.json()["detail"] == unknown.json()["detail"].replace("nothing", "shelf")
    admin.send("PATCH", "corpora/shelf/", all_projects=True)
    assert attach(other)["state"] == "done"
    assert admin.get("corpora/shelf/").json()["attached_to"] == ["other"]


def test_a_withdrawn_corpus_gives_no_more_text_even_while_it_is_missing(attached, admin, shelf):
    assert list(pooled_texts(attached, ["a"])) == ["a"]
    away = shelf.rename(shelf.with_suffix(".away"))
    assert admin.send("PATCH", "corpora/shelf/", projects=[]).status_code == 200
    away.rename(shelf)
    submit(attached, {"t": ["b"]}, "later")

    result = attached.do("pools/", depth=10)

    assert (list(texts_in(attached)), result["without_text"]) == (["a"], 1)
    assert any("has withdrawn this project's corpus" in note for note in result["notes"])
    assert attached.owner.post(f"{attached.path}corpus/update/").status_code == 409


def test_removing_a_corpus_removes_its_index_and_keeps_the_texts(attached, admin, shelf):
    pooled_texts(attached, ["a"])
    assert len(list(index.folder().iterdir())) == 1

    assert admin.send("DELETE", "corpora/shelf/").status_code == 204

    assert (list(index.folder().iterdir()), shelf.exists()) == ([], True)
    assert texts_in(attached) == {"a": "text of a"}
    assert attached.get("corpus/") == {"name": None, "warning": "", "allowed": []}


def test_a_corpus_outlives_a_deleted_project(attached, admin):
    pooled_texts(attached, ["a"])

    deleted = attached.owner.post(f"{attached.path}delete/", name="Trial")
    assert deleted.status_code < 300, deleted.content
    run_jobs()

    assert not Project.objects.exists()
    left = admin.get("corpora/shelf/").json()
    assert (left["projects"], left["attached_to"], left["condition"]["documents"]) == ([], [], 5)


def test_bad_registrations_say_what_is_wrong_and_store_nothing(campaign, admin, shelf, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "broken.jsonl").write_text('{"id": "a", "text": "x"}\n{"id": \n')
    os.mkfifo(tmp_path / "pipe")
    register(admin, "taken", path=str(shelf))
    cases = {
        "either a path or": {},
        "Give either": {"path": str(shelf), "dataset": "x"},
        "the whole path": {"path": "shelf.jsonl"},
        "nothing is missing on the server": {"path": str(tmp_path / "nothing")},
        "no files of documents": {"path": str(tmp_path / "empty")},
        "broken.jsonl, line 2": {"path": str(tmp_path / "broken.jsonl")},
        "neither a plain file nor a folder": {"path": str(tmp_path / "pipe")},
        "own data folder": {"path": str(settings.DATA_DIR)},
        "no project 'nobody'": {"path": str(shelf), "projects": ["nobody"]},
        "There is a corpus named 'taken'": {"path": str(shelf), "name": "taken"},
    }

    for cause, values in cases.items():
        assert cause in ask_to_register(admin, **values).json()["detail"]

    assert [each.name for each in Corpus.objects.all()] == ["taken"]


def test_a_folder_is_read_whole_but_for_its_notes(campaign, admin, tmp_path):
    (tmp_path / "part").mkdir()
    (tmp_path / "part" / "1.tsv.gz").write_bytes(gzip.compress(b"a\tfirst\nb\tsecond\n"))
    (tmp_path / "license-plates.jsonl").write_text(lines_of({"b": "second", "c": "third"}))
    for name in ("README.md", "LICENSE", ".DS_Store"):
        (tmp_path / name).write_text("Not documents.")
    register(admin, path=str(tmp_path))
    attach(campaign)

    assert pooled_texts(campaign, ["a", "b", "c"]) == {"a": "first", "b": "second", "c": "third"}
    assert admin.get("corpora/shelf/").json()["condition"]["documents"] == 3


def test_the_queries_in_a_beir_folder_are_not_documents(campaign, admin, tmp_path):
    (tmp_path / "corpus.jsonl").write_text('{"_id": "1", "title": "", "text": "document"}\n')
    (tmp_path / "queries.jsonl").write_text('{"_id": "2", "text": "query"}\n')
    register(admin, path=str(tmp_path))
    attach(campaign)

    assert pooled_texts(campaign, ["1", "2"]) == {"1": "document"}


def test_files_that_disagree_on_a_document_are_named(campaign, admin, tmp_path):
    (tmp_path / "old.tsv").write_text("a\tone\n")
    (tmp_path / "new.tsv").write_text("a\tanother\n")
    register(admin, path=str(tmp_path))

    assert "'a' is in new.tsv and old.tsv, and they differ" in attach(campaign)["error"]
    assert "they differ" in admin.get("corpora/shelf/").json()["condition"]["fault"]
    assert list(index.folder().iterdir()) == []


def test_hints_say_how_its_files_are_read(campaign, admin, tmp_path):
    file = tmp_path / "shop.csv"
    file.write_bytes("sku;blurb\na;thé vert\n".encode("cp1252"))
    assert "UTF-8" in ask_to_register(admin, path=str(file)).json()["detail"]

    register(admin, path=str(file), encoding="cp1252", columns={"id": "sku", "text": "blurb"})
    attach(campaign)

    assert pooled_texts(campaign, ["a"]) == {"a": "thé vert"}


def test_the_pages_register_change_and_attach(campaign, admin, shelf):
    root, owner = admin.browser(), campaign.owner.browser()
    assert "Ask an administrator" in owner.get("/projects/trial/corpus/").text
    refused = root.post("/corpora/", {"name": "shelf", "path": f"{shelf}x", "projects": "trial"})
    assert "is missing on the server" in refused.text

    root.post("/corpora/", {"name": "shelf", "path": shelf, "projects": "trial", "columns": ""})
    owner.post("/projects/trial/corpus/", {"action": "attach", "name": "shelf"})
    run_jobs()

    assert "5 documents" in root.get("/corpora/").text
    assert 'value="trial" checked' in root.get("/corpora/shelf/").text
    assert campaign.get("corpus/")["name"] == "shelf"
    root.post("/corpora/shelf/", {"path": shelf})
    assert "has withdrawn" in owner.get("/projects/trial/corpus/").text


def test_the_command_registers_and_reads_a_corpus(campaign, admin, shelf, capsys, monkeypatch):
    monkeypatch.setattr("qrelsmith_site.data_folder.open_installation", lambda folder: None)
    broken = shelf.with_name("broken.jsonl")
    broken.write_text(lines_of({str(number): "text" for number in range(3000)}) + "{\n")

    assert main(["corpus", "add", "shelf", "--path", str(shelf), "--project", "trial"]) == 0
    assert main(["corpus", "add", "broken", "--path", str(broken)]) == 2

    printed = capsys.readouterr()
    assert printed.out == "Registered shelf, with 5 documents.\n"
    assert "broken.jsonl, line 3001" in printed.err
    assert [each["name"] for each in admin.get("corpora/").json()["results"]] == ["shelf"]
    assert campaign.get("corpus/")["allowed"] == ["shelf"]
