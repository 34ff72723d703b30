import json

from judging.models.corrections import Sighting
from tests.campaign import Campaign, upload
from tests.judging import steps
from tests.workflows.privacy.telltales import SAID, SECONDS, busy_person, exported, ok


def answers_in(export):
    return {(each["topic"], each["doc"]) for each in export["projects"][0]["judging"]["answers"]}


def test_an_export_has_all_that_the_person_said_in_every_project_and_nothing_of_others(campaign):
    person = busy_person(campaign)
    left = Campaign("left")
    ok(left.owner.post(f"{left.path}members/", username="zq-name", role="assessor"))
    ok(left.owner.send("DELETE", f"{left.path}members/zq-name/"))
    Campaign("unrelated")

    export = json.loads(person.browser().get("/account/export/").content)

    text = json.dumps(export)
    assert [word for word in (*SAID, "zq-former", str(SECONDS)) if word not in text] == []
    assert [each["slug"] for each in export["projects"]] == ["trial", "left"]
    assert len(export["account"]["sessions"]) == len(export["account"]["failed_sign_ins"]) == 1
    digest = person.user.tokens.first().digest
    assert [word for word in ("colleague", "system", digest) if word in text] == []


def test_an_export_does_not_tell_a_check_from_work(campaign):
    (person,) = steps.pooled(campaign, {"t": ["a", "b", "c", "d"]}, people=["ann"])
    campaign.do("documents/", file=upload("k\ttext of k\n"))
    campaign.do("quality/known-answers/", file=upload("t 0 k 3\n"), use="check")
    campaign.change("quality/", check_rate=0.5)
    pairs = campaign.judge_all(person, lambda topic, doc: 1)
    assert ("t", "k") in pairs

    export = exported(person)

    answers = export["projects"][0]["judging"]["answers"]
    assert [(each["topic"], each["doc"]) for each in answers] == pairs
    assert len({json.dumps(each | {"doc": "", "time": ""}) for each in answers}) == 1
    assert json.dumps(export).count('"k"') == 1


def test_the_seal_holds_for_an_administrator_and_for_a_researcher(campaign, admin):
    (person,) = steps.pooled(campaign, {"1": ["a"], "2": ["a"]}, people=["ann"])
    campaign.judge_all(person, lambda topic, doc: 1)
    campaign.do("traits/", file=upload("topic,split\n1,dev\n2,test\n"))
    ok(campaign.owner.post(f"{campaign.path}splits/seal/"))

    assert answers_in(exported(person)) == {("1", "a"), ("2", "a")}
    assert answers_in(exported(admin, "users/ann/")) == {("1", "a")}
    latest = campaign.get("audit/")["results"][0]
    assert (latest["actor"], latest["action"]) == ("keeper", "personal data exported")

    ok(campaign.owner.post(f"{campaign.path}members/", username="ann", role="researcher"))
    assert answers_in(exported(person)) == {("1", "a")}


def test_an_owner_who_judges_gets_no_vote_on_a_pair_that_could_still_come_to_them(campaign):
    steps.pooled(campaign, {"t": ["open"]}, votes=2, people=[])
    steps.import_votes(campaign, open=[3], finished=[1])
    theirs = campaign.get("imported-assessors/")["results"][0]["id"]
    path, aloof = f"{campaign.path}imported-assessors/{theirs}/", campaign.add("aloof", "owner")

    assert answers_in(exported(aloof, path)) == {("t", "open"), ("t", "finished")}
    export = exported(campaign.owner, path)
    assert answers_in(export) == {("t", "finished")}
    assert export["projects"][0]["left_out"]
    assert Sighting.objects.get(user=campaign.owner.user).doc == "finished"

    steps.change(campaign, strict=True)
    assert answers_in(exported(campaign.owner, path)) == set()
