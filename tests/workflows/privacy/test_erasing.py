from datetime import time

import pytest
from django.contrib.sessions.models import Session

from judging.models import Assignment, Judgment
from judging.models.welfare import Consent
from projects.models import Project, User
from tests.campaign import Campaign, Person, run_jobs, upload
from tests.judging import steps
from tests.workflows.privacy.telltales import SAID, SECONDS, busy_person, ok, places_of

PARTS = ("qrels", "provenance", "manifest", "bundle")
OWNERS_PAGES = (
    "", "activity/", "people/", "progress/", "quality/", "agreement/assessors/", "agreement/time/",
    "hours/", "corrections/", "rulings/", "receipts/", "runs/", "imports/", "decisions/",
    "item/?topic=t&doc=a", "item/?topic=t&doc=c",
)  # fmt: skip
LABELS = "topic,doc,assessor,grade,comment,seconds\n" + "".join(
    f"t,{doc},zq-former,{grade},zq-comment,{SECONDS}\nt,{doc},other,{grade},a remark,7\n"
    for grade, doc in enumerate("ab")
)


def files_of(campaign):
    return [steps.file_of(campaign, "v1", part) for part in PARTS]


def test_an_erased_account_leaves_its_votes_and_no_word_in_any_table_or_file(campaign, admin):
    person = busy_person(campaign)
    browser, words = person.browser(), ("zq-name", "zq-former", "zq-key", str(SECONDS), *SAID)
    assert {word for _, word in places_of(*words)} == set(words)
    steps.released(campaign, "before", provisional=True)
    stored, votes = files_of(campaign), steps.provenance_of(campaign, "before")
    frozen = {place for place, _ in places_of("zq-") if place.endswith("manifest.json")}

    ok(admin.post("users/zq-name/erase/", name="zq-name"))
    run_jobs()

    # Only the manifest that lists the run which carried their name.
    assert len(frozen) == 1
    assert places_of("zq-", str(SECONDS)) == {(*frozen, "zq-")}
    assert files_of(campaign) == stored
    assert steps.released(campaign, "after", provisional=True) == campaign.qrels("before")
    assert steps.provenance_of(campaign, "after") == votes
    assert b"zq-" not in steps.file_of(campaign, "after", "manifest")
    assert not Session.objects.exists()
    assert person.get("me/").status_code == 401
    assert browser.get("/account/").status_code == 302
    assert Consent.objects.get().assessor.user.username == "colleague"
    assert places_of("the colleague's remark")
    owner = campaign.owner.browser()
    for page in OWNERS_PAGES:
        assert owner.get(steps.page(campaign, page)).status_code == 200, page


def test_an_erased_imported_assessor_leaves_votes_and_no_word(
    campaign, django_capture_on_commit_callbacks
):
    campaign.do("labels/", file=upload(LABELS, "from ZQ-Former.csv"))
    campaign.do("labels/", file=upload(LABELS, "again.csv"))
    assert campaign.job("labels/", file=upload(f"{LABELS}t,a,zq-former,3,,\n"))["error"]
    theirs = campaign.get("imported-assessors/")["results"][1]["id"]
    campaign.change(f"imported-assessors/{theirs}/", name="zq-name")
    campaign.do(f"quality/assessors/{theirs}/aside/")
    campaign.job(f"quality/assessors/{theirs}/aside/", "DELETE")
    qrels, stored = steps.released(campaign), files_of(campaign)
    assert "2 grades" in campaign.preview(f"imported-assessors/{theirs}/erase/")
    assert any("uploads" in place for place, _ in places_of("zq-comment"))

    with django_capture_on_commit_callbacks(execute=True):
        ok(
            campaign.owner.post(
                f"{campaign.path}imported-assessors/{theirs}/erase/", name="zq-name"
            )
        )

    assert places_of("zq-", str(SECONDS)) == set()
    assert files_of(campaign) == stored
    assert steps.released(campaign, "v2") == qrels == {("t", "a"): 0, ("t", "b"): 1}
    assert steps.provenance_of(campaign, "v2") == steps.provenance_of(campaign, "v1")
    assert [each["name"] for each in campaign.get("imported-assessors/")["results"]] == ["other"]
    for each in campaign.get("imports/")["results"]:
        campaign.do(f"imports/{each['id']}/undo/")
    assert not Assignment.objects.filter(grade__isnull=False).exists()


def test_a_person_erases_themselves_on_a_page_that_first_tells_what_follows(campaign):
    (person,) = steps.pooled(campaign, {"t": ["a", "b"]}, people=["Ann"])
    steps.vote(campaign, person, 2)
    steps.take(campaign, person)
    browser = person.browser()

    assert "Their 1 grade, under a random key" in browser.get("/account/erase/").text
    assert "Nothing was erased" in browser.post("/account/erase/", {"name": "Anne"}).text
    assert person.post("me/erase/?preview=true", name="Ann").json()["changes"]
    assert person.post("me/erase/?preveiw=true", name="Ann").status_code == 400
    assert User.objects.filter(username="Ann").exists()
    assert browser.post("/account/erase/", {"name": " ann "}).url == "/sign-in/"

    assert not User.objects.filter(username="Ann").exists()
    assert not Assignment.objects.filter(state="leased").exists()
    assert Judgment.objects.get().created.time() == time(0)
    latest = campaign.get("audit/")["results"][0]
    assert latest["action"] == "person erased"
    assert latest["actor"] == latest["detail"]["username"] != "Ann"


def test_a_grade_given_since_the_last_release_still_dates_from_after_it(campaign):
    (person,) = steps.pooled(campaign, {"t": ["a", "b"]}, people=["ann"])
    steps.vote(campaign, person, 2)
    steps.released(campaign, provisional=True)
    steps.vote(campaign, person, 1)
    made = Project.objects.get().releases.get().created

    ok(person.post("me/erase/", name="ann"))

    assert Judgment.objects.get(created__gt=made).grade == 1


def test_a_sole_owner_must_first_hand_over_a_project_that_has_other_members(campaign):
    owner, heir = campaign.owner, campaign.add("heir", "assessor")

    refused = owner.post("me/erase/", name=owner.name)
    assert refused.status_code == 409
    assert "only owner of Trial" in refused.json()["detail"]
    assert "only owner of Trial" in owner.browser().get("/account/erase/").text

    ok(owner.post(f"{campaign.path}members/", username="heir", role="owner"))
    ok(owner.post("me/erase/", name=owner.name))
    assert heir.get(campaign.path).status_code == 200


def test_a_project_with_nobody_else_goes_too_unless_it_has_a_release(campaign):
    owner, other = campaign.owner, Campaign("kept", owner=campaign.owner)
    steps.upload_qrels(other, "v1", "t 0 a 1\n")
    assert "never removes a release" in owner.post("me/erase/", name=owner.name).json()["detail"]
    other.add("heir", "owner")

    assert "Trial has no other member" in str(owner.post("me/erase/?preview=true").json())
    ok(owner.post("me/erase/", name=owner.name))
    run_jobs()

    assert Project.objects.get().slug == "kept"


def test_an_erasure_waits_for_jobs_that_could_bring_the_name_back(campaign):
    steps.import_votes(campaign, a=[1])
    person, theirs = campaign.add("ann", "owner"), campaign.get("imported-assessors/")["results"][0]
    ok(person.post(f"{campaign.path}labels/", file=upload(LABELS)))

    erasure = f"{campaign.path}imported-assessors/{theirs['id']}/erase/"
    assert campaign.owner.post(erasure, name="voter-0").status_code == 409
    assert person.post("me/erase/", name="ann").status_code == 409


@pytest.mark.parametrize("leaver", [0, 1])
def test_someone_who_has_had_the_same_name_keeps_their_place_on_the_trail(campaign, leaver):
    first = campaign.add("ann", "assessor")
    ok(campaign.owner.send("DELETE", f"{campaign.path}members/ann/"))
    ok(first.send("PATCH", "me/", username="anna"))
    second = campaign.add("ann", "adjudicator")

    ok([first, second][leaver].post("me/erase/", name=["anna", "ann"][leaver]))

    left = [
        each["detail"]["roles"]["to"] for each in campaign.get("audit/", person="ann")["results"]
    ]
    assert left == [[["adjudicator"]], [[], ["assessor"]]][leaver]


def test_a_name_that_is_also_an_everyday_word_is_replaced_only_as_a_name(campaign):
    campaign.do("topics/", file=upload("assessor\twhat is an assessor\n"))
    campaign.add("ben", "assessor")
    person = Person("assessor")
    ok(campaign.owner.post(f"{campaign.path}members/", username="assessor", role="assessor"))

    ok(person.post("me/erase/", name="assessor"))

    (joined,) = campaign.get("audit/", person="ben")["results"]
    assert joined["detail"]["roles"]["to"] == ["assessor"]
    assert campaign.get("topics/")["results"][0]["id"] == "assessor"


def test_the_receipts_of_other_people_keep_their_file_names(campaign):
    leaver = campaign.add("final", "assessor")
    campaign.do("runs/", file=upload("1 Q0 a 1 1 system\n", "run_final.txt"))

    assert leaver.post("me/erase/", name="final").status_code < 300

    assert Project.objects.get().receipts.get().filename == "run_final.txt"
