"""A withdrawn release stays as it is, but nothing takes it by default or builds on it."""

from tests.campaign import run_text, upload
from tests.judging.steps import file_of, import_votes, page, released, upload_qrels
from tests.workflows.test_setting_up import levels
from tests.workflows.undoing.steps import ask, told, undo


def test_undone_qrels_keep_their_bytes_and_are_no_longer_extended(campaign):
    upload_qrels(campaign, "old", "x 0 a 1\n")
    [file] = [each["id"] for each in campaign.get("imports/")["results"]]
    import_votes(campaign, b=[2])
    assert released(campaign) == {("x", "a"): 1, ("t", "b"): 2}
    bundle = file_of(campaign, "old", "bundle")
    assert "in the releases that extend it: v1" in told(campaign, file)

    undo(campaign, file)

    assert file_of(campaign, "old", "bundle") == bundle
    assert released(campaign, "v2") == {("t", "b"): 2}
    assert campaign.get("splits/")["neither"] == 1
    assert ask(campaign, file).status_code == 409
    extended = campaign.owner.send("PUT", f"{campaign.path}releases/old/base/", is_base=True)
    assert extended.status_code == 409

    assert campaign.change("releases/old/withdrawal/", "DELETE")["is_base"]
    assert ask(campaign, file).status_code == 200


def test_scores_fall_back_on_the_newest_release_that_stands(campaign):
    campaign.do("runs/", file=upload(run_text("system", {"t": ["a"]})))
    upload_qrels(campaign, "good", "t 0 a 1\n")
    upload_qrels(campaign, "bad", "t 0 a 0\nt 0 b 1\n")
    browser, address = campaign.owner.browser(), page(campaign, "releases/bad/withdraw/")
    assert address in browser.get(page(campaign, "releases/bad/")).text
    assert "Scores then use good by default" in browser.get(address).text

    shown = browser.post(address, {"action": "withdraw", "reason": "<i>Wrong year"}, follow=True)

    assert "&lt;i&gt;Wrong year" in shown.text
    assert browser.get(page(campaign, "scores/")).context["release"].name == "good"
    browser.post(address, {"action": "reinstate"})
    assert browser.get(page(campaign, "scores/")).context["release"].name == "bad"
    actions = [event["action"] for event in campaign.get("audit/")["results"][:2]]
    assert actions == ["release reinstated", "release withdrawn"]


def test_qrels_are_not_extended_again_on_another_scale(campaign):
    upload_qrels(campaign, "old", "t 0 a 1\n")
    for _ in range(2):
        assert not campaign.change("releases/old/withdrawal/", "PUT")["is_base"]
    campaign.change("rubric/", "PUT", levels=levels(0, 1))

    assert not campaign.change("releases/old/withdrawal/", "DELETE")["is_base"]


def test_the_seal_still_covers_the_topics_of_withdrawn_qrels(campaign):
    campaign.do("topics/", file=upload("1\ttea\n2\tcoffee\n"))
    campaign.do("traits/", file=upload("topic,split\n1,dev\n2,test\n"))
    campaign.change("splits/seal/", "POST")
    upload_qrels(campaign, "old", "1 0 a 1\nstranger 0 a 1\n")
    campaign.change("releases/old/withdrawal/", "PUT")

    seen = campaign.add("rita", "researcher").get(f"{campaign.path}releases/old/").json()

    assert seen["counts"]["lines"] == 1
