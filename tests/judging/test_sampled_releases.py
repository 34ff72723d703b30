"""A release freezes its project's random sample, and runs are estimated from it."""

import csv
import hashlib
import io
import json

import pytest

import qrelsmith
from pooling.models import Pool
from pooling.samples import sample_of
from tests.campaign import body_of, run_text, upload
from tests.judging import steps
from tests.remembering import remembered
from tests.workflows.exports.conftest import bundle_of, fetch

RANKED = {
    topic: [f"{start}{n}" for n in range(12)] for topic, start in (("007", '"d'), ("7", "=e"))
}
# Worked through with NIST's sample_eval, for the ranking b, a, d, x, c.
FIVE_COLUMNS = "t 0 a 1 2\nt 0 b 1 0\nt 0 c 2 1\nt 0 d 2 -1\nt 0 e 2 0\nt 0 f 2 -1\n"


def grade_of(topic, doc):
    return int(doc[2:]) % 4


def draw(campaign, budget=8, **choice):
    made = campaign.do("pools/", strategy="sampled", budget=budget, depth=12, seed=1, **choice)
    return sample_of(Pool.objects.get(number=made["pool"]))


def drawn_in(frame):
    return set(frame.filter("drawn")["topic", "doc"].rows())


def five_columns(campaign, name="v1"):
    lines = map(str.split, steps.file_of(campaign, name, "sampled-qrels").decode().splitlines())
    return {(topic, doc): (int(stratum), int(grade)) for topic, _, doc, stratum, grade in lines}


def table(campaign, name="v1"):
    return list(csv.DictReader(io.StringIO(steps.file_of(campaign, name, "sample").decode())))


def frozen(frame):
    return {
        (topic, doc): (stratum, grade_of(topic, doc) if drawn else -1)
        for topic, doc, stratum, drawn in frame["topic", "doc", "stratum", "drawn"].rows()
    }


@pytest.fixture
@remembered
def stocked(campaign):
    """Not through `stock`, whose TSV could not hold these ids."""
    docs = [{"id": doc, "text": "Some text."} for listed in RANKED.values() for doc in listed]
    campaign.do("topics/", file=upload("007\tfirst\n7\tsecond\n"))
    campaign.do("documents/", file=upload("\n".join(map(json.dumps, docs)), "docs.jsonl"))
    campaign.do("runs/", file=upload(run_text("system", RANKED)))
    return campaign


@pytest.fixture
@remembered
def sampled(stocked):
    """Eight of 24 pairs are drawn and judged, and released as v1."""
    draw(stocked)
    stocked.judge_all(stocked.owner, grade_of)
    steps.released(stocked)
    return stocked


def first_draw():
    return sample_of(Pool.objects.get(number=1))


def test_the_whole_frame_is_frozen_and_the_plain_qrels_hold_only_grades(sampled):
    frame, rows = first_draw(), table(sampled)

    assert five_columns(sampled) == frozen(frame)
    assert (len(rows), len(drawn_in(frame))) == (24, 8)
    assert sampled.qrels("v1") == {pair: grade_of(*pair) for pair in drawn_in(frame)}
    assert [float(row["probability"]) for row in rows] == frame["probability"].to_list()
    assert {row["doc"][:2] for row in rows} == {'"d', "\t="}
    release = sampled.get("releases/v1/")
    assert "8 of 24 pooled pairs" in release["note"]
    assert [sum(s[name] for s in release["strata"]) for name in ("pairs", "judged")] == [24, 8]


def test_a_grade_given_for_another_reason_stays_out_of_the_sample(sampled):
    before = five_columns(sampled)
    sampled.do("pools/", depth=6)
    sampled.judge_all(sampled.owner, grade_of)

    assert 12 <= len(steps.released(sampled, "v2")) <= 20
    assert five_columns(sampled, "v2") == before


def test_what_has_been_judged_in_full_since_is_no_longer_estimated(sampled):
    for topic in RANKED:
        sampled.do("pools/", depth=12, topics=[topic])
        sampled.judge_all(sampled.owner, grade_of)
        steps.released(sampled, f"with-{topic}")

    whole = [row for row in table(sampled, "with-007") if row["topic"] == "007"]
    assert {(row["probability"], row["grade"] == "-1") for row in whole} == {("1.0", False)}
    assert "16 of 24 pooled pairs" in sampled.get("releases/with-007/")["note"]
    assert sampled.get("releases/with-7/")["note"] is None


def test_an_excluded_pair_leaves_the_frame_whether_or_not_it_was_drawn(sampled):
    frame = first_draw()
    gone = [min(drawn_in(frame)), frame.filter(drawn=False)["topic", "doc"].row(0)]
    for topic, doc in gone:
        answer = sampled.owner.post(f"{sampled.path}exclusions/", topic=topic, doc=doc, reason="x")
        assert answer.status_code < 300
    steps.released(sampled, "v2")

    assert five_columns(sampled, "v2") == {p: v for p, v in frozen(frame).items() if p not in gone}


def test_a_drawn_pair_without_a_grade_is_not_judged_and_the_release_says_so(stocked):
    frame = draw(stocked)
    for _ in range(7):
        steps.vote(stocked, stocked.owner, 1)

    graded = steps.released(stocked, provisional=True)

    [lacking] = drawn_in(frame) - graded.keys()
    assert five_columns(stocked)[lacking][1] == -1
    assert sum(row["drawn"] == "true" for row in table(stocked)) == 8
    assert "1 drawn pair without a grade" in stocked.get("releases/v1/")["note"]


def test_each_topic_takes_its_newest_finished_draw(sampled):
    second = draw(sampled, budget=3, topics=["7"])
    steps.released(sampled, "begun", provisional=True)
    sampled.judge_all(sampled.owner, grade_of)
    steps.released(sampled, "finished")

    assert five_columns(sampled, "begun") == frozen(first_draw())
    assert five_columns(sampled, "finished") == frozen(first_draw()) | frozen(second)
    drawn_by = {(row["topic"], row["drawn_by"]) for row in table(sampled, "finished")}
    assert drawn_by == {("007", "pool 1"), ("7", "pool 2")}


def test_a_topic_without_a_sample_is_one_stratum_so_that_both_files_have_the_same_topics(stocked):
    frame = draw(stocked, budget=4, topics=["7"])
    stocked.do("pools/", depth=2, topics=["007"])
    stocked.judge_all(stocked.owner, grade_of)
    steps.released(stocked)

    assert five_columns(stocked) == frozen(frame) | {("007", '"d0'): (1, 0), ("007", '"d1'): (1, 1)}
    assert "No sample covers 1 topic" in stocked.get("releases/v1/")["note"]


@pytest.mark.parametrize("way", ["judged in full", "cancelled"])
def test_there_is_no_sample_where_nothing_can_be_estimated(stocked, way):
    draw(stocked, budget=24 if way == "judged in full" else 20)
    if way == "cancelled":
        steps.vote(stocked, stocked.owner, 1)
        stocked.do("pools/1/cancel/")
    stocked.judge_all(stocked.owner, grade_of)

    notes = stocked.do("releases/", name="v1")["notes"]

    assert "It holds no sample" in notes[0]
    answer = stocked.owner.get(f"{stocked.path}releases/v1/sampled-qrels/")
    assert (answer.status_code, answer.json()["detail"]) == (404, "This release has no sample.")


@pytest.mark.filterwarnings("ignore:Read as sampled qrels")
def test_estimates_are_marked_and_can_be_repeated_from_the_downloads(sampled, tmp_path):
    measures, run = ["xinfAP", "infNDCG", "nDCG@10"], tmp_path / "run.txt"
    run.write_text(run_text("system", RANKED))
    expected = []
    for part, some in (("sampled-qrels", measures[:2]), ("qrels", measures[2:])):
        (tmp_path / part).write_bytes(steps.file_of(sampled, "v1", part))
        expected += qrelsmith.evaluate(tmp_path / part, run, some)["value"].to_list()

    scores = sampled.get("releases/v1/scores/", measure=measures)

    assert [each["value"] for each in scores["results"]] == pytest.approx(expected)
    assert [each.get("estimate") for each in scores["results"]] == [True, True, None]
    assert "understate" in scores["release_note"]
    table = fetch(sampled.owner, "releases/v1/leaderboard/", export="markdown").decode()
    assert "infNDCG (estimate) | xinfAP (estimate)" in table


def test_the_pages_start_with_the_estimates_and_show_the_strata(sampled):
    browser = sampled.owner.browser()

    board, release = (browser.get(steps.page(sampled, p)).text for p in ("scores/", "releases/v1/"))

    assert 'name="measure" value="infNDCG@10"' in board
    assert ("estimate, 33% judged" in board, "understate" in board) == (True, True)
    assert ("releases/v1/sampled-qrels/" in release, "<td>pool 1</td>" in release) == (True, True)


def test_a_seal_holds_for_the_files_their_checksums_and_every_count(sampled):
    sampled.do("traits/", file=upload("topic,split\n007,test\n7,dev\n"))
    sampled.change("splits/seal/", "POST")
    reader = sampled.add("reader", "researcher")

    whole, files = bundle_of(sampled.owner), bundle_of(reader)

    manifest = json.loads(files["manifest.json"])
    for part, name in (("sampled-qrels", "sampled-qrels.txt"), ("sample", "sample.csv")):
        lines = whole[name].splitlines(keepends=True)
        assert files[name] == "".join(line for line in lines if not line.startswith("007"))
        assert files[name] == fetch(reader, f"releases/v1/{part}/").decode() != whole[name]
        checksum = hashlib.sha256(files[name].encode()).hexdigest()
        assert manifest[f"{part.replace('-', '_')}_sha256"] == checksum
    seen = json.loads(fetch(reader, "releases/v1/"))
    assert sum(each["pairs"] for each in seen["strata"]) == seen["counts"]["sample"]["pairs"] == 12
    assert "- Pairs that could be drawn: 12\n" in files["data-card.md"]
    assert "by the strategy “sampled” within depth 12, for at most 8" in files["data-card.md"]


def test_uploaded_five_column_qrels_keep_their_strata_also_when_extended(campaign):
    campaign.stock({"t": "badxc"})
    steps.upload_qrels(campaign, "given", FIVE_COLUMNS)

    scores = campaign.get("releases/given/scores/", measure=["xinfAP", "infNDCG"])["results"]
    campaign.do("labels/", file=steps.labels_file([("t", "d", "ann", 3)]))
    extended = steps.released(campaign)

    assert [each["value"] for each in scores] == pytest.approx([0.477779, 0.650147], abs=1e-6)
    assert [row["probability"] for row in table(campaign, "given")] == ["1.0"] * 2 + ["0.5"] * 4
    assert extended["t", "d"] == 3
    for name in ("given", "v1"):
        answer = campaign.owner.get(f"{campaign.path}releases/{name}/sampled-qrels/")
        assert body_of(answer).decode() == FIVE_COLUMNS


def test_the_release_of_an_adaptive_pool_warns_of_plain_measures(stocked):
    stocked.do("runs/", file=upload(run_text("other", {t: d[::-1] for t, d in RANKED.items()})))
    stocked.do("pools/", strategy="adaptive", budget=4, depth=12)
    while stocked.judge_all(stocked.owner, grade_of):
        stocked.counts()
    steps.released(stocked)

    note = stocked.get("releases/v1/leaderboard/")["release_note"]

    assert note.startswith("Pooled adaptively")
    assert steps.manifest_of(stocked, "v1")["pools"][0]["spent"] == 4
