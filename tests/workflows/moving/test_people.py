"""Who may export and import, what travels of a person, and whose account they get."""

import io
from zipfile import ZipFile

import pytest
from django.test import Client

from judging.models import Judgment
from projects import accounts
from projects.job_execution import RunningJob
from projects.models import AccessLink, ApiToken, Project, User
from projects.models.corpora import Attachment, Corpus
from projects.models.hosts import AllowedHost
from tests.campaign import body_of, run_jobs, upload
from tests.judging import steps
from tests.remembering import remembered
from tests.workflows.moving.projects_to_move import administrator, exported, send


@pytest.fixture
@remembered
def team(campaign):
    campaign.ann, campaign.bob = steps.pooled(campaign, votes=3, people=["ann", "bob"])
    steps.vote(campaign, campaign.ann, 1, comment="by ann")
    steps.vote(campaign, campaign.bob, 2, comment="by bob")
    run_jobs()
    campaign.admin = administrator()
    return campaign


def imported(team, archive=None, **fields):
    sent = send(team.admin, archive or exported(team), slug="copy", **fields)
    assert sent.status_code == 201, sent.content
    return {each["name"]: (each["account"], each["new"]) for each in sent.json()["people"]}


def authors():
    said = Judgment.objects.filter(assignment__item__project__slug="copy")
    return dict(said.values_list("comment", "assignment__assessor__user__username"))


def named_on_the_trail(slug="copy"):
    events = Project.objects.get(slug=slug).audit_events.filter(action="roles changed")
    return [event.detail["username"] for event in events.order_by("pk")[:2]]


def everything_in(archive):
    with ZipFile(io.BytesIO(archive)) as zipped:
        return b"".join(map(zipped.read, zipped.namelist())).decode(errors="replace")


def erase(team, name):
    erased = team.admin.post(f"users/{name}/erase/", name=name)
    assert erased.status_code < 300, erased.content


def test_no_secret_and_nobody_from_elsewhere_travels(team, settings):
    team.owner.post(f"{team.path}invitations/", roles=["assessor"])
    accounts.rename(team.admin.user, "outsider", by=team.admin.user)
    User.objects.update(password="a-hash", email="someone@example.org")
    project, corpus = Project.objects.get(), Corpus.objects.create(name="web", path="/srv/web")
    corpus.projects.add(project)
    Attachment.objects.create(project=project, corpus=corpus)
    AllowedHost.objects.create(origin="https://example.org", allowed_by=team.admin.user)
    project.endpoints.create(name="our engine", settings={}, sealed="a-credential")
    secrets = [each.digest for kind in (ApiToken, AccessLink) for each in kind.objects.all()]
    secrets += ["a-hash", "example.org", "/srv/web", "a-credential"]
    secrets += [settings.SECRET_KEY, str(settings.DATA_DIR)]

    held = everything_in(exported(team))

    assert [each for each in [*secrets, "outsider", "administrator"] if each in held] == []
    assert "by ann" in held
    assert "our engine" in held


def test_a_job_that_failed_does_not_give_away_a_path_of_the_server(team, monkeypatch):
    def lost(_):
        raise FileNotFoundError("/srv/private/upload")

    monkeypatch.setattr(RunningJob, "open_upload", lost)
    assert "/srv/private" in team.job("topics/", file=upload("u\tcoffee\n"))["error"]

    held = everything_in(exported(team))

    assert "/srv/private" not in held
    assert "Something went wrong on the server." in held


def test_a_shared_name_gives_nobody_the_project(team):
    User.objects.filter(username="bob").update(is_superuser=True)

    people = imported(team)

    assert people == {name: (f"{name}-2", True) for name in ("ann", "bob", "trial-owner")}
    assert authors() == {"by ann": "ann-2", "by bob": "bob-2"}
    for person in (team.ann, team.owner, team.admin):
        assert person.get("projects/copy/").status_code == 404
    for new in User.objects.filter(username__endswith="-2"):
        assert not any([new.has_usable_password(), new.is_superuser, new.email, new.invited_by])


def test_a_new_account_gets_in_by_a_link_and_finds_its_work(team):
    imported(team)
    link = team.admin.post("users/ann-2/reset-link/").json()["url"]

    (browser := Client()).post(link, {"action": "redeem", "password": "a long and new phrase"})

    assert browser.get("/projects/copy/").status_code == 200
    token = accounts.create_token(User.objects.get(username="ann-2"), name="new")[1]
    mine = Client(headers={"Authorization": f"Token {token}"}).get(
        "/api/v1/projects/copy/assignments/"
    )
    assert mine.json()["count"] == 1


def test_two_people_can_have_each_others_names(team):
    people = imported(team, same=["ann=bob", "bob=ANN", "trial-owner"])

    assert people["bob"] == ("ann", False)
    assert authors() == {"by ann": "bob", "by bob": "ann"}
    assert named_on_the_trail() == ["bob", "ann"]


def test_erasing_a_namesake_leaves_the_other_alone(team):
    imported(team)

    erase(team, "ann")
    erase(team, "bob-2")

    assert authors() == {"by ann": "ann-2", "": None}
    assert [name[:6] for name in named_on_the_trail()] == ["ann-2", "erased"]
    assert [name[:6] for name in named_on_the_trail("trial")] == ["erased", "bob"]


def test_an_erasure_finds_names_from_before_the_move(team):
    accounts.rename(team.ann.user, "anna", by=team.ann.user)
    archive = exported(team)
    erase(team, "anna")
    annabel = accounts.create_user("annabel")

    imported(team, archive, same=["anna=annabel"])

    assert named_on_the_trail()[0] == "ann"
    erase(team, annabel.username)
    trail = Project.objects.get(slug="copy").audit_events.values_list("detail")
    assert "ann" not in str(list(trail))


def test_someone_who_has_left_and_someone_suspended_arrive_so(team):
    team.add("carl", "assessor")
    team.owner.send("DELETE", f"{team.path}members/carl/")
    User.objects.filter(username="bob").update(is_active=False)
    run_jobs()

    assert imported(team)["carl"] == ("carl-2", True)
    assert not User.objects.get(username="carl-2").memberships.exists()
    assert User.objects.get(username="bob-2").is_suspended


@pytest.mark.parametrize(
    ("same", "told"),
    [
        (["anne=ann"], "Nobody in the archive is named 'anne'"),
        (["ann=nobody"], "no account named 'nobody'"),
        (["ann", "bob=ann"], "cannot both be ann"),
        (["ann", "ann=bob"], "'ann' is given two accounts"),
    ],
)
def test_a_mistake_about_people_is_named(team, same, told):
    refused = send(team.admin, exported(team), slug="copy", same=same)

    assert (refused.status_code, told in refused.json()["detail"]) == (400, True)


def test_only_an_owner_who_is_not_blinded_exports_and_it_is_recorded(team):
    researcher, overseer = team.add("rita", "researcher"), team.add("olga", "owner")
    steps.change(team, strict=True)
    run_jobs()

    callers = (team.owner, researcher, team.ann, team.admin, overseer)
    answers = [each.post(f"{team.path}archive/").status_code for each in callers]

    assert answers == [403, 403, 403, 404, 200]
    assert team.owner.browser().post(steps.page(team, "archive/")).status_code == 403
    [entry] = team.get("audit/", kind="download")["results"]
    assert (entry["action"], entry["actor"]) == ("project exported", "olga")


def test_an_owner_who_judges_is_no_longer_blind_to_what_the_archive_showed(team):
    assert "recorded as not blind" in team.preview("archive/")
    assert team.job("pools/1/overlap/", "PUT", judgments_per_item=2)["state"] == "done"
    assert team.next_assignment(team.owner) is None
    imported(team, same=["trial-owner"])

    for team.path in ("projects/trial/", "projects/copy/"):
        team.job("pools/1/overlap/", "PUT", judgments_per_item=3)
        steps.vote(team, team.owner, 3)

    assert list(Judgment.objects.filter(grade=3).values_list("blind", flat=True)) == [False, False]


def test_a_project_of_one_person_that_has_nothing_yet_moves(campaign):
    sent = send(administrator(), exported(campaign), slug="copy", same=["trial-owner"])

    assert sent.status_code == 201
    assert campaign.owner.get("projects/copy/rubric/").json()["levels"]


def test_only_an_administrator_imports(team):
    assert send(team.owner, exported(team), slug="copy").status_code == 403
    assert team.owner.browser().get("/import/").status_code == 403


def test_the_pages_export_list_the_people_and_import(team):
    archive = body_of(team.owner.browser().post(steps.page(team, "archive/")))
    browser = team.admin.browser()

    def post(**fields):
        return browser.post("/import/", {"file": upload(archive), **fields}, follow=True).text

    listed = post(action="look")
    mistaken = post(action="import", slug="copy", **{"account-of:ann": "nobody"})
    assert not Project.objects.filter(slug="copy").exists()
    done = post(action="import", slug="copy", **{"account-of:ann": "ann", "account-of:bob": ""})

    assert "New account: bob-2" in listed
    assert "is taken" in listed
    assert 'value="nobody"' in mistaken
    assert "It brought 2 new accounts" in done
    assert authors() == {"by ann": "ann", "by bob": "bob-2"}
