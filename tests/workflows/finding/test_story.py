import io
import json

import pytest

from judging.models import Assessor
from judging.release_lines import lines_about
from tests.campaign import run_jobs, upload
from tests.judging.steps import (
    labels_file,
    let_leases_run_out,
    page,
    pooled,
    released,
    send,
    take,
    upload_qrels,
    vote,
)
from tests.workflows.test_setting_up import levels
from workflows.finding.reasons import basis_in_words


def story(campaign, topic="t", doc="d"):
    return campaign.get("item/", topic=topic, doc=doc)


def test_one_sentence_says_why_a_pair_has_its_grade_or_none(judged):
    upload_qrels(judged, "nist", "t9/x 0 é&d 1\n")
    pairs = [("t1", "a"), ("t1", "b"), ("t2", "a"), ("t2", "b"), ("t1", "c"), ("t9/x", "é&d")]

    assert [story(judged, *pair)["answer"] for pair in pairs] == [
        "It is a 0 (Not relevant), because both assessors graded it so.",
        "It is a 2 (Relevant), because trial-owner ruled so after 2 votes (0, 3): “Half a jaguar”.",
        "It has no grade yet, because it waits for an adjudicator after 2 votes (1, 3): the votes "
        "are far apart.",
        "It has no grade yet, because it has 0 of the 2 votes asked for.",
        "It has no grade, because no pool has picked it for judging.",
        "It is a 1 (Related), because the uploaded qrels “nist” say so.",
    ]
    for topic, doc in pairs:
        shown = judged.owner.browser().get(page(judged, "item/"), {"topic": topic, "doc": doc})
        assert story(judged, topic, doc)["answer"] in shown.text
    assert "Is the id right?" in story(judged, "t1", "typo")["notes"][0]
    assert judged.owner.get(f"{judged.path}item/", topic="t0", doc="a").status_code == 404
    assert judged.owner.get(f"{judged.path}item/", topic="t1").status_code == 400


def test_the_history_has_every_step_in_order_and_each_release_as_it_was(campaign):
    first, second = pooled(campaign, votes=2, people=["first", "second"])
    assignment = vote(campaign, first, 1, comment="thin", evidence=[{"quote": "text", "start": 0}])
    released(campaign, "early", provisional=True)
    send(first, assignment, 0)
    vote(campaign, second, 3)
    campaign.rule_all(campaign.owner, lambda topic, doc: 2)
    released(campaign, "ruled")
    campaign.do("documents/", file=upload("d\ta newer text\n"))

    told = story(campaign)

    assert [(each["what"], each["by"], each["fate"]) for each in told["history"]] == [
        ("Pool 1 asked for 2 votes", "", ""),
        ("Graded it 1", "first", "replaced"),
        ("Released as 1 in early", "", ""),
        ("Changed the grade from 1 to 0", "first", ""),
        ("Graded it 3", "second", ""),
        ("Disputed. The votes are far apart.", "", ""),
        ("Ruled 2", "trial-owner", ""),
        ("Released as 2 in ruled", "", ""),
    ]
    early = told["history"][1]
    assert (early["comment"], early["evidence"], early["blind"]) == ("thin", ["text"], True)
    assert [(each["grade"], each["provenance"]["basis"]) for each in told["releases"]] == [
        (2, "ruling"),
        (1, "provisional"),
    ]
    assert [text["text"] for text in told["texts"]] == ["text of d"]
    assert "newer text" in told["notes"][0]


def test_a_link_outlives_a_renaming_a_new_scale_a_correction_and_an_undone_import(campaign):
    [person] = pooled(campaign, people=["first"])
    vote(campaign, person, 3, comment="spot on")
    released(campaign)
    campaign.change("topics/t/", id="new")
    campaign.do("labels/", file=labels_file([("new", "d", "guest", 0)]))
    wrong = campaign.get("imports/")["results"][0]["id"]
    assert campaign.owner.post(f"{campaign.path}imports/{wrong}/undo/").status_code < 300
    run_jobs()
    campaign.do("rubric/scale/", levels=levels(0, 1), mapping={"0": 0, "1": 0, "2": 1, "3": 1})
    campaign.owner.post(
        f"{campaign.path}corrections/", topic="new", doc="d", grade=0, reason="Spam"
    )

    told = story(campaign)

    events = [
        (each["what"], each["fate"], each["place"], each["blind"]) for each in told["history"]
    ]
    assert told["topic"] == "new"
    assert told["answer"].endswith("ruled so after 1 vote (1): “Spam”.")
    assert told["releases"][-1]["grade"] == 3
    assert ("Graded it 0, imported from labels.csv", "withdrawn", "earlier scale", None) in events
    assert ("Grade mapped to 1 on the new scale", "", "", True) in events
    assert ("Ruled 0", "", "", False) in events
    assert ("Grade corrected directly", "", "", None) in events
    assert campaign.get("search/", kind="comments", q="spot", topic="t")["count"] == 1


def test_votes_that_do_not_count_say_why(campaign):
    slow, quick = pooled(campaign, people=["slow", "quick"])
    late = take(campaign, slow)
    let_leases_run_out()
    vote(campaign, quick, 3)
    send(slow, late, 1)

    def fates():
        return {e["by"]: e["fate"] for e in story(campaign)["history"] if e["kind"] == "vote"}

    run_jobs()
    assert fates() == {"quick": "", "slow": "surplus"}
    campaign.do(f"quality/assessors/{Assessor.objects.get(user=quick.user).pk}/aside/")
    assert fates() == {"quick": "set aside", "slow": ""}


def test_an_exclusion_is_the_answer_and_explains_a_release_without_the_pair(judged):
    judged.owner.post(f"{judged.path}exclusions/", topic="t1", doc="a", reason="A duplicate.")
    released(judged, finished_topics=True)

    told = story(judged, "t1", "a")

    assert told["answer"] == "It has no grade, because it is excluded: “A duplicate.”"
    assert (told["history"][-1]["what"], told["history"][-1]["comment"]) == (
        "Excluded",
        "A duplicate.",
    )
    assert told["releases"][0]["why"] == "it was excluded: “A duplicate.”"
    assert story(judged, "t2", "a")["releases"][0]["why"] == "its topic was not finished"


def test_a_researcher_gets_what_the_releases_give_and_nothing_of_a_sealed_topic(judged):
    researcher = judged.add("rita", "researcher")

    def read(topic, doc):
        return researcher.get(f"{judged.path}item/", topic=topic, doc=doc).json()

    assert read("t1", "b")["answer"] == "It has no released grade: there is no release yet."
    released(judged, provisional=True)
    judged.change("splits/seal/", "POST")
    told, sealed = read("t1", "b"), read("t2", "a")
    shown = researcher.browser().get(page(judged, "item/?topic=t1&doc=b")).text

    assert (
        told["answer"]
        == "In release v1 it is a 2, because an adjudicator ruled so after 2 votes (0, 3)."
    )
    for secret in ("bob", "jaguar", "trial-owner", "reopen"):
        assert secret not in json.dumps(told) + shown
    assert (sealed["grade"], sealed["releases"], sealed["history"]) == (None, [], [])


def test_a_document_in_chunks_has_the_grade_that_its_release_has(campaign):
    person = campaign.owner
    campaign.stock({"t": ["d"]})
    campaign.do("documents/", file=upload(json.dumps({"id": "d", "text": "Some words. " * 40})))
    campaign.do("pools/", depth=1, chunks=True, chunk_size=300)
    vote(campaign, person, 1)
    run_jobs()
    halfway = story(campaign)["answer"]
    vote(campaign, person, 2)

    assert halfway == "It has no grade yet, because 1 of its 2 chunks is not settled."
    assert story(campaign)["answer"].endswith("that is the highest of its chunks' grades (1, 2).")
    assert story(campaign)["grade"] == released(campaign)["t", "d"] == 2
    assert (
        "Chunk 2 of 2" in campaign.owner.browser().get(page(campaign, "item/?topic=t&doc=d")).text
    )


def test_any_pair_is_found_in_a_sorted_file_and_no_other():
    ids = ["001", "1", "10", "1e3", "A", "a", "a\u2028b", "é", "𝔘"]
    lines = [{"topic": t, "doc": d, "pad": "x" * len(t + d) ** 3} for t in ids for d in ids[::2]]
    lines.insert(1, lines[0] | {"pad": "a second chunk"})
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode()

    for topic in ["", *ids, "𝔙"]:
        for doc in ids:
            expected = [line for line in lines if (line["topic"], line["doc"]) == (topic, doc)]
            assert list(lines_about(io.BytesIO(text), len(text), topic, doc)) == expected


@pytest.mark.parametrize(
    ("basis", "grades", "words"),
    [
        ("single_vote", [1], "its only assessor graded it so"),
        ("unanimous", [1, 1, 1], "all 3 assessors graded it so"),
        ("majority", [2, 1, 2], "that is the majority of 3 votes (1, 2, 2)"),
        ("majority", [0] * 12 + [1], "of 13 votes (12 of grade 0, 1 of grade 1)"),
        ("lower_median", [1, 2], "the lower median is taken"),
        ("dawid_skene", [1, 2], "weighed by who gave them"),
    ],
)
def test_each_basis_has_its_words(basis, grades, words):
    assert words in basis_in_words({"basis": basis, "votes": [{"grade": g} for g in grades]})
