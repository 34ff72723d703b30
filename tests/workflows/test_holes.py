"""Is the new run better? The comparison's range, and the pool that judges only the holes."""

import re
from html import unescape

import pytest

from projects import kept_figures
from projects.models import Project
from tests.campaign import body_of, run_jobs, run_text, upload
from tests.judging.steps import change, labels_file, page, vote
from tests.remembering import remembered
from tests.workflows.test_scale_change import BINARY
from tests.workflows.test_setting_up import levels

TOPICS = [f"t{number:02}" for number in range(12)]
# The old run finds 2 of 4, all judged. The new one shares "both", and has three holes a topic.
OLD = {topic: ["both", "old1", "old2", "old3"] for topic in TOPICS}
NEW = {topic: ["new1", "new2", "new3", "both"] for topic in TOPICS}
GRADES = {"both": 1, "old1": 1, "old2": 0, "old3": 0}
ASKED = {"baseline": "old", "run": "new", "measure": "P@4"}
ROUTE = "releases/v1/comparison/holes/"


def stock(campaign, docs=("both", "old1", "old2", "old3", "new1", "new2", "new3", "other")):
    qrels = "".join(f"{t} 0 {doc} {grade}\n" for t in TOPICS for doc, grade in GRADES.items())
    post = campaign.owner.post
    post(f"{campaign.path}topics/", file=upload("".join(f"{t}\tquery {t}\n" for t in TOPICS)))
    post(f"{campaign.path}documents/", file=upload("".join(f"{d}\ttext of {d}\n" for d in docs)))
    third = {topic: ["other"] for topic in TOPICS}
    for tag, ranked in {"old": OLD, "new": NEW, "third": third}.items():
        post(f"{campaign.path}runs/", file=upload(run_text(tag, ranked)), team=f"team {tag}")
    campaign.do("releases/", name="v1", file=upload(qrels))
    return campaign


@pytest.fixture
@remembered
def rivals(campaign):
    return stock(campaign)


def holes_in(campaign, release="v1", by=None, **more):
    path = f"{campaign.path}releases/{release}/comparison/"
    answer = (by or campaign.owner).get(path, **ASKED | more).json()
    return answer["holes"] or answer["why_no_holes"]


def grade_batches(campaign, grade):
    """Grade the open items batch by batch, by importing votes. Return each batch's pairs."""
    items, batches = Project.objects.get().items, []
    while pairs := list(items.filter(status="open").values_list("topic__key", "doc")):
        campaign.do("labels/", file=labels_file((*pair, "voter", grade) for pair in pairs))
        batches.append(pairs)
    return batches


def stopped():
    return Project.objects.get().pools.latest("number").stopped


def text_of(response):
    return " ".join(unescape(re.sub("<[^>]+>", " ", response.text)).split())


def compare(campaign, by=None, headers=None, **more):
    browser = (by or campaign.owner).browser()
    return browser.get(page(campaign, "compare/"), ASKED | more, headers=headers)


def test_the_comparison_gives_the_range_that_the_holes_leave_open(rivals):
    found = holes_in(rivals)

    assert (found["holes"], found["of_baseline"], found["of_run"]) == (36, 0, 36)
    assert (found["difference"], found["range"]) == (-0.25, [-0.25, 0.5])
    assert (found["sign"], found["significant"]) == (None, None)
    assert "\N{MINUS SIGN}0.2500 to +0.5000" in text_of(compare(rivals))
    assert "with a cut-off of at most 100" in holes_in(rivals, measure="AP")
    assert "There is no range" in text_of(compare(rivals, measure="AP"))


def test_from_the_runs_page_to_a_new_verdict(rivals):
    browser = rivals.owner.browser()
    assert "Judge the holes" in browser.get(page(rivals, "runs/new/")).text

    shown = browser.post(
        page(rivals, "compare/holes/"), {"run": "new", "baseline": ""}, follow=True
    )
    assert "Whether new is ahead of old" in text_of(shown)
    assert "The first batch is being picked" in shown.text
    run_jobs()
    dealt, started = [], text_of(compare(rivals, measure="nDCG@10"))
    while batch := rivals.judge_all(rivals.owner, lambda topic, doc: 3):
        dealt.append([doc for _, doc in batch])
        run_jobs()

    assert "Pool 1 is at batch 1" in started
    assert sorted(dealt[0]) == ["new1"] * 12 + ["new2"] * 8
    assert {doc for batch in dealt for doc in batch} <= {"new1", "new2", "new3"}
    assert "make a release" in text_of(compare(rivals, measure="nDCG@10"))
    live = holes_in(rivals, measure="nDCG@10")
    rivals.do("releases/", name="v2")
    assert "Compare on v2" in text_of(compare(rivals, measure="nDCG@10", release="v1"))
    again = rivals.get("releases/v2/comparison/", baseline="old", run="new")
    assert again["difference"] == pytest.approx(live["difference"])
    assert (again["significant"], live["significant"], live["sign"]) == (True, True, 1)


@pytest.mark.parametrize(
    ("until", "judged", "why"),
    [("lead", 20, "cannot change which run is ahead"), ("all", 36, "Neither run has a hole left")],
)
def test_the_pool_stops_when_it_was_asked_to(rivals, until, judged, why):
    rivals.do(ROUTE, **ASKED, until=until)

    batches = grade_batches(rivals, 1)

    assert sum(map(len, batches)) == holes_in(rivals)["graded_since"] == judged
    assert why in stopped()


def test_by_default_it_goes_on_while_the_test_is_open_though_the_lead_is_settled(rivals):
    rivals.do(ROUTE, **ASKED, alpha=0.001, family="pair")

    assert sum(map(len, grade_batches(rivals, 1))) == 36


def test_it_stops_early_once_lead_and_test_are_both_settled(rivals):
    rivals.do(ROUTE, **ASKED | {"measure": "nDCG@4"})

    assert sum(map(len, grade_batches(rivals, 3))) == 20
    assert "neither which run is ahead nor the test's verdict" in stopped()
    refused = rivals.owner.post(rivals.path + ROUTE, **ASKED | {"measure": "nDCG@4"})
    assert (refused.status_code, refused.json()["detail"]) == (400, stopped())
    assert "Judge the rest all the same" in compare(rivals, measure="nDCG@4").text


def test_a_budget_counts_judgments_and_a_preview_queues_nothing(rivals):
    told = rivals.preview(ROUTE, **ASKED, budget=7, judgments_per_item=2)
    assert "at most 36 holes of old and new. Its first batch takes 6 judgments" in told
    assert rivals.counts()["items"] == 0

    assert rivals.do(ROUTE, **ASKED, budget=7, judgments_per_item=2)["items"] == 3

    vote(rivals, rivals.owner, 3)
    found = holes_in(rivals)
    assert (found["holes"], found["queued"], found["graded_since"]) == (36, 3, 0)


def test_a_second_click_starts_no_second_pool(rivals):
    jobs = [rivals.owner.post(rivals.path + ROUTE, **ASKED).json()["job"] for _ in range(2)]
    run_jobs()

    assert "Pool 1 is already picking" in rivals.owner.get(f"jobs/{jobs[1]}/").json()["error"]
    swapped = ASKED | {"baseline": "new", "run": "old"}
    assert rivals.owner.post(rivals.path + ROUTE, **swapped).status_code == 409


def test_holes_without_text_stay_in_the_range_and_excluded_ones_leave_it(campaign):
    stock(campaign, docs=["new1"])
    campaign.owner.post(f"{campaign.path}exclusions/", topic="t00", doc="new1", reason="Private")

    assert campaign.do(ROUTE, **ASKED)["items"] == 11
    grade_batches(campaign, 0)

    assert "Without a text or a query: 24 holes" in stopped()
    found = holes_in(campaign)
    assert (found["range"], found["lacking_text"]) == ([-0.25, 0.25], ["new2", "new3"])
    assert "24 holes cannot be judged" in text_of(compare(campaign))


def test_the_pool_follows_a_renamed_run_and_stops_when_one_is_removed(rivals):
    rivals.do(ROUTE, **ASKED | {"baseline": "new", "run": "old"}, until="all")
    browser, link = rivals.owner.browser(), page(rivals, "pools/1/comparison/")
    rivals.change("runs/new/", name="newer")
    assert link in browser.get(page(rivals, "pools/")).text
    assert "Whether old is ahead of newer" in text_of(browser.get(link, follow=True))

    rivals.owner.send("DELETE", f"{rivals.path}runs/old/")

    assert len(grade_batches(rivals, 1)) == 1
    assert "removed or replaced" in stopped()
    assert "removed or replaced" in browser.get(link, follow=True).text


def test_a_researcher_sees_the_range_of_the_dev_split_and_cannot_spend(rivals):
    reader = rivals.add("reader", "researcher")
    splits = "".join(f"{t},{'test' if n > 2 else 'dev'}\n" for n, t in enumerate(TOPICS))
    rivals.do("traits/", file=upload(f"topic,split\n{splits}", "traits.csv"))
    rivals.change("splits/seal/", "POST")
    before = holes_in(rivals, by=reader)

    rivals.do("labels/", file=labels_file((topic, "new1", "voter", 3) for topic in TOPICS[3:]))

    assert holes_in(rivals, by=reader) == before
    assert (before["holes"], holes_in(rivals)["graded_since"]) == (9, 9)
    assert "Only an owner can" in compare(rivals, reader).text
    assert "Judge the holes" not in reader.browser().get(page(rivals, "runs/new/")).text
    assert reader.post(rivals.path + ROUTE, **ASKED).status_code == 403
    rivals.owner.browser().post(page(rivals, "compare/holes/"), ASKED)
    assert rivals.counts()["items"] == 9 + 9


def test_a_release_does_not_name_the_runs_of_private_teams(rivals):
    reader = rivals.add("reader", "researcher", team="team third")
    change(rivals, teams_see_each_other=False)
    rivals.change("runs/new/", name="secret")
    rivals.do(ROUTE, **ASKED | {"run": "secret"}, until="lead")
    grade_batches(rivals, 1)
    rivals.do("releases/", name="v2")

    manifests = [each.get(f"{rivals.path}releases/v2/manifest/") for each in (rivals.owner, reader)]

    assert [b"secret" in body_of(each) for each in manifests] == [True, False]


def test_qrels_that_are_not_extended_keep_their_own_holes(rivals):
    rivals.do("releases/", name="llm", file=upload("t00 0 both 1\n"), source="model")
    rivals.do("labels/", file=labels_file([("t00", "new1", "voter", 3)]))

    assert holes_in(rivals, "llm")["holes"] == 6
    refused = rivals.owner.post(f"{rivals.path}releases/llm/comparison/holes/", **ASKED)
    assert refused.status_code == 409


def test_the_range_is_of_the_mean_over_a_topics_wordings(rivals):
    rivals.do("wordings/", file=upload("t00\tin other words\n"))
    [wording] = {each["id"] for each in rivals.get("wordings/")["results"]} - set(TOPICS)
    rivals.do("runs/", file=upload(run_text("worded", OLD | {wording: ["both", "new1"]})))
    rivals.do("releases/", name="v2")

    found = rivals.get("releases/v2/comparison/", **ASKED | {"run": "worded"})

    # One of two lists, on one of twelve topics, has 1 or 2 relevant results in place of 2.
    assert found["holes"]["range"] == pytest.approx([-1 / 4 / 2 / 12, 0], abs=1e-9)
    assert found["holes"]["difference"] == pytest.approx(found["difference"])


@pytest.mark.parametrize(("uploaded", "size"), [("a", 300), ("abc", 0)])
def test_holes_advice_and_drift_are_all_judged_as_most_documents_were(campaign, uploaded, size):
    campaign.stock({"t": "dexabc"})
    campaign.do("runs/", file=upload(run_text("new", {"t": "x"})))
    campaign.do("releases/", name="base", file=upload("".join(f"t 0 {d} 1\n" for d in uploaded)))
    campaign.do("pools/", runs=["system"], depth=2, chunks=True, chunk_size=300)
    campaign.judge_all(campaign.owner, lambda *_: 1)
    campaign.do("releases/", name="v1")

    campaign.do(ROUTE, run="new", until="all")
    campaign.do("releases/v1/trust/pool/")
    campaign.do("label-drift/", size=1)

    choices = [campaign.get(f"pools/{number}/")["choice"] for number in (2, 3, 4)]
    assert [each["chunks"] * each["chunk_size"] for each in choices] == [size] * 3


def test_a_mistake_in_the_form_is_told_on_the_comparison(rivals):
    browser = rivals.owner.browser()

    shown = browser.post(page(rivals, "compare/holes/"), ASKED | {"budget": "0"}, follow=True)

    assert "budget: Ensure this value is greater than or equal to 1" in shown.text
    assert rivals.counts()["items"] == 0


def test_in_a_large_project_a_job_works_out_the_range(rivals, monkeypatch):
    rivals.do(ROUTE, **ASKED)
    monkeypatch.setattr(kept_figures, "LARGE", 5)
    waiting = {"HX-Request": "true", "HX-Trigger": "as-of"}

    assert "being worked out" in holes_in(rivals)
    assert compare(rivals, headers=waiting).status_code == 204
    run_jobs()

    assert holes_in(rivals)["as_of"]
    assert holes_in(rivals)["range"] == [-0.25, 0.5]
    part = compare(rivals, headers=waiting).text
    assert "Pool 1" in part
    assert "<html" not in part


@pytest.mark.parametrize("is_base", [True, False])
def test_large_uploaded_qrels_are_left_to_a_job_though_they_have_no_items(
    rivals, monkeypatch, is_base
):
    Project.objects.get().releases.update(is_base=is_base)
    monkeypatch.setattr(kept_figures, "LARGE", 4)

    assert "being worked out" in holes_in(rivals)
    run_jobs()

    assert holes_in(rivals)["range"] == [-0.25, 0.5]


def test_a_release_from_before_a_change_of_scale_keeps_its_range(campaign):
    campaign.stock({"t": "a", "u": "a"}, tag="old")
    campaign.do("pools/")
    campaign.judge_all(campaign.owner, lambda *_: 2)
    campaign.do("releases/", name="v1")
    campaign.do("runs/", file=upload(run_text("new", {"t": "b", "u": "a"})))
    campaign.do("rubric/scale/", levels=levels(0, 1), mapping=BINARY)
    campaign.do("releases/", name="v2")

    before, after = (holes_in(campaign, name, measure="nDCG@1") for name in ("v1", "v2"))

    # The hole can beat a grade of 2 on the old scale, but only equal a 1 on the new.
    assert (before["range"], before["graded_since"]) == (pytest.approx([-1 / 2, 1 / 6]), 0)
    assert after["range"] == pytest.approx([-1 / 2, 0])
    assert "The scale has changed since v1" in text_of(compare(campaign, release="v1"))
    assert "The scale has changed" not in text_of(compare(campaign, release="v2"))
