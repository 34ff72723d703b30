"""Deleting a project leaves the installation as it was before the project, but for accounts."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import FileField
from django.utils import timezone

from judging import freezing
from projects.job_runner import run_next
from projects.models import Job, JobState, Lane, Project, User
from qrelsmith_site.celery import app
from tests.campaign import Campaign, run_jobs, upload
from tests.judging import steps
from tests.workflows.undoing.filling import fill_empty_tables
from workflows.undoing import clearing
from workflows.undoing.belongings import all_below

OF_THE_INSTALLATION = {
    *("User", "FormerUsername", "ApiToken", "Identity", "UnconfirmedAddress"),
    *("User_groups", "User_user_permissions", "AllowedHost", "Corpus"),
}


def own_models():
    return [
        model
        for model in apps.get_models(include_auto_created=True)
        if not model._meta.app_config.name.startswith(("django.", "axes"))
        and model.__name__ not in OF_THE_INSTALLATION
    ]


def everything():
    rows = {model: list(model._base_manager.order_by("pk").values_list()) for model in own_models()}
    return rows, sorted(Path(settings.MEDIA_ROOT).rglob("*"))


def busy(slug):
    campaign = Campaign(slug)
    [campaign.judge] = steps.pooled(campaign, {"t": ["a", "b"]}, people=[f"{slug}-judge"])
    steps.import_votes(campaign, a=[0, 3])
    campaign.rule_all(campaign.owner, lambda *_: 1)
    campaign.do("releases/", name="v1", provisional=True)
    return campaign


def delete(campaign, name=None):
    return campaign.owner.post(f"{campaign.path}delete/", name=name or campaign.slug.title())


@pytest.fixture(autouse=True)
def own_files(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path


def test_every_model_belongs_to_a_project_or_to_the_installation():
    assert set(own_models()) == all_below(Project)


def test_every_row_and_file_goes_and_another_project_is_untouched(monkeypatch):
    busy("other")
    fill_empty_tables(Project.objects.get(), own_models())
    before = everything()
    campaign = busy("doomed")
    project = Project.objects.get(slug="doomed")
    fill_empty_tables(project, own_models(), beyond=before[0])
    default_storage.save(f"projects/{project.pk}/runs/left-by-a-crash", ContentFile(b"x"))
    accounts, during = User.objects.count(), everything()
    assert [model for model in before[0] if during[0][model] == before[0][model]] == []
    monkeypatch.setattr(clearing, "ROWS_AT_ONCE", 2)
    monkeypatch.setattr(clearing, "TURN_SECONDS", 0.02)

    assert delete(campaign).status_code == 204
    run_jobs()

    assert everything() == before
    assert User.objects.count() == accounts


def test_turns_that_are_out_of_time_at_once_still_come_to_an_end(monkeypatch):
    monkeypatch.setattr(clearing, "TURN_SECONDS", 0)
    delete(Campaign("doomed"))

    for _ in range(20):
        run_next(app, Lane.CHANGES)

    assert not Project.objects.exists()


def test_a_file_goes_wherever_it_is_kept():
    campaign = busy("doomed")
    fill_empty_tables(Project.objects.get(), own_models())
    for model in own_models():
        for field in (each for each in model._meta.fields if isinstance(each, FileField)):
            name = default_storage.save(f"elsewhere-{field.name}", ContentFile(b"x"))
            model._base_manager.filter(pk=model._base_manager.first().pk).update(
                **{field.name: name}
            )

    delete(campaign)
    run_jobs()

    assert [path for path in everything()[1] if path.is_file()] == []


def test_it_is_gone_for_everyone_before_any_row_is_and_its_jobs_never_run():
    campaign = busy("doomed")
    held = steps.take(campaign, campaign.judge)
    secret = campaign.owner.post(f"{campaign.path}invitations/", roles=["assessor"]).json()["url"]
    waiting = campaign.owner.post(f"{campaign.path}topics/", file=upload("9\tq\n")).json()["job"]

    delete(campaign)

    assert Job.objects.get(public_id=waiting).state == JobState.FAILED
    assert campaign.owner.get("projects/").json()["count"] == 0
    assert "Doomed" not in campaign.judge.browser().get("/").text
    answers = [
        campaign.owner.get(campaign.path),
        campaign.owner.get(f"jobs/{waiting}/"),
        campaign.owner.browser().get(secret),
        steps.send(campaign.judge, held, 1),
        delete(campaign),
    ]
    assert [each.status_code for each in answers] == [404] * 5
    successor = Campaign("doomed", owner=campaign.owner)
    assert successor.counts()["topics"] == 0
    assert Project.objects.get().slug == "doomed"


def test_a_job_that_is_running_publishes_nothing_and_leaves_nothing(monkeypatch):
    def write_and_delete(*arguments):
        written = write(*arguments)
        assert delete(campaign).status_code == 204
        return written

    empty, campaign, write = everything()[0], Campaign("doomed"), freezing.write_release
    monkeypatch.setattr(freezing, "write_release", write_and_delete)
    campaign.owner.post(f"{campaign.path}releases/", name="v1", file=upload("t 0 a 1\n"))

    run_next(app, Lane.CHANGES)
    assert not Project.objects.get(deleted=True).releases.exists()
    run_jobs()

    assert everything() == (empty, [Path(settings.MEDIA_ROOT, "projects")])


def test_clearing_goes_on_after_a_crash_and_after_it_has_given_up(monkeypatch):
    class Crash(BaseException):
        pass

    def failing(error, after):
        calls = iter(range(after))

        def delete_rows(*rows):
            if next(calls, None) is None:
                raise error
            original(*rows)

        monkeypatch.setattr(clearing, "_delete", delete_rows)

    original, empty = clearing._delete, everything()[0]
    delete(busy("doomed"))
    failing(Crash(), after=12)
    with pytest.raises(Crash):
        run_next(app, Lane.CHANGES)
    Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=1))
    failing(OSError("the disk is away"), after=3)
    run_jobs()
    assert Project.objects.get().jobs.latest("pk").state == JobState.FAILED
    monkeypatch.undo()

    clearing.resume()
    run_jobs()

    assert everything() == (empty, [Path(settings.MEDIA_ROOT, "projects")])


def test_it_counts_what_is_lost_only_so_far(monkeypatch):
    campaign = busy("doomed")
    monkeypatch.setattr("workflows.undoing.deleting._COUNTED", 1)

    told = campaign.owner.post(f"{campaign.path}delete/?preview=true").json()["changes"]

    assert "more than 1 item, more than 1 judgment, 1 ruling" in told[1]


def test_it_shows_what_is_lost_and_takes_nothing_but_the_name():
    campaign = busy("doomed")
    browser, address = campaign.owner.browser(), steps.page(campaign, "delete/")
    told = campaign.owner.post(f"{campaign.path}delete/?preview=true").json()["changes"]
    assert "1 run, 1 pool, 2 items, 2 judgments, 1 ruling, 1 release" in told[1]
    assert steps.page(campaign, "releases/v1/bundle/") in browser.get(address).text

    assert delete(campaign, "doomed").status_code == 400
    assert campaign.owner.post(f"{campaign.path}delete/").status_code == 400
    assert "Nothing was deleted" in browser.post(address, {"name": "Other"}).text
    assert campaign.counts()["releases"] == 1
    assert "has been deleted" in browser.post(address, {"name": " Doomed "}, follow=True).text
