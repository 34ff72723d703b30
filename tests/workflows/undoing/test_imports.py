"""The list of imports, what every undo has in common, and runs, known answers and qrels."""

from judging.models.quality import KnownAnswer
from projects.models import Membership, Topic
from tests.campaign import Campaign, run_jobs, run_text, upload
from tests.judging.steps import change, page
from tests.workflows.undoing.steps import ask, imported, result_of, told, undo
from workflows.undoing import imports

RUN = run_text("system", {"t": ["a"]})
KNOWN = "quality/known-answers"


def test_the_list_says_who_did_what_and_leaves_out_what_failed(campaign):
    file = imported(campaign, "topics", "1\ttea\n", "mine.tsv")
    assert campaign.job("labels/", file=upload("nonsense"))["state"] == "failed"

    [row] = campaign.get("imports/")["results"]

    assert [row[key] for key in ("id", "kind", "file", "by", "undone")] == [
        file, "topics", "mine.tsv", "trial-owner", None,
    ]  # fmt: skip
    assert row["summary"].startswith("Read 1 topic: 1 new")


def test_the_page_leads_through_the_consequences_and_survives_a_double_click(campaign):
    address = page(campaign, f"imports/{imported(campaign, 'topics', '1	tea', '<b>.tsv')}/undo/")
    browser = campaign.owner.browser()
    listed = browser.get(page(campaign, "imports/")).text
    assert address in listed
    assert "&lt;b&gt;.tsv" in listed
    assert "removed: 1 topic" in browser.get(address).text

    clicks = [browser.post(address), browser.post(address)]
    run_jobs()
    clicks.append(browser.post(address))

    assert [click.status_code for click in clicks] == [302] * 3
    assert [job["state"] for job in campaign.get("jobs/")["results"] if "Undo" in job["title"]] == [
        "done"
    ]
    assert address not in browser.get(page(campaign, "imports/")).text
    assert campaign.get("audit/")["results"][0]["detail"] == {"kind": "topics", "file": "<b>.tsv"}


def test_an_undo_looks_again_when_its_turn_comes(campaign):
    first = imported(campaign, "documents", "d1\tsome words\n")
    campaign.owner.post(f"{campaign.path}documents/", file=upload("d1\tsome words\n", "again.tsv"))

    assert "again.tsv" in campaign.job(f"imports/{first}/undo/")["error"]
    shown = campaign.owner.browser().get(page(campaign, f"imports/{first}/undo/")).text
    assert "Undo <bdi>again.tsv" in shown
    assert campaign.counts()["documents"] == 1


def test_an_undo_that_breaks_off_changes_nothing_and_can_be_tried_again(campaign, monkeypatch):
    def break_off(*arguments, **details):
        raise OSError("the disk is full")

    file = imported(campaign, "topics", "1\ttea\n")
    with monkeypatch.context() as patch:
        patch.setattr(imports.audit, "record", break_off)
        assert "the disk is full" in campaign.job(f"imports/{file}/undo/")["error"]

    assert Topic.objects.count() == 1
    undo(campaign, file)
    assert (Topic.objects.count(), ask(campaign, file).status_code) == (0, 409)


def test_an_import_is_not_found_through_another_project(campaign):
    file = imported(campaign, "topics", "1\ttea\n")

    assert ask(Campaign("other", owner=campaign.owner), file).status_code == 404


def test_a_run_goes_and_can_come_again_and_its_name_stays_off_the_trail(campaign):
    file = imported(campaign, "runs", RUN, "system.run")
    twin = imported(campaign, "runs", RUN)
    assert ask(campaign, twin).json()["detail"] == "It added nothing."
    assert "system and its file are deleted" in told(campaign, file)

    undo(campaign, file)

    assert campaign.counts()["runs"] == 0
    assert campaign.get("imports/")["results"][1]["file"] == "system.run"
    assert "system" not in str(campaign.get("audit/"))
    assert result_of(campaign, imported(campaign, "runs", RUN))["added"]


def test_an_owner_who_judges_in_a_strict_project_meets_no_run(campaign):
    undone, standing = (
        imported(campaign, "runs", run_text(tag, {"t": [tag]}), tag) for tag in "xy"
    )
    undo(campaign, undone)
    change(campaign, strict=True)
    assert Membership.objects.filter(role="assessor").exists()

    assert campaign.get("imports/")["results"] == []
    assert not [job for job in campaign.get("jobs/")["results"] if "Undo" in job["title"]]
    assert ask(campaign, standing).status_code == 404


def known():
    return list(KnownAnswer.objects.order_by("pk").values_list("grade", "use", "retired"))


def test_known_answers_are_retired_or_put_back_and_the_file_is_new_again(campaign):
    imported(campaign, "topics", "t\ttea\n")
    imported(campaign, KNOWN, "t 0 a 1\n", use="check")
    wrong = imported(campaign, KNOWN, "t 0 a 2\nt 0 b 2\n", use="training")

    undo(campaign, wrong)

    assert known() == [(1, "check", False), (2, "training", True)]
    again = imported(campaign, KNOWN, "t 0 a 2\nt 0 b 2\n", use="training")
    assert result_of(campaign, again) == result_of(campaign, wrong)
    assert known() == [(2, "training", False)] * 2


def test_a_known_answer_that_a_later_file_gave_too_goes_only_with_that(campaign):
    imported(campaign, "topics", "t\ttea\n")
    first, second = (imported(campaign, KNOWN, f"t 0 a {g}\n", use="check") for g in (1, 2))

    undo(campaign, first)
    assert known() == [(2, "check", False)]
    undo(campaign, second)
    assert known() == [(2, "check", True)]
