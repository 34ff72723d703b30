"""Three teams of TREC DL 2019 in a shared task where things go wrong, with nothing but a browser.

The assessors answer with NIST's grades.
"""

import gzip
import hashlib
import json
import zipfile
from datetime import UTC, datetime, timedelta
from statistics import fmean

import pytrec_eval
from playwright.sync_api import expect

from tests.browser.driving import shown_doc, wait_until_saved
from tests.browser.walking import fresh_start
from tests.shared_data import shared

STEPS = 115
TEAMS = ("ICTNET", "TREMA-UNH", "srchvrs")
FIRST_CHOICES = ("ICT-CKNRM_B", "UNH_bm25", "srchvrs_ps_run2")
LEAVERS_TOPICS, OTHER_TOPIC, DROPPED = ("19335", "47923"), "87452", "104861"
DEPTH, REASON = 2, "The query can be read in two ways."


def data(name):
    return shared(f"data/trec-dl-2019-passage/{name}")


def run_file(tag):
    return data(f"runs/{tag}.gz")


def scores_in(tag):
    with gzip.open(run_file(tag), "rt") as lines:
        return pytrec_eval.parse_run(lines)


def pool_of(tags, topics, depth):
    return {
        (topic, doc)
        for run in map(scores_in, tags)
        for topic in topics or run
        for doc in sorted(run[topic], key=lambda doc: (run[topic][doc], doc))[-depth:]
    }


def set_up(owner):
    owner.start_a_project()
    owner.fill("Project name", "Passage ranking")
    owner.fill("Who are the users?", "People who ask a search engine a question.")
    owner.fill("What is their task?", "Finding a short answer.")
    owner.fill("What does relevant mean?", "The passage answers the question.")
    owner.click("Create the project")
    owner.click("Upload topics")
    owner.choose("File", data("topics.tsv"))
    owner.click("Upload topics")
    owner.click("Next: documents")
    owner.choose("File", data("passages.jsonl.gz"))
    owner.click("Upload documents")
    expect(owner.page.get_by_text("Read 10,818 documents")).to_be_visible()


def call_for_runs(owner):
    owner.tab("Runs")
    owner.click("Set up a shared task")
    owner.fill("Last day", f"{datetime.now(UTC) + timedelta(days=7):%Y-%m-%d}")
    owner.fill("Most runs a team", "2")
    owner.click("Save the deadline and limit")
    expect(owner.page.get_by_text("Runs are due by")).to_contain_text("Anywhere on Earth")
    for team in TEAMS:
        owner.fill("Team", team)
        owner.click("Make an invitation link")
        expect(owner.page.get_by_text(f"one member of {team}")).to_be_visible()
        yield owner.walk.arrive(owner.page.locator("#secret").input_value(), team.lower())
    owner.click("Keep each team's runs private")


def submit(researcher, *tags):
    if not researcher.page.get_by_label("Run files").is_visible():
        researcher.click("Submit runs")
    researcher.choose("Run files", [run_file(tag) for tag in tags])
    researcher.click("Submit runs")
    for tag in tags:
        expect(researcher.page.get_by_text(f": {tag} from ")).to_be_visible()


def replace_the_wrong_run(researcher):
    researcher.click("TREMA-UNH: UNH_exDL_bm25", exact=True)
    researcher.click("Replace its file")
    researcher.choose("New run file", run_file("UNH_bm25"))
    researcher.click("Replace the run")
    page = researcher.page
    expect(page.get_by_role("heading", name="Receipt")).to_contain_text("accepted")
    checksum = hashlib.sha256(run_file("UNH_bm25").read_bytes()).hexdigest()
    expect(page.locator(".facts")).to_contain_text(checksum)
    expect(page.locator("tbody")).to_contain_text("passed")
    researcher.look()


def close_the_call(owner):
    """A week cannot be waited for, so the deadline is moved to the next second."""
    end = datetime.now(UTC) + timedelta(seconds=1)
    owner.fill("Last day", f"{end:%Y-%m-%d}")
    owner.fill("Last second", f"{end:%H:%M:%S}")
    owner.select("Time zone", "UTC")
    owner.click("Save the deadline and limit")
    saved, asked = owner.page.get_by_text(f"{end:%H:%M:%S}"), owner.page.locator(".consequences")
    expect(saved.or_(asked).first).to_be_visible()
    if asked.is_visible():
        owner.click("Change it")
    owner.page.wait_for_timeout(max(0, (end - datetime.now(UTC)).total_seconds() + 1) * 1000)


def pool_too_deep_and_cancel(owner):
    page, on_time = owner.page, (*FIRST_CHOICES, "ICT-BERT2")
    items = len(pool_of(on_time, None, 1000))
    owner.tab("Overview")
    owner.click("Plan a pool")
    owner.fill("Depth", "1000")
    expect(page.locator("#preview .figures")).to_contain_text(f"{items:,} items")
    expect(page.locator("#preview")).to_contain_text("Few people for the work")
    owner.click("Create the pool")
    expect(page.get_by_text(f"Pool 1 has {items:,} items")).to_be_visible()
    owner.click("Cancel the pool")
    expect(page.locator(".consequences")).to_contain_text(f"drops {items:,} unjudged items")
    owner.click("Cancel the pool")
    expect(page.get_by_text("Pool 1 is cancelled")).to_be_visible()


def pool_again(owner, topics):
    items = len(pool_of(FIRST_CHOICES, topics, DEPTH))
    owner.click("Plan a pool")
    owner.fill("Depth", str(DEPTH))
    owner.click("Contributors")
    owner.fill("At most this many runs a team", "1")
    owner.click("Topics", within=owner.page.locator("main"))
    owner.fill("Topic ids", " ".join(topics))
    expect(owner.page.locator("#preview .figures")).to_contain_text(f"{items} items")
    owner.click("Create the pool")
    expect(owner.page.get_by_text(f"Pool 2 has {items} items")).to_be_visible()


def staff(owner):
    owner.click("Invite assessors")
    people = []
    for name in ("leaver", "stayer"):
        with owner.page.expect_navigation():
            owner.click("Make an invitation link")
        people.append(owner.walk.arrive(owner.page.locator("#secret").input_value(), name))
    owner.click("Give topics to assessors")
    owner.fill("Topics, by id", " ".join(LEAVERS_TOPICS))
    owner.tick("leaver")
    owner.click("Give the topics")
    expect(owner.page.locator("tr", has_text="leaver")).to_contain_text("2 topics")
    return people


def judge(person, nist, topic_of, count):
    page, judged = person.page, []
    for _ in range(count):
        expect(page.locator(".document")).to_be_visible()
        topic, doc = topic_of[page.locator(".topic h1").inner_text()], shown_doc(page)
        assert not any(name in page.content() for name in (*TEAMS, *FIRST_CHOICES))
        person.grade(nist[topic][doc])
        expect(page.locator(".document .id", has_text=doc)).to_have_count(0)
        judged.append((topic, doc))
    wait_until_saved(page)
    return judged


def see_the_leaver_off(owner):
    owner.tab("People")
    owner.click("leaver", exact=True)
    owner.click("Remove from the project")
    owner.select("Hand their topics to", "stayer")
    expect(owner.page.locator(".consequences")).to_contain_text("stayer")
    expect(owner.page.locator(".consequences")).to_contain_text("3 judgments")
    owner.click("Remove leaver")


def drop_a_topic(owner, query):
    owner.tab("Set up")
    owner.click("Topics", exact=True)
    owner.click(query)
    owner.click("Exclude")
    owner.fill("Reason", REASON)
    owner.click("Exclude it")
    expect(owner.page.locator("tbody")).to_contain_text(REASON)


def release(owner):
    owner.tab("Releases")
    owner.click("Release", exact=True)
    expect(owner.page.get_by_text("Released v1")).to_be_visible()
    with zipfile.ZipFile(owner.download("Download")) as bundle:
        qrels = pytrec_eval.parse_qrel(bundle.read("qrels.txt").decode().splitlines())
        return qrels, json.loads(bundle.read("manifest.json"))


def check_score(page, qrels, name, tag, *, is_pooled):
    by_topic = pytrec_eval.RelevanceEvaluator(qrels, {"ndcg_cut.10"}).evaluate(scores_in(tag))
    row = page.locator("tbody tr", has=page.get_by_role("link", name=name))
    mean = fmean(each["ndcg_cut_10"] for each in by_topic.values())
    expect(row.locator(".lead")).to_contain_text(f"{mean:.4f}")
    assert ("not pooled" not in row.inner_text()) == is_pooled


def test_a_shared_task_survives_its_mistakes(visit, tmp_path):
    nist = pytrec_eval.parse_qrel(data("qrels.txt").read_text().splitlines())
    queries = dict(line.split("\t") for line in data("topics.tsv").read_text().splitlines())
    topic_of = {query.strip(): topic for topic, query in queries.items()}
    kept = pool_of(FIRST_CHOICES, (*LEAVERS_TOPICS, OTHER_TOPIC), DEPTH)

    with fresh_start(visit, tmp_path) as owner:
        set_up(owner)
        ictnet, unh, srchvrs = call_for_runs(owner)
        submit(ictnet, "ICT-BERT2", "ICT-CKNRM_B")
        ictnet.click("Move ICTNET: ICT-CKNRM_B up")
        submit(unh, "UNH_exDL_bm25")
        replace_the_wrong_run(unh)
        submit(srchvrs, "srchvrs_ps_run2")
        close_the_call(owner)
        submit(srchvrs, "srchvrs_ps_run3")
        expect(srchvrs.page.locator("tr", has_text="srchvrs_ps_run3").first).to_contain_text("late")

        pool_too_deep_and_cancel(owner)
        pool_again(owner, (*LEAVERS_TOPICS, OTHER_TOPIC, DROPPED))
        leaver, stayer = staff(owner)
        leaver.click("Start judging")
        by_leaver = judge(leaver, nist, topic_of, 3)
        see_the_leaver_off(owner)
        drop_a_topic(owner, queries[DROPPED].strip())
        stayer.click("Start judging")
        by_stayer = judge(stayer, nist, topic_of, len(kept) - 3)
        qrels, manifest = release(owner)
        owner.tab("Scores")
        srchvrs.tab("Scores")

        assert {topic for topic, _ in by_leaver} <= set(LEAVERS_TOPICS)
        assert sorted(by_leaver + by_stayer) == sorted(kept)
        released = {(topic, doc): grade for topic in qrels for doc, grade in qrels[topic].items()}
        assert released == {(topic, doc): nist[topic][doc] for topic, doc in kept}
        assert manifest["exclusions"] == [{"topic": DROPPED, "doc": None, "reason": REASON}]
        assert [pool["state"] for pool in manifest["pools"]] == ["cancelled", "open"]
        check_score(owner.page, qrels, "UNH_bm25", "UNH_bm25", is_pooled=True)
        check_score(owner.page, qrels, "ICT-BERT2", "ICT-BERT2", is_pooled=False)
        check_score(srchvrs.page, qrels, "srchvrs_ps_run3", "srchvrs_ps_run3", is_pooled=False)
        assert "ICT" not in srchvrs.page.content()
        owner.look()
        owner.walk.assert_at_most(STEPS)
