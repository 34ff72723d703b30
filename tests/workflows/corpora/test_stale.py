"""Judgments whose document has changed."""

import hashlib

import pytest

from pooling.models import Item
from projects import kept_figures
from projects.models import Unit
from tests.campaign import run_jobs, upload
from tests.judging.steps import file_of, import_votes, manifest_of, provenance_of, send, take, vote
from tests.remembering import remembered
from tests.workflows.corpora.steps import ignore, lines_of, stale, submit, uploaded
from tests.workflows.undoing.steps import undo

TEA = {"text": "green tea", "price": "3"}
PARAGRAPH = "Some words. " * 20


@pytest.fixture
@remembered
def judged(campaign):
    """Topic t has a, b and c, and topic u has a. Each is graded 2."""
    uploaded(campaign, a=TEA, b=TEA, c=TEA, unpooled=TEA)
    submit(campaign, {"t": ["a", "b", "c"], "u": ["a"]})
    campaign.do("pools/", depth=10)
    campaign.judge_all(campaign.owner, lambda topic, doc: 2)
    return campaign


@pytest.fixture
@remembered
def changed(judged):
    """The text of a has changed, and the price of b."""
    black, dear = TEA | {"text": "black tea"}, TEA | {"price": "4"}
    judged.last_import = uploaded(judged, a=black, b=dear, c=TEA, unpooled=black)
    return judged


ALL = {("t", "a"): ["text"], ("t", "b"): ["price"], ("u", "a"): ["text"]}


def decide(campaign, decision, **selection):
    return campaign.do("stale/", decision=decision, **selection)


def marks_in(campaign, name, **options):
    campaign.do("releases/", name=name, **options)
    lines = provenance_of(campaign, name)
    return {(e["topic"], e["doc"]): e["changed_text"] for e in lines if "changed_text" in e}


def work_for(campaign):
    return [each["work"] for each in campaign.owner.get("me/work/").json()["results"]]


def test_the_list_says_what_changed(changed):
    assert stale(changed) == ALL
    assert list(stale(changed, topic="u")) == [("u", "a")]
    assert list(stale(changed, changed="price")) == [("t", "b")]
    [difference] = changed.get("stale/")["results"][0]["differences"]
    assert difference["edits"] == [
        {"before": "", "removed": "green ", "added": "black ", "after": "tea"}
    ]
    assert work_for(changed) == ["stale"]
    assert (
        "Some judgments are stale" in changed.owner.browser().get("/projects/trial/releases/").text
    )


def test_undoing_the_import_makes_them_fresh_and_so_does_the_old_text(changed):
    decide(changed, "keep", topic="u")

    undo(changed, changed.last_import)
    assert (stale(changed), stale(changed, kept=True), work_for(changed)) == ({}, {}, [])
    assert Unit.objects.count() == 4

    uploaded(changed, a="other")
    uploaded(changed, a=TEA)
    assert (stale(changed), marks_in(changed, "v1")) == ({}, {})


def test_many_restored_texts_do_not_hide_one_that_is_stale(campaign):
    docs = [f"d{number:02}" for number in range(30)]
    uploaded(campaign, **dict.fromkeys(docs, "old"))
    import_votes(campaign, **{doc: [1] for doc in [*docs, "later"]})
    uploaded(campaign, **dict.fromkeys(docs, "new"))

    uploaded(campaign, **dict.fromkeys(docs[:-1], "old"))

    assert (list(stale(campaign)), work_for(campaign)) == ([("t", "d29")], ["stale"])


def test_a_value_that_reads_the_same_is_no_change_and_a_title_is_one(judged):
    uploaded(judged, a=TEA | {"price": 3, "note": ""}, b=TEA | {"title": "Tea"})
    uploaded(judged, c={"title": "Tea", "text": "other"})

    assert stale(judged) == {("t", "b"): ["title"], ("t", "c"): ["title", "text", "price"]}


def test_what_was_judged_on_an_undone_text_is_stale(campaign):
    wrong = uploaded(campaign, a="wrong")
    submit(campaign, {"t": ["a"]})
    campaign.do("pools/", depth=10)
    vote(campaign, campaign.owner, 1)
    undo(campaign, wrong)

    uploaded(campaign, a="right")

    assert stale(campaign) == {("t", "a"): ["text"]}


def test_an_answer_that_comes_after_the_change_is_stale_too(campaign):
    campaign.stock({"t": ["a"]})
    campaign.do("pools/", depth=10)
    in_hand = take(campaign, campaign.owner)
    uploaded(campaign, a="new")
    assert stale(campaign) == {}

    send(campaign.owner, in_hand, 1)

    assert stale(campaign) == {("t", "a"): ["text"]}


def test_the_choice_of_fields_holds_for_earlier_changes_in_both_directions(changed):
    ignore(changed, "price")
    assert ("t", "b") not in stale(changed)
    assert ("t", "b") not in marks_in(changed, "v1")
    assert manifest_of(changed, "v1")["documents"]["ignored_fields"] == ["price"]

    ignore(changed)

    assert stale(changed) == ALL
    refused = changed.owner.send("PUT", f"{changed.path}stale/fields/", ignored=["text"])
    assert refused.json()["ignored"] == ["The title and the text always count."]


def test_the_next_assessor_sees_a_new_price_that_does_not_count(campaign):
    uploaded(campaign, a=TEA)
    submit(campaign, {"t": ["a"]})
    second = campaign.add("second", "assessor")
    campaign.change("display/", extra_fields=[{"name": "price"}])
    campaign.do("pools/", depth=10, judgments_per_item=2)
    vote(campaign, campaign.owner, 1)
    ignore(campaign, "price")

    def price():
        return campaign.next_assignment(second)["document"]["extra_fields"][0]["value"]

    dearer = uploaded(campaign, a=TEA | {"price": "4"})
    assert (price(), stale(campaign), Item.objects.get().votes) == ("4", {}, 1)
    undo(campaign, dearer)
    assert (price(), Unit.objects.count()) == ("3", 1)


def test_keeping_lasts_until_the_text_changes_again(changed):
    assert "judgments of 2 documents" in changed.preview(
        "stale/", decision="keep", changed=["text"]
    )
    assert decide(changed, "keep", changed=["text"])["documents"] == 2
    assert (list(stale(changed)), len(stale(changed, kept=True))) == ([("t", "b")], 2)

    decide(changed, "unkeep", pairs=[{"topic": "u", "doc": "a"}])
    assert list(stale(changed, kept=True)) == [("t", "a")]

    ignore(changed, "price")
    uploaded(changed, a={"text": "black tea", "price": "9"})
    assert list(stale(changed, kept=True)) == [("t", "a")]
    undo(changed, changed.last_import)
    assert list(stale(changed, kept=True)) == [("t", "a")]
    uploaded(changed, a={"text": "white tea", "price": "9"})
    assert (stale(changed, kept=True), list(stale(changed))) == ({}, [("t", "a"), ("u", "a")])


def test_a_decision_does_not_cover_an_import_that_its_owner_had_not_seen(changed):
    changed.owner.post(f"{changed.path}documents/", file=upload(lines_of({"c": "unseen"})))

    job = changed.job("stale/", decision="keep")

    assert "Documents have changed since you asked" in job["error"]
    assert len(stale(changed)) == 4


def test_judging_again_shows_the_new_text_and_replaces_the_grade(changed):
    assert decide(changed, "judge_again", changed=["text"])["documents"] == 2
    assert list(stale(changed)) == [("t", "b")]
    assert changed.owner.post(f"{changed.path}releases/", name="early").status_code == 409
    assert marks_in(changed, "meanwhile", provisional=True) == dict.fromkeys(ALL, "stale")

    assert changed.next_assignment(changed.owner)["document"]["text"] == "black tea"
    changed.judge_all(changed.owner, lambda topic, doc: 0)

    assert marks_in(changed, "v1") == {("t", "b"): "stale"}
    assert changed.qrels("v1") == {("t", "a"): 0, ("t", "b"): 2, ("t", "c"): 2, ("u", "a"): 0}


def test_judging_again_can_be_taken_back(changed):
    decide(changed, "judge_again", topic="t")
    [correction] = changed.get("corrections/")["results"]

    changed.do(f"corrections/{correction['id']}/take-back/")

    assert stale(changed) == ALL


def test_what_is_still_being_judged_is_not_queued_twice(campaign):
    campaign.stock({"t": ["a"]})
    campaign.do("pools/", depth=10, judgments_per_item=2)
    vote(campaign, campaign.owner, 1)
    uploaded(campaign, a="new")

    result = decide(campaign, "judge_again")

    assert (result["documents"], result["still_being_judged"], Item.objects.count()) == (0, 1, 1)


def test_chunks_go_together_and_are_cut_anew(campaign):
    uploaded(campaign, a=f"{PARAGRAPH}\n\n{PARAGRAPH}")
    submit(campaign, {"t": ["a"]})
    campaign.do("pools/", depth=10, chunks=True, chunk_size=300)
    vote(campaign, campaign.owner, 1)
    uploaded(campaign, a="\n\n".join([PARAGRAPH] * 3))
    assert decide(campaign, "keep")["documents"] == 1
    vote(campaign, campaign.owner, 1)
    assert (stale(campaign), marks_in(campaign, "v1")) == ({}, {("t", "a"): "kept"})

    decide(campaign, "judge_again", kept=True)

    assert len(campaign.judge_all(campaign.owner, lambda topic, doc: 3)) == 3
    assert (marks_in(campaign, "v2"), campaign.qrels("v2")) == ({}, {("t", "a"): 3})


def test_a_release_holds_stale_grades_and_says_so_and_earlier_ones_stay(judged):
    judged.do("releases/", name="before")
    parts = ("qrels", "provenance", "manifest")
    before = [file_of(judged, "before", part) for part in parts]
    uploaded(judged, a=TEA | {"text": "black tea"})
    decide(judged, "keep", topic="u")

    result = judged.do("releases/", name="after")

    manifest, line = manifest_of(judged, "after"), provenance_of(judged, "after")[0]
    assert (manifest["counts"]["stale"], manifest["counts"]["stale_kept"]) == (1, 1)
    assert manifest["note"].startswith("Stale: 1 grade")
    assert manifest["note"] in result["notes"]
    assert (line["doc"], line["changed_text"], line["changed_fields"]) == ("a", "stale", ["text"])
    assert line["content_sha256"] == hashlib.sha256(b"\0green tea").hexdigest()
    assert line["current_sha256"] == hashlib.sha256(b"\0black tea").hexdigest()
    assert judged.qrels("after") == judged.qrels("before")
    assert [file_of(judged, "before", part) for part in parts] == before


def test_a_release_queued_right_behind_an_import_sees_it(judged):
    judged.owner.post(f"{judged.path}documents/", file=upload(lines_of({"c": "other"})))

    assert marks_in(judged, "v1") == {("t", "c"): "stale"}


def test_a_sealed_split_is_left_out_of_the_counts(changed):
    changed.do("topics/", file=upload("id\tquery\tsplit\nt\tquery t\ttest\nu\tquery u\tdev\n"))
    assert changed.owner.post(f"{changed.path}splits/seal/").status_code == 200
    researcher = changed.add("researcher", "researcher")
    changed.do("releases/", name="v1")

    assert researcher.get(f"{changed.path}releases/v1/").json()["counts"]["stale"] == 1
    assert researcher.get(f"{changed.path}stale/").status_code == 403


def test_imported_labels_go_stale_and_excluded_documents_are_not_listed(campaign):
    uploaded(campaign, a="old", b="old")
    import_votes(campaign, a=[1], b=[1])
    uploaded(campaign, a="new", b="new")

    campaign.owner.post(f"{campaign.path}exclusions/", topic="t", doc="b", reason="Spam")

    assert list(stale(campaign)) == [("t", "a")]


def test_in_a_large_project_a_job_makes_the_list(changed, monkeypatch):
    monkeypatch.setattr(kept_figures, "LARGE", 1)
    assert changed.get("stale/")["total"] is None
    run_jobs()
    assert (stale(changed), work_for(changed)) == (ALL, ["stale"])

    decide(changed, "keep")

    assert changed.get("stale/")["total"] is None
    run_jobs()
    assert (changed.get("stale/")["total"], work_for(changed)) == (0, [])


def test_the_page_lists_keeps_and_chooses_fields(changed):
    pages, here = changed.owner.browser(), "/projects/trial/stale/"
    uploaded(changed, c=TEA | {"text": "green <b>tea"})
    shown = pages.get(here).text
    assert "<del>green </del><ins>black </ins>tea" in shown
    assert "<ins>&lt;b&gt;</ins>" in shown
    ticked = {"decision": "keep", "which": "ticked"}
    assert "Tick some documents first" in pages.post(here, ticked, follow=True).text

    assert "judgments of 1 document" in pages.post(here, ticked | {"pair": "t c"}).text
    pages.post(here, ticked | {"pair": "t c", "confirmed": "yes"})
    pages.post(f"{here}?topic=u", {"decision": "keep", "which": "all", "confirmed": "yes"})
    pages.post(here, {"action": "fields", "offered": "price"})
    run_jobs()

    assert list(stale(changed)) == [("t", "a")]
    assert changed.get("stale/fields/") == {"ignored": ["price"]}
