"""Model labels fill a release's holes only on request, and never pass for people's grades."""

import hashlib
import io
import json
from math import log2

import polars as pl
import pytest

from judging.models.assistant import Labeller
from projects.models import Project
from projects.rubrics import current_rubric
from tests.campaign import run_text, upload
from tests.evaluation.deciding import record
from tests.judging import steps
from tests.remembering import remembered
from tests.workflows.exports.conftest import bundle_of, fetch

RANKED = {"t": "abcde", "u": "abcde", "unjudged": "a"}
PEOPLE = {("t", "a"): 0, ("u", "a"): 2}
# `t c` is excluded, `u c` and `u d` have no label, and `e` is below the depth.
FILLED = {("t", "b"): 3, ("t", "d"): 3, ("u", "b"): 3}
NAME, PROMPT = "*judge* <b>", "f" * 64


def label(pairs, grade=3):
    project = Project.objects.get()
    labeller = Labeller.objects.create(project=project, name=NAME, kind="chat", model="small")
    prompt = labeller.prompts.create(sha256=PROMPT, text="Grade it.")
    for topic, doc in pairs:
        labeller.labels.create(
            topic=project.topics.get(key=topic),
            doc=doc,
            unit=project.units.get(doc=doc),
            grade=grade,
            model="small-0613",
            prompt=prompt,
            rubric_version=current_rubric(project),
        )


@pytest.fixture
@remembered
def filled(campaign):
    """The release `plain`, and after it `filled`."""
    campaign.stock(RANKED)
    campaign.do("labels/", file=steps.labels_file([(*p, "ann", g) for p, g in PEOPLE.items()]))
    campaign.owner.post(f"{campaign.path}exclusions/", topic="t", doc="c", reason="Broken")
    label([*PEOPLE, *FILLED, ("t", "c"), ("t", "e"), ("unjudged", "a")])
    steps.released(campaign, "plain")
    steps.released(campaign, "filled", fill_with=NAME, fill_depth=4)
    return campaign


def test_only_holes_within_the_depth_are_filled_and_only_on_request(filled):
    steps.released(filled, "later")

    assert filled.qrels("filled") == PEOPLE | FILLED
    assert steps.file_of(filled, "filled", "model-qrels") == b"t 0 b 3\nt 0 d 3\nu 0 b 3\n"
    for part in ("qrels", "provenance"):
        assert steps.file_of(filled, "later", part) == steps.file_of(filled, "plain", part)
    assert filled.qrels("plain") == PEOPLE
    assert not any("source" in line for line in steps.provenance_of(filled, "plain"))


def test_every_line_names_its_source_and_the_manifest_the_model(filled):
    lines, manifest = steps.provenance_of(filled, "filled"), steps.manifest_of(filled, "filled")

    sources = dict.fromkeys(PEOPLE, "people") | dict.fromkeys(FILLED, "model")
    assert {(line["topic"], line["doc"]): line["source"] for line in lines} == sources
    assert lines[1] == {
        **{"topic": "t", "doc": "b", "grade": 3, "basis": "model", "source": "model"},
        **{"labeller": NAME, "model": "small-0613", "prompt_sha256": PROMPT, "rubric_version": 1},
        "content_sha256": hashlib.sha256(b"\0text of b").hexdigest(),
        "text_was_cut": False,
    }
    assert (manifest["sources"], manifest["counts"]["basis"]["model"]) == (["model", "people"], 3)
    assert (manifest["model_labels"]["depth"], manifest["model_labels"]["holes_left"]) == (4, 2)
    assert "gave 3 of the 5 grades" in manifest["note"]


def test_a_release_without_these_options_has_no_trace_of_them(campaign):
    steps.pooled(campaign, people=())
    steps.vote(campaign, campaign.owner, 1)
    steps.released(campaign)

    manifest = steps.manifest_of(campaign, "v1")

    assert " ".join(list(manifest)[:11]) == (
        "format project name created provisional note sources sha256 provenance_sha256 counts "
        "purpose"
    )
    assert " ".join(manifest["counts"]) == (
        "lines topics grades basis open_by_lower_median unjudged_left_out not_blind "
        "excluded_topics excluded_documents unfinished_topics"
    )
    assert " ".join(sorted(manifest["pools"][0])) == (
        "chunk_size chunks depth id judgments_per_item max_runs_per_team overlap_judgments "
        "overlap_of overlap_share rejudge releases roll_up runs seed state teams topics"
    )


def test_a_label_for_a_text_that_has_changed_fills_nothing(filled):
    filled.do("documents/", file=upload("b\tanother text\n"))

    notes = filled.do("releases/", name="v2", fill_with=NAME, fill_depth=4)["notes"]

    assert filled.qrels("v2") == PEOPLE | {("t", "d"): 3}
    assert [note.rpartition(": ")[2] for note in notes[1:]] == ["4 holes.", "1 topic."]


def test_what_cannot_be_filled_is_refused(filled):
    def refusal(**body):
        answer = filled.owner.post(f"{filled.path}releases/", name="v2", **body)
        assert answer.status_code == 400
        return answer.text

    assert "no model named" in refusal(fill_with="other")
    assert "Choose the model" in refusal(fill_depth=5)
    assert "never filled" in refusal(fill_with=NAME, file=upload("t 0 a 1\n"))
    assert "1000" in refusal(fill_with=NAME, fill_depth=1001)
    job = filled.job("releases/", name="v2", fill_with=NAME, fill_depth=1)
    assert job["error"] == "Nothing can be filled: there is no hole in the runs' top 1."


def test_scores_use_the_labels_and_judged_shares_do_not(filled):
    measures = ["nDCG@2", "P@5", "Judged@5"]

    scores = filled.get("releases/filled/scores/", measure=measures)

    t, u = 3 / log2(3) / (3 + 3 / log2(3)), (2 + 3 / log2(3)) / (3 + 2 / log2(3))
    found = [[each[key] for key in ("value", "judged", "by_model")] for each in scores["results"]]
    expected = [[(t + u) / 2, 0.5, 0.5], [0.4, 0.2, 0.3], [0.2, 0.2, 0.3]]
    assert found == [pytest.approx(row) for row in expected]
    assert NAME in scores["release_note"]
    profile = filled.get("releases/filled/profile/", run="system")
    assert [rank["judged"] for rank in profile["by_rank"]] == [1, 0, 0, 0, 0]
    listed = filled.get("releases/filled/rankings/", run="system", topic="t")["runs"][0]["results"]
    assert [each["doc"] for each in listed if each["by_model"]] == ["b", "d"]


def test_the_pages_take_it_only_when_asked_and_then_say_what_it_is(filled):
    browser = filled.owner.browser()

    default, asked = (
        browser.get(steps.page(filled, f"scores/{query}")).text for query in ("", "?release=filled")
    )

    assert ('value="plain" selected' in default, "by the model" in default) == (True, False)
    assert "20% judged,<br>30% by the model" in asked
    assert ("*judge* &lt;b&gt;" in asked, NAME in asked) == (True, False)


def test_the_form_fills_holes_too(filled):
    browser, address = filled.owner.browser(), steps.page(filled, "releases/")
    assert 'name="fill_with"' in browser.get(address).text

    for name, model in (("v2", NAME), ("v3", "")):
        sent = {"action": "freeze", "name": name, "fill_with": model, "fill_depth": ""}
        assert browser.post(address, sent).status_code == 302
    filled.counts()

    assert filled.qrels("v2") == PEOPLE | FILLED | {("t", "e"): 3}
    assert filled.qrels("v3") == PEOPLE


def test_every_export_says_so(filled):
    formats = [each["format"] for each in filled.get("releases/filled/formats/")["results"]]
    parts = ["qrels/", "provenance/", "bundle/", "export/?format=rank-eval&index=i"]
    parts += [f"export/?format={each}" for each in formats if each != "rank-eval"]

    for part in parts:
        answer = filled.owner.client.get(f"/api/v1/{filled.path}releases/filled/{part}")
        assert answer["Qrelsmith-Model-Labels"] == "3", part
        assert "-with-model-labels" in answer["Content-Disposition"], part
    as_csv = fetch(filled.owner, "releases/filled/export/", format="csv")
    assert as_csv.splitlines()[:3] == [b"topic,doc,grade,source", b"t,a,0,people", b"t,b,3,model"]
    parquet = fetch(filled.owner, "releases/filled/export/", format="parquet")
    assert pl.read_parquet(io.BytesIO(parquet)).equals(pl.read_csv(as_csv))
    for kind in ("csv", "topics", "markdown", "latex"):
        board = fetch(filled.owner, "releases/filled/leaderboard/", export=kind)
        assert b"by model" in board or b"30\\% by the model" in board or b"30% by the" in board
    card = bundle_of(filled.owner, "filled")["data-card.md"]
    assert ("- Grades that are a model's labels: 3" in card, NAME in card) == (True, False)


def test_a_verdict_and_a_comparison_say_so(filled):
    filled.do("runs/", file=upload(run_text("other", {"t": "ba", "u": "ba"})))
    runs = {"release": "filled", "baseline": "system", "candidate": "other"}

    verdict = filled.owner.post(f"{filled.path}{record(filled)}verdicts/", **runs)

    assert "Filled with model labels" in verdict.text
    compared = filled.get("releases/filled/comparison/", baseline="system", run="other")
    assert compared["sentence"].endswith("Some of the grades are a model's labels.")


def test_a_seal_holds_for_the_models_lines(filled):
    filled.do("traits/", file=upload("topic,split\nt,test\nu,dev\n"))
    filled.change("splits/seal/", "POST")

    files = bundle_of(filled.add("reader", "researcher"), "filled")

    manifest = json.loads(files["manifest.json"])
    assert files["model-qrels.txt"] == "u 0 b 3\n"
    assert manifest["model_qrels_sha256"] == hashlib.sha256(b"u 0 b 3\n").hexdigest()
    assert "gave 1 of the 2 grades" in manifest["note"]


def test_nothing_builds_on_the_models_lines(filled):
    refused = filled.owner.send("PUT", f"{filled.path}releases/filled/base/", is_base=True)
    files = (upload(steps.file_of(filled, "filled", part)) for part in ("qrels", "model-qrels"))
    errors = [filled.job("releases/", name="v2", file=file)["error"] for file in files]
    pool = filled.do("pools/", depth=1, runs=[], releases=["filled"])
    filled.do("quality/known-answers/take/", release="filled", use="training", count=10)

    assert (refused.status_code, pool["items"]) == (409, 1)
    assert all("cannot be uploaded as people's" in error for error in errors)
    known = filled.get("quality/known-answers/")["results"]
    assert {(each["topic"], each["doc"]): each["grade"] for each in known} == PEOPLE


def test_the_finding_pages_name_the_model(filled):
    reader = filled.add("reader", "researcher")

    story = json.loads(fetch(reader, "item/", topic="t", doc="b"))
    hits = json.loads(fetch(reader, "search/", kind="grades", release="filled", topic="t"))

    assert f"no person had graded it, and the model “{NAME}” labelled it so" in story["answer"]
    assert filled.get("item/", topic="t", doc="b")["grade"] is None
    assert [hit["given_as"] for hit in hits["results"]] == ["", "model label", "model label"]


def test_an_owner_who_could_still_judge_a_pair_is_not_shown_its_label(filled):
    filled.do("pools/", depth=2, topics=["t"])

    story = filled.get("item/", topic="t", doc="b")
    hits = filled.get("search/", kind="grades", release="filled", topic="t")["results"]

    assert ("covered" in story["answer"], story["releases"]) == (True, [])
    assert "b" not in [hit["doc"] for hit in hits]


def test_a_sample_holds_no_model_label(campaign):
    campaign.stock({"t": "abcd"})
    given = "t 0 a 1 2\nt 0 b 2 1\nt 0 c 2 -1\nt 0 d 2 -1\n"
    steps.upload_qrels(campaign, "given", given)
    label([("t", "c")])

    grades = steps.released(campaign, fill_with=NAME)

    assert (grades["t", "c"], steps.file_of(campaign, "v1", "sampled-qrels")) == (3, given.encode())
    [before], [after] = (
        campaign.get(f"releases/{name}/scores/", measure="infNDCG")["results"]
        for name in ("given", "v1")
    )
    assert after == before | {"by_model": 0}
    browser = campaign.owner.browser()
    for name, first in (("given", "infNDCG@10"), ("v1", "nDCG@10")):
        board = browser.get(steps.page(campaign, f"scores/?release={name}")).text
        assert f'name="measure" value="{first}"' in board
        assert ("understate" in board) == (name == "given")


def test_a_provisional_release_counts_the_open_items_that_have_another_grade(campaign):
    campaign.stock({"t": "abc"})
    steps.upload_qrels(campaign, "given", "t 0 a 1\n")
    campaign.do("labels/", file=steps.labels_file([("t", "a", "ann", 0), ("t", "a", "bob", 3)]))
    assert steps.released(campaign, "disputed", provisional=True) == {("t", "a"): 1}
    campaign.do("pools/", depth=2)
    label([("t", "b")])

    steps.released(campaign, "filled", provisional=True, fill_with=NAME)

    disputed, filled = (campaign.get(f"releases/{n}/")["note"] for n in ("disputed", "filled"))
    assert disputed == "Provisional: it has an earlier grade for 1 open item."
    assert filled.endswith("it has an earlier grade or a model's label for 2 open items.")
