"""Replacing, renaming and withdrawing runs, and renaming and removing teams."""

import csv
from pathlib import Path

from django.conf import settings

from pooling.models import Run
from tests.campaign import Person, upload


def scores(task, release="v1", field="value"):
    results = task.campaign.get(f"releases/{release}/scores/", measure="P@1")["results"]
    return {result["run"]: result[field] for result in results}


def test_a_replacement_keeps_name_priority_and_notes_and_is_scored_afresh(task):
    task.submit(task.lab, "a", "b", notes="Untuned")
    task.call(task.lab, "PATCH", "runs/a/", latency={"1": 5})
    task.campaign.do("releases/", name="v1", file=upload("1 0 good 1\n"))
    assert scores(task) == {"a": 0, "b": 0}

    task.receipts(task.lab, task.replace(task.lab, "a", "good"))

    assert scores(task) == {"a": 1, "b": 0}
    run = task.campaign.get("runs/a/")
    assert (run["priority"], run["notes"], run["timed_topics"]) == (1, "Untuned", 0)
    assert scores(task, field="pooled") == task.runs("pooled") == {"a": None, "b": None}
    assert "not pooled" not in task.lab.browser().get("/projects/trial/scores/").text


def test_a_name_that_came_from_the_tag_follows_the_tag_where_it_is_free(task):
    task.campaign.change(teams_see_each_other=False)
    task.submit(task.lab, "a", "b")
    task.submit(task.lab, "c", name="chosen")
    task.submit(task.owner, "plain", "hidden", team=["Lab", "Shop"])

    def replaced(person, name, tag):
        return task.receipts(person, task.replace(person, name, "better", tag))[0]["run"]

    assert replaced(task.owner, "Lab: a", "x") == "Lab: x"
    assert replaced(task.lab, "plain", "hidden") == "Lab: hidden"
    assert replaced(task.lab, "Lab: chosen", "y") == "Lab: chosen"
    assert replaced(task.lab, "Lab: b", "x") == "Lab: b"
    assert "named after its tag, x" not in task.preview(task.lab, "PUT", "runs/Lab: b/")
    assert "named after its tag, x" in task.preview(task.lab, "PUT", "runs/Lab: x/")


def test_someone_taken_out_of_a_private_team_learns_nothing_of_its_later_files(task):
    task.campaign.change(teams_see_each_other=False)
    mate = task.campaign.add("mate", "researcher", team="Lab")
    [own] = task.submit(task.lab, "a")
    task.campaign.change("members/lab/", "PUT", roles=["researcher"], team=None)
    assert task.call(task.lab, "PATCH", "runs/Lab: a/", cost=1).status_code == 403

    def listed(what):
        return task.lab.get(f"{task.path}{what}/").json()["results"]

    task.receipts(mate, task.replace(mate, "Lab: a", "not a run"))
    assert [each["id"] for each in listed("receipts")] == [own["id"]]
    task.receipts(mate, task.replace(mate, "Lab: a", "secret", "a"))
    assert listed("runs") == []


def test_a_change_of_member_says_truly_what_becomes_of_runs(task):
    task.submit(task.lab, "a")
    second = task.campaign.add("second", "owner", "researcher")
    task.submit(second, "base", "line")

    def told(name, **more):
        return task.preview(task.owner, "PUT", f"members/{name}/", roles=["researcher"], **more)

    task.set(run_limit=1)
    assert "1 run will count as over the limit" in told("second")
    assert "can no longer change the runs of Lab." in told("lab", team=None)
    task.set(run_limit=None, deadline=None)
    assert "except those that they submitted" in told("lab", team=None)


def test_a_replacement_that_fails_its_checks_leaves_the_run_as_it_was(task):
    task.submit(task.lab, "a")
    before = task.campaign.get("runs/a/")

    [receipt] = task.receipts(task.lab, task.replace(task.lab, "a", "not a run"))

    assert receipt["outcome"] == "refused"
    assert task.campaign.get("runs/a/") == before


def test_replacements_that_wait_together_apply_in_order_through_a_rename(task):
    task.submit(task.lab, "a")
    sent = [task.replace(task.lab, "a", doc) for doc in ("second", "third", "third")]
    task.call(task.lab, "PATCH", "runs/a/", name="renamed")

    receipts = [task.receipts(task.lab, each)[0] for each in sent]

    assert [each["outcome"] for each in receipts] == ["accepted", "accepted", "unchanged"]
    assert task.runs("receipt") == {"renamed": receipts[1]["id"]}


def test_a_replacement_does_not_bring_back_a_run_that_was_withdrawn_meanwhile(task):
    task.submit(task.lab, "a")
    folder = Path(settings.MEDIA_ROOT, Run.objects.get().ranked.name).parent
    sent, stored = task.replace(task.lab, "a", "better"), set(folder.iterdir())
    task.call(task.lab, "DELETE", "runs/a/")

    [receipt] = task.receipts(task.lab, sent)

    assert "was withdrawn before" in receipt["reason"]
    assert task.runs("name") == {}
    assert set(folder.iterdir()) <= stored


def test_a_run_is_marked_not_pooled_by_the_pools_of_the_release_that_is_shown(task):
    campaign = task.campaign
    campaign.do("documents/", file=upload("a\twords\nb\twords\nc\twords\n"))
    task.submit(task.lab, "a", "b")
    task.pooled()
    campaign.judge_all(task.owner, lambda topic, doc: 1)
    campaign.do("releases/", name="v1")
    assert "The present file is in pool 1" in task.preview(task.lab, "PUT", "runs/b/")
    assert "It is in pool 1" in task.preview(task.lab, "DELETE", "runs/b/")

    task.receipts(task.lab, task.replace(task.lab, "b", "c"))
    campaign.change("runs/a/", name="z")

    assert task.runs("pooled") == {"z": True, "b": False}
    task.pooled()
    assert task.runs("pooled") == {"z": True, "b": True}
    assert scores(task, field="pooled") == {"z": True, "b": False}
    board = f"{task.path}releases/v1/leaderboard/"
    assert [each["pooled"] for each in task.lab.get(board).json()["results"]] == [True, False]
    for export in ("csv", "topics"):
        rows = csv.DictReader(task.lab.get(board, export=export).text.splitlines())
        assert {(row["run"], row["pooled"]) for row in rows} == {("z", "True"), ("b", "False")}
    for export in ("markdown", "latex"):
        assert task.lab.get(board, export=export).text.count("(not pooled)") == 1
    assert task.lab.browser().get("/projects/trial/scores/").text.count(">not pooled<") == 1
    campaign.do("pools/2/cancel/")
    assert task.runs("pooled") == {"z": True, "b": False}


def test_a_page_withdraws_only_the_file_that_was_confirmed_and_only_once(task):
    task.submit(task.lab, "a")
    browser, page = task.lab.browser(), "/projects/trial/runs/a/"
    form = {"action": "remove", "digest": task.runs("digest")["a"]}
    assert "Its receipts stay" in browser.post(page, form).text
    task.receipts(task.lab, task.replace(task.lab, "a", "better"))

    stale = browser.post(page, form | {"confirmed": "yes"}, follow=True)

    assert "has been replaced since" in stale.text
    form |= {"confirmed": "yes", "digest": task.runs("digest")["a"]}
    assert [browser.post(page, form).status_code for _ in range(2)] == [302, 302]
    assert task.runs("name") == {}


def test_a_new_name_must_be_free_and_in_a_private_team_keeps_its_prefix(task):
    task.campaign.change(teams_see_each_other=False)
    task.submit(task.lab, "a", "b")
    task.submit(task.shop, "best")

    def rename(name):
        return task.call(task.lab, "PATCH", "runs/Lab: a/", name=name)

    assert [rename(name).status_code for name in ("b", "x//y", "")] == [409, 400, 400]
    assert "stop working" in task.preview(task.lab, "PATCH", "runs/Lab: a/", name="best")
    assert rename("best").json()["name"] == "Lab: best"


def test_a_renamed_team_keeps_its_invitations_and_the_files_in_the_queue(task):
    page = task.owner.browser().post("/projects/trial/teams/", {"action": "invite", "team": "lab"})
    sent, lab = task.send(task.lab, "a"), task.team("Lab")
    assert task.call(task.owner, "PATCH", lab, name="SHOP").status_code == 409

    task.campaign.change(lab, name="Institute")

    Person("guest").post(f"links/{page.context['new_link'].split('/')[-2]}/join/")
    task.receipts(task.lab, sent)
    teams = [(t["name"], t["people"], t["runs"]) for t in task.campaign.get("teams/")["results"]]
    assert teams == [("Institute", ["guest", "lab"], 1), ("Shop", ["shop"], 0)]


def test_a_removed_team_leaves_its_people_and_runs_and_ends_its_invitations(task):
    task.submit(task.lab, "a")
    task.owner.post(f"{task.path}invitations/", roles=["researcher"], team="Lab")
    sent, lab = task.send(task.lab, "b"), task.team("Lab")
    assert "1 invitation link stops working" in task.preview(task.owner, "DELETE", lab)

    assert task.call(task.owner, "DELETE", lab).status_code == 204

    task.receipts(task.lab, sent)
    assert task.runs("team") == {"a": None, "b": None}
    assert task.campaign.get("invitations/")["count"] == 0
    assert [team["name"] for team in task.campaign.get("teams/")["results"]] == ["Shop"]


def test_a_teams_name_stays_text_on_its_pages_and_its_rename_is_asked_first(task):
    browser, page = task.owner.browser(), f"/{task.path}{task.team('Lab')}"
    form = {"action": "rename", "name": "<i>Lab"}

    asked = browser.post(page, form)

    assert "Lab is called &lt;i&gt;Lab" in asked.text
    assert task.campaign.get(task.team("Lab"))["people"] == ["lab"]
    browser.post(page, form | {"confirmed": "yes"})
    invited = browser.post(f"/{task.path}teams/", {"action": "invite", "team": "<i>Lab"})
    assert "one member of &lt;i&gt;Lab" in invited.text
    assert "<i>" not in invited.text + browser.get(page).text


def test_removing_a_run_says_that_its_verdicts_stay_and_they_do(task):
    task.submit(task.lab, "a", "b", "c")
    task.campaign.do("releases/", name="v1", file=upload("1 0 a 1\n"))
    project = Run.objects.first().project
    decision = project.decisions.create(title="Ship", split="all", criteria={}, under_seal=False)
    ids = list(Run.objects.order_by("name").values_list("pk", flat=True))
    decision.verdicts.create(release=project.releases.get(), account={}, run_ids=ids, topics=[])

    told = {name: task.preview(task.lab, "DELETE", f"runs/{name}/") for name in "bc"}
    task.call(task.lab, "DELETE", "runs/b/")

    assert ["Verdicts" in told[name] for name in "bc"] == [True, False]
    assert "Its scores on 1 release" in told["b"]
    assert decision.verdicts.count() == 1
