"""Two people go from an empty installation to a leaderboard, with nothing but a browser."""

import gzip
import hashlib
import json
import re
import zipfile

import pytrec_eval
from playwright.sync_api import expect

from tests.browser.driving import files, shown_doc
from tests.browser.walking import fresh_start

STEPS = 51
TOPICS = b"""<top>
<num> Number: 007
<title> fix a flat tyre
<desc> Description: Steps for mending a puncture.
</top>
"""
TEXTS = {
    "guide": "Fixing a flat: take the tyre off, patch the tube.",
    "patch": "Patches stick best to a roughened tube.",
    "rent": "<script>alert(1)</script> A flat to rent.",
    "tools": "Levers for tyres, and a pump.",
}
TRUTH = {"guide": 3, "patch": 2, "rent": 0, "tools": 1}
RUNS = {"alpha": ["guide", "rent", "patch"], "beta": ["tools", "patch", "guide", "deep"]}
QUESTION, GUIDANCE = "Is a list of tools enough?", "Tools without steps are only related."
OF_SHARED_TASKS = re.compile(r"deadline|priorit|extension|\bdue\b", re.IGNORECASE)


def run_file(tag, docs):
    return "".join(f"007 Q0 {d} {n} {-n} {tag}\n" for n, d in enumerate(docs, 1)).encode()


def set_up(owner):
    owner.start_a_project()
    owner.fill("Project name", "Bike repair")
    owner.fill("Who are the users?", "Cyclists at the roadside.")
    owner.fill("What is their task?", "Getting home.")
    owner.fill("What does relevant mean?", "It helps with the repair.")
    owner.click("Create the project")

    owner.click("Upload topics")
    owner.choose("File", files(topics=TOPICS))
    owner.click("Upload topics")
    expect(owner.page.get_by_text("Steps for mending a puncture.")).to_be_visible()

    owner.click("Next: documents")
    lines = "".join(json.dumps({"id": doc, "text": text}) + "\n" for doc, text in TEXTS.items())
    owner.choose("File", files(documents=gzip.compress(lines.encode())))
    owner.click("Upload documents")
    expect(owner.page.get_by_text("Read 4 documents")).to_be_visible()

    owner.click("Next: runs")
    chosen = {tag: run_file(tag, docs) for tag, docs in RUNS.items()}
    owner.choose("Run files", files(**chosen, broken=run_file("broken", ["guide", "guide"])))
    owner.click("Submit runs")
    expect(owner.page.locator(".jobs .failed").first).to_contain_text("broken, line 2")
    expect(owner.page.locator("tbody tr")).to_contain_text(list(RUNS))


def make_pool(owner):
    owner.click("Plan a pool")
    preview = owner.page.locator("#preview")
    expect(preview).to_contain_text("There is no text for 1 document")
    owner.fill("Depth", "3")
    owner.fill("Judgments per item", "2")
    expect(preview.locator(".figures")).to_contain_text("4 items 8 judgments")
    expect(preview).to_contain_text("Too few people")
    owner.click("Create the pool")
    expect(owner.page.get_by_text("Pool 1 has 4 items")).to_be_visible()


def invite(owner):
    owner.click("Invite assessors")
    owner.tick("Adjudicator")
    owner.click("Make an invitation link")
    return owner.walk.arrive(owner.page.locator("#secret").input_value(), "colleague")


def judge(person, grades, places):
    page = person.page
    for done in places:
        expect(page.locator(".standing")).to_contain_text(f"{done} of 4 done")
        doc = shown_doc(page)
        expect(page.locator(".document")).to_contain_text(TEXTS[doc])
        assert not any(tag in page.content() for tag in RUNS)
        if grades[doc] != TRUTH[doc]:
            person.fill("Comment", "It says flat.")
        person.grade(grades[doc])
    expect(page.locator(".saved")).to_contain_text("Saved")


def ask(colleague):
    colleague.click("Ask a question")
    colleague.fill("Your question", QUESTION)
    colleague.click("Ask and go on")
    expect(colleague.page.locator(".saved")).to_have_text("Saved: your question.")


def answer(owner):
    owner.click("Answer 1 question")
    expect(owner.page.get_by_text(QUESTION)).to_be_visible()
    owner.fill("Guidance for everyone", GUIDANCE)
    owner.click("Publish the guidance")
    expect(owner.page.get_by_text("5 judgments came before this guidance")).to_be_visible()


def adjudicate(colleague):
    page = colleague.page
    colleague.click("Go to the overview")
    colleague.click("Adjudicate")
    assert shown_doc(page) == "rent"
    expect(page.locator(".votes .grade")).to_have_text(["0", "3"])
    expect(page.locator(".votes")).to_contain_text("It says flat.")
    expect(page.locator(".topic")).to_contain_text(GUIDANCE)
    colleague.grade(0)
    expect(page.get_by_text("No dispute waits for you")).to_be_visible()
    colleague.look()


def release(owner):
    owner.tab("Releases")
    owner.click("Release", exact=True)
    expect(owner.page.get_by_text("Released v1: 4 grades for 1 topic")).to_be_visible()
    with zipfile.ZipFile(owner.download("Download")) as bundle:
        qrels, manifest = bundle.read("qrels.txt"), json.loads(bundle.read("manifest.json"))
    assert qrels.decode() == "".join(f"007 0 {doc} {grade}\n" for doc, grade in TRUTH.items())
    assert manifest["sha256"] == hashlib.sha256(qrels).hexdigest()


def check_score(page, tag, docs):
    oracle = pytrec_eval.RelevanceEvaluator({"007": TRUTH}, {"ndcg_cut.10"})
    expected = oracle.evaluate({"007": {doc: -float(n) for n, doc in enumerate(docs)}})
    judged = sum(doc in TRUTH for doc in docs) / len(docs)
    cell = page.locator("tbody tr", has_text=tag).locator(".lead")
    expect(cell).to_have_text(f"{expected['007']['ndcg_cut_10']:.4f}{judged:.0%} judged")


def test_a_team_of_two_judges_and_rules_by_itself(visit, tmp_path):
    with fresh_start(visit, tmp_path) as owner:
        set_up(owner)
        make_pool(owner)
        colleague, their_grades = invite(owner), TRUTH | {"rent": 3}
        colleague.click("Start judging")
        judge(colleague, their_grades, [0])
        ask(colleague)
        owner.tab("Judge")
        judge(owner, TRUTH, range(4))
        answer(owner)
        judge(colleague, their_grades, [1])
        expect(colleague.page.locator("#news")).to_contain_text(QUESTION)
        expect(colleague.page.locator(".topic-guidance .new")).to_contain_text(GUIDANCE)
        judge(colleague, their_grades, [2, 3])
        adjudicate(colleague)
        release(owner)
        owner.tab("Scores")
        for tag, docs in RUNS.items():
            check_score(owner.page, tag, docs)
        owner.walk.assert_at_most(STEPS)

        tabs = owner.page.get_by_role("navigation", name="Project").get_by_role("link")
        for tab in tabs.all_inner_texts():
            owner.tab(tab)
        owner.look()
        read = owner.walk.read.items()
        assert {at: found for at, text in read if (found := OF_SHARED_TASKS.findall(text))} == {}
