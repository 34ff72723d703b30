"""What a release holds, and that the same name always gives the same bytes."""

import hashlib
import io
import zipfile

import pytest

from projects.models import Project
from tests.campaign import run_jobs, upload
from tests.judging.steps import (
    change,
    file_of,
    import_votes,
    manifest_of,
    pooled,
    provenance_of,
    released,
    reword,
    rule,
    send,
    take,
    vote,
)
from tests.remembering import remembered

PARTS = ("qrels", "manifest", "provenance", "bundle")


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture
@remembered
def ruled(campaign, disputed):
    """The dispute has been ruled 2, and released as v1."""
    dispute = campaign.next_dispute(disputed.judge)["id"]
    rule(disputed.judge, dispute, 2, reason="a fair middle")
    released(campaign)
    return dispute


def test_later_work_changes_no_byte_of_a_release(campaign, disputed, ruled):
    before = [file_of(campaign, "v1", part) for part in PARTS]

    send(disputed.first, disputed.low, 1)
    rule(disputed.judge, ruled, 0)
    change(campaign, on_tie="lower", name="Renamed")
    reword(campaign, "Useless")
    campaign.do("topics/", file=upload("t\tanother query\n"))
    campaign.owner.send("DELETE", f"{campaign.path}runs/system/")
    campaign.owner.send("DELETE", f"{campaign.path}members/first/")

    assert released(campaign, "v2") == {("t", "d"): 0}
    assert [file_of(campaign, "v1", part) for part in PARTS] == before


def test_a_name_is_never_used_again_and_a_release_cannot_be_edited(campaign, ruled):
    path = f"{campaign.path}releases/"

    assert campaign.owner.post(path, name="v1").status_code == 409
    assert campaign.owner.post(path, name="v1", file=upload("t 0 d 0\n")).status_code == 409
    for method in ("PUT", "PATCH", "DELETE"):
        assert campaign.owner.send(method, f"{path}v1/").status_code == 405


def test_of_two_queued_releases_with_one_name_the_second_fails_and_leaves_no_file(
    campaign, settings, tmp_path
):
    settings.MEDIA_ROOT = tmp_path
    import_votes(campaign, d=[1])
    campaign.owner.post(f"{campaign.path}releases/", name="v1")

    job = campaign.job("releases/", name="v1", file=upload("t 0 d 3\n"))

    assert "never changes" in job["error"]
    assert campaign.qrels("v1") == {("t", "d"): 1}
    assert len(list(tmp_path.glob("projects/*/releases/*"))) == 3


def test_the_checksums_are_those_of_the_files(campaign, ruled):
    manifest = manifest_of(campaign, "v1")

    assert file_of(campaign, "v1", "qrels") == b"t 0 d 2\n"
    assert manifest["sha256"] == campaign.get("releases/v1/")["sha256"] == sha256(b"t 0 d 2\n")
    assert manifest["provenance_sha256"] == sha256(file_of(campaign, "v1", "provenance"))


def test_the_bundle_begins_with_the_three_files(campaign, ruled):
    bundle = zipfile.ZipFile(io.BytesIO(file_of(campaign, "v1", "bundle")))

    assert {name: bundle.read(name) for name in bundle.namelist()[:3]} == {
        name: file_of(campaign, "v1", name.split(".")[0])
        for name in ("qrels.txt", "manifest.json", "provenance.jsonl")
    }


def test_each_line_records_its_votes_its_ruling_and_the_hash_of_what_was_judged(campaign, ruled):
    (line,) = provenance_of(campaign, "v1")

    assert (line["grade"], line["basis"], line["ruling"]["grade"]) == (2, "ruling", 2)
    assert sorted(each["grade"] for each in line["votes"]) == [0, 3]
    assert line["content_sha256"] == sha256(b"\0text of d")
    keys = [*(each["assessor"] for each in line["votes"]), line["ruling"]["adjudicator"]]
    assert sorted(set(keys)) == sorted(keys) == manifest_of(campaign, "v1")["assessors"]


def test_the_hash_is_of_the_text_that_was_shown_and_not_of_a_newer_one(campaign):
    first, _, _ = pooled(campaign)
    held = take(campaign, first)
    campaign.do("documents/", file=upload("d\ta newer text\n"))
    send(first, held, 1)

    released(campaign)

    assert provenance_of(campaign, "v1")[0]["content_sha256"] == sha256(b"\0text of d")


def test_no_file_holds_a_name_a_comment_or_a_reason(campaign, ruled):
    import_votes(campaign, other=[1])
    released(campaign, "v2")

    text = "".join(file_of(campaign, "v2", part).decode() for part in PARTS[:3])

    names = ['"first"', '"second"', '"judge"', "voter-0", campaign.owner.name]
    words = ["off the subject", "answers it fully", "a fair middle"]
    assert [each for each in names + words if each in text] == []


def test_the_manifest_records_topics_rubric_policy_and_pools(campaign):
    change(campaign, on_tie="lower", users="Cyclists")
    first, _, _ = pooled(campaign)
    vote(campaign, first, 1)
    campaign.owner.post(f"{campaign.path}releases/", name="v1")
    change(campaign, strict=True)
    run_jobs()
    change(campaign, strict=False)

    manifest = manifest_of(campaign, "v1")

    assert [(topic["id"], topic["query"]) for topic in manifest["topics"]] == [("t", "query t")]
    assert manifest["rubric"]["scale"] == [0, 1, 2, 3]
    assert manifest["purpose"]["users"] == "Cyclists"
    assert (manifest["policy"]["on_tie"], manifest["policy"]["strict"]) == ("lower", True)
    (pool,) = manifest["pools"]
    assert (pool["depth"], [run["name"] for run in pool["runs"]]) == (100, ["system"])


def test_the_manifest_records_the_seed_of_every_random_draw(campaign):
    pooled(campaign, people=[], seed=41, overlap_share=0.5)
    vote(campaign, campaign.owner, 1)

    released(campaign, provisional=True)

    manifest = manifest_of(campaign, "v1")
    assert manifest["pools"][0]["seed"] == 41
    assert manifest["queue_seed"] == Project.objects.get().seed


def test_each_vote_and_ruling_records_the_wording_of_the_rubric_then_in_force(campaign, disputed):
    reword(campaign, "Second wording")
    send(disputed.first, disputed.low, 1)
    reword(campaign, "Third wording")
    campaign.rule_all(disputed.judge, lambda *_: 2)

    released(campaign)

    (line,) = provenance_of(campaign, "v1")
    assert {each["grade"]: each["rubric_version"] for each in line["votes"]} == {3: 1, 1: 2}
    assert line["ruling"]["rubric_version"] == 3
    names = [v["levels"][0]["name"] for v in manifest_of(campaign, "v1")["rubric"]["versions"]]
    assert names == ["Not relevant", "Second wording", "Third wording"]
