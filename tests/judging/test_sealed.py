"""What researchers get of releases and votes while the test split is sealed."""

import hashlib
import io
import json
import zipfile

import pytest

from tests.campaign import body_of, run_jobs, upload
from tests.judging.steps import manifest_of, pooled, send, take, upload_qrels
from tests.remembering import remembered


def seal(campaign):
    campaign.do("traits/", file=upload("topic,split\nd,dev\nt,test\n"))
    campaign.change("splits/seal/", "POST")


@pytest.fixture
@remembered
def researcher(campaign):
    upload_qrels(campaign, "v1", "d 0 a 1\nd 0 b 0\nt 0 a 3\n")
    seal(campaign)
    return campaign.add("reader", "researcher")


def fetch(person, part, name="v1"):
    return person.get(f"projects/trial/releases/{name}/{part}")


def test_a_researcher_gets_the_dev_qrels_under_a_name_that_says_so(researcher):
    answer = fetch(researcher, "qrels/")

    assert body_of(answer) == b"d 0 a 1\nd 0 b 0\n"
    assert "trial-v1-dev-only-qrels.txt" in answer["Content-Disposition"]
    assert answer["Qrelsmith-Partial"] == "true"


def test_counts_and_checksums_are_those_of_the_part_that_is_handed_over(researcher):
    bundle = zipfile.ZipFile(io.BytesIO(body_of(fetch(researcher, "bundle/"))))
    manifest, release = json.loads(bundle.read("manifest.json")), fetch(researcher, "").json()

    sums = [hashlib.sha256(bundle.read(name)).hexdigest() for name in bundle.namelist()]
    assert [manifest["sha256"], manifest["provenance_sha256"]] == [sums[0], sums[2]]
    assert (release["sha256"], release["counts"]) == (sums[0], manifest["counts"])
    assert release["counts"]["grades"] == {"0": 1, "1": 1}
    assert "leaves out 1 topic" in release["partial"]
    assert manifest["partial"] == [release["partial"]]


def test_owners_always_and_researchers_after_the_opening_get_the_stored_bytes(campaign, researcher):
    whole = fetch(campaign.owner, "bundle/")
    assert len(campaign.qrels("v1")) == 3

    campaign.change("splits/open/", "POST", confirm=True)

    assert body_of(fetch(researcher, "bundle/")) == body_of(whole)
    assert "Qrelsmith-Partial" not in whole


def test_topics_that_come_after_the_seal_are_sealed_too(campaign, researcher):
    upload_qrels(campaign, "v2", "d 0 a 1\nlate 0 a 2\n")
    upload_qrels(campaign, "v3", "later 0 a 2\n")

    assert body_of(fetch(researcher, "qrels/", "v2")) == b"d 0 a 1\n"
    assert fetch(researcher, "qrels/", "v3").status_code == 403
    assert "leaves out 1 topic" in researcher.browser().get("/projects/trial/releases/v3/").text


def test_a_release_records_the_splits_as_they_were(campaign, researcher):
    campaign.do("releases/", name="frozen")
    upload_qrels(campaign, "uploaded", "d 0 a 1\n")
    campaign.change("splits/open/", "POST", confirm=True)
    campaign.change("splits/", "DELETE")

    for name in ("frozen", "uploaded"):
        manifest = manifest_of(campaign, name)
        assert {each["id"]: each["split"] for each in manifest["topics"]} == {
            "d": "dev",
            "t": "test",
        }
        assert manifest["splits"]["sealed"]


def test_a_researcher_who_assesses_gets_dev_items_only_and_others_get_all(campaign):
    (assessor,) = pooled(campaign, {"t": "abc", "d": "a"}, votes=2, people=["assessor"])
    both = campaign.add("both", "researcher", "assessor")
    answered = take(campaign, both)
    send(both, answered, 3)
    both.post(f"assignments/{take(campaign, both)}/later/")
    held = take(campaign, both)
    seal(campaign)

    progress = both.get(f"{campaign.path}assignments/progress/").json()
    assert progress == {"done": 0, "left": 1, "is_rounded": False}
    assert campaign.judge_all(both, lambda *pair: 1) == [("d", "a")]
    assert both.get(f"{campaign.path}assignments/").json()["count"] == 1
    assert [send(both, each, 2).status_code for each in (answered, held)] == [404, 404]
    assert len(campaign.judge_all(assessor, lambda *pair: 1)) == 4


def test_test_disputes_go_to_adjudicators_who_are_not_researchers(campaign):
    for grade, person in zip((0, 3), pooled(campaign, {"t": "a", "d": "a"}, votes=2), strict=False):
        campaign.judge_all(person, lambda *pair, grade=grade: grade)
    run_jobs()
    both = campaign.add("both", "researcher", "adjudicator")
    first, second = (campaign.add(name, "adjudicator") for name in ("one", "other"))
    held = campaign.next_dispute(both)
    seal(campaign)

    assert (held["topic"]["id"], both.get(f"disputes/{held['id']}/").status_code) == ("t", 403)
    assert campaign.rule_all(both, lambda *pair: 1) == [("d", "a")]
    assert campaign.rule_all(first, lambda *pair: 1) == [("t", "a")]
    ruled = [each.get(f"{campaign.path}disputes/ruled/").json() for each in (both, first, second)]
    assert [each["count"] for each in ruled] == [1, 2, 1]
