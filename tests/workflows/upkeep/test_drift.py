"""Judging a sample again."""

import json
from datetime import UTC, datetime

import pytest

from judging.models import Judgment
from pooling.models import Pool
from projects import kept_figures
from tests.campaign import run_jobs, upload
from tests.judging import steps
from tests.remembering import remembered
from tests.workflows.exports.conftest import bundle_of
from tests.workflows.test_scale_change import levels

TOPICS = [f"t{number}" for number in range(6)]
PAIRS = {(topic, doc) for topic in TOPICS for doc in "ab"}
PAGE = "/projects/trial/label-drift/"


@pytest.fixture
@remembered
def graded(campaign):
    """Two people gave every pair a 1. Two others judge from now on."""
    campaign.stock(dict.fromkeys(TOPICS, "ab"))
    votes = [(*pair, by, 1) for pair in sorted(PAIRS) for by in ("ann", "bob")]
    campaign.do("labels/", file=steps.labels_file(votes))
    campaign.people = [campaign.add(name, "assessor") for name in ("cy", "di")]
    return campaign


def drawn(campaign, **asked):
    number = campaign.do("label-drift/", **asked)["pool"]
    entries = Pool.objects.get(number=number).entries
    return set(entries.values_list("item__topic__key", "item__doc"))


def groups_in(report):
    return {group["changed"]: group["figures"] for group in report["groups"]}


def test_a_shift_is_found_and_the_new_grades_enter_the_next_release(graded):
    told = graded.preview("label-drift/", size=50)
    assert drawn(graded, size=50) == PAIRS
    waiting = graded.get("label-drift/1/")
    assert graded.owner.post(f"{graded.path}releases/", name="early").status_code == 409
    for person in graded.people:
        graded.judge_all(person, lambda topic, doc: 3)
    graded.do("releases/", name="after")

    report = graded.get("label-drift/1/")

    assert "24 judgments on 12 pairs in 6 topics" in told
    assert "replace the old ones in later releases" in told
    assert (waiting["waiting"], waiting["verdict"]["outcome"]) == (12, "too_small")
    figures = groups_in(report)["nothing"]
    assert (report["verdict"]["outcome"], figures["shift"]["value"]) == ("drift", 2)
    assert (figures["at_once"]["gap"]["value"], figures["table"][1][3]) == (0, 12 * 4)
    assert "may be other people" in report["notes"][0]
    assert set(graded.qrels("after").values()) == {3}
    assert "The labels have drifted." in graded.owner.browser().get(f"{PAGE}1/").text


def test_a_repeat_looks_like_new_work_even_to_whoever_judged_it(campaign):
    campaign.stock({"t": "a"})
    campaign.do("pools/", depth=1)
    person = campaign.add("cy", "assessor")
    first = campaign.next_assignment(person)
    person.post(f"assignments/{first['id']}/judgment/", grade=3, comment="as I said")
    run_jobs()
    drawn(campaign, judgments_per_item=1)

    again = campaign.next_assignment(person)
    desk = person.browser().get("/projects/trial/judge/").text
    person.post(f"assignments/{again['id']}/judgment/", grade=2)

    assert again["id"] != first["id"]
    assert again | {"id": first["id"]} == first
    assert ("text of a" in desk, "as I said" in desk) == (True, False)
    figures = groups_in(campaign.get("label-drift/2/"))["nothing"]
    assert (figures["own_shift"]["value"], figures["across"]) == (-1, None)
    assert person.get(f"{campaign.path}label-drift/2/").status_code == 403


def test_the_seed_decides_the_draw_and_cancelling_keeps_the_old_grades(graded):
    draws = []
    for number, seed in enumerate((7, 7, 8), 1):
        draws.append(drawn(graded, size=4, seed=seed))
        graded.do(f"pools/{number}/cancel/")
    graded.do("releases/", name="v1")

    assert draws[0] == draws[1] != draws[2]
    assert len(draws[0]) == 4
    assert graded.qrels("v1") == dict.fromkeys(PAIRS, 1)
    assert graded.get("label-drift/")["count"] == 3


def test_an_aged_sample_has_only_what_nobody_has_judged_since(graded):
    long_ago = datetime(2020, 1, 1, tzinfo=UTC)
    Judgment.objects.filter(assignment__item__topic__key="t2").update(created=long_ago)
    anns = Judgment.objects.filter(assignment__assessor__name="ann")
    anns.update(created=long_ago)

    refused = graded.owner.post(f"{graded.path}label-drift/", judged_before="2020-01-01")

    assert (refused.status_code, "from before 2020-01-01" in refused.text) == (409, True)
    assert drawn(graded, judged_before="2020-01-02") == {("t2", "a"), ("t2", "b")}


def test_in_a_large_project_only_the_job_draws(graded, monkeypatch):
    monkeypatch.setattr(kept_figures, "LARGE", 5)

    job = graded.owner.post(f"{graded.path}label-drift/", judged_before="2020-01-01").json()["job"]
    run_jobs()

    assert "nothing to judge again" in graded.owner.get(f"jobs/{job}/").json()["error"]


def test_what_is_changed_excluded_or_under_way_is_not_drawn(graded):
    graded.do("documents/", file=upload("b\tanother text\n"))
    graded.owner.post(f"{graded.path}exclusions/", topic="t0", reason="Unclear")
    graded.owner.post(f"{graded.path}reopenings/", topic="t1", doc="a", reason="Look again")

    assert drawn(graded) == {(topic, "a") for topic in TOPICS[2:]}


def test_a_changed_text_and_a_reworded_rubric_are_kept_apart(graded):
    drawn(graded, judgments_per_item=1)
    graded.do("documents/", file=upload("b\tanother text\n"))
    rubric = graded.get("rubric/")["levels"]
    rubric[1]["definition"] = "Something else."
    graded.change("rubric/", "PUT", levels=rubric)
    graded.judge_all(graded.people[0], lambda topic, doc: 3 if doc == "b" else 0)

    report = graded.get("label-drift/1/")

    shifts = {name: each["shift"]["value"] for name, each in groups_in(report).items()}
    assert shifts == {"rubric": -1, "text": 2}
    assert report["verdict"]["outcome"] == "too_small"
    assert "Where the rubric was reworded" in graded.owner.browser().get(f"{PAGE}1/").text


def test_a_vote_that_breaks_a_tie_is_not_counted(graded):
    graded.change(on_tie="extra_vote")
    drawn(graded, size=1)
    for person, grade in zip([*graded.people, graded.owner], (1, 2, 2), strict=True):
        assert graded.judge_all(person, lambda topic, doc, grade=grade: grade)
        run_jobs()

    assert groups_in(graded.get("label-drift/1/"))["nothing"]["table"][1] == [0, 2, 2, 0]


def test_uploaded_grades_count_as_they_stood_at_the_draw(campaign):
    campaign.stock({"t": "ab"})
    lines = "t 0 a 3\nt 0 b -1\nt 0 textless 1\nunknown 0 a 1\n"
    campaign.do("releases/", name="theirs", file=upload(lines))
    assert "1 grade from uploaded qrels" in campaign.preview("label-drift/")
    assert drawn(campaign) == {("t", "a")}
    campaign.do("releases/", name="later", file=upload("t 0 a 0\n"))
    campaign.judge_all(campaign.owner, lambda topic, doc: 1)

    report = campaign.get("label-drift/1/")

    assert groups_in(report)["nothing"]["shift"]["value"] == -2
    assert "For 1 item, an uploaded grade stands in" in report["notes"][0]
    campaign.do("rubric/scale/", levels=levels(0, 1), mapping={"0": 0, "1": 0, "2": 1, "3": 1})
    assert campaign.get("label-drift/1/")["groups"] == []


def test_chunks_are_judged_again_as_the_same_chunks(campaign):
    campaign.stock({"t": "a"})
    text = json.dumps({"id": "a", "text": "\n\n".join(["Some words. " * 12] * 3)})
    campaign.do("documents/", file=upload(text, "documents.jsonl"))
    campaign.do("pools/", depth=1, chunks=True, chunk_size=150)
    grades = iter([0, 1, 2] * 2)
    campaign.judge_all(campaign.owner, lambda topic, doc: next(grades))
    campaign.do("releases/", name="v1")
    drawn(campaign)
    campaign.judge_all(campaign.owner, lambda topic, doc: next(grades))

    report = campaign.get("label-drift/2/")

    figures = groups_in(report)["nothing"]
    assert "Not blind: 3 new votes" in report["notes"][0]
    assert (figures["items"], figures["own"]["gap"]["value"]) == (3, 0)


def test_the_page_tells_of_its_own_pools_only(graded):
    graded.do("label-drift/", size=3, judgments_per_item=1)
    graded.do("runs/", file=upload("t0 Q0 a 1 1 later\n"))
    graded.do("pools/", depth=1)

    pools, page = (graded.owner.browser().get(p).text for p in ("/projects/trial/pools/", PAGE))

    assert ("Pool 1 has" in page, "Pool 2 has" in page) == (True, False)
    assert "Pool 2 has" in pools


def test_the_page_asks_first_and_a_double_click_makes_one_pool(graded):
    browser, sent = graded.owner.browser(), {"size": 3, "judgments_per_item": 1, "seed": 5}

    asked = browser.post(PAGE, sent)
    for _ in range(2):
        browser.post(PAGE, dict(asked.context["fields"]) | {"confirmed": "yes"})
    run_jobs()

    assert "3 grades from a ruling, or from more votes" in asked.text
    assert Pool.objects.get().entries.count() == 3
    for page in (PAGE, "/projects/trial/pools/"):
        assert f"{PAGE}1/" in browser.get(page).text
    assert graded.owner.post(f"{graded.path}pools/1/repool/").status_code == 409


def test_the_data_card_gives_no_depth_for_a_pool_that_uses_no_runs(graded):
    graded.do("label-drift/", size=3, judgments_per_item=1)
    graded.do("releases/", name="later", provisional=True)

    card = bundle_of(graded.owner, "later")["data-card.md"]

    assert "by the strategy “label drift”, 1 vote an item" in card
