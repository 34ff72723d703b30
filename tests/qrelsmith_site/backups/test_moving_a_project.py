"""A project goes through real installations that have projects and accounts of their own."""

from pathlib import Path
from zipfile import ZipFile

import httpx

from tests.qrelsmith_site.backups.conftest import client, counts_when_idle
from tests.qrelsmith_site.backups.installations import Installation
from tests.serving import ROOT, server
from tests.workflows.moving.projects_to_move import (
    all_shown,
    asked_by,
    exported,
    rich_scene,
)

FIRST_FORMAT = Path(__file__).with_name("project-0.1.0.zip")
"""An export of `rich_scene` by the first version that could make one. Never replace it."""
LATER_MIGRATION = """
from django.db import migrations, models

def exclaim(apps, editor):
    louder = models.functions.Concat("name", models.Value("!"))
    apps.get_model("projects", "Project").objects.update(name=louder)

class Migration(migrations.Migration):
    dependencies = [("projects", "{last}")]
    operations = [migrations.RunPython(exclaim)]
"""


def test_the_api_shows_the_same_after_two_moves(db, tmp_path):
    """With the services, that is from PostgreSQL to SQLite and back."""
    scene = rich_scene()
    before = all_shown(scene, asked_by(scene.campaign.owner))
    (tmp_path / "first.zip").write_bytes(exported(scene.campaign))
    halfway = Installation(tmp_path / "halfway", sqlite=True).prepared()
    there = Installation(tmp_path / "there").prepared()
    halfway.run("project", "import", tmp_path / "first.zip")
    halfway.run("project", "export", "trial", tmp_path / "second.zip")
    tokens = dict(
        map(str.split, there.run("user", "add", "local", "trial-owner").splitlines()[-2:])
    )

    with server("serve", there.folder) as (address, *_):
        local, owner = (client(address, token) for token in tokens.values())
        local.post("projects/", json={"slug": "p", "name": "Theirs"})
        for what, text in {"topics": "t\ttea\n", "runs": "t Q0 d 1 1 run\n"}.items():
            local.post(f"projects/p/{what}/", files={"file": text.encode()})
        theirs = counts_when_idle(local)
        printed = there.run("project", "import", tmp_path / "second.zip", "--same", "trial-owner")

        def get(path):
            response = httpx.get(address + path[1:], headers=owner.headers, timeout=60)
            return response.status_code, response.content

        assert all_shown(scene, get) == before
        shown = owner.post("projects/trial/assignments/next/").json()
        owner.post(f"assignments/{shown['id']}/judgment/", json={"grade": 1})
        owner.post("projects/trial/releases/", json={"name": "v3", "provisional": True})
        assert (
            counts_when_idle(owner, "trial")["judgments"]
            == scene.campaign.counts()["judgments"] + 1
        )
        assert owner.get("projects/trial/releases/v3/qrels/").content
        assert counts_when_idle(local) == theirs
    assert "ann\tann\tnew\tassessor\n" in printed


def test_an_archive_of_the_first_version_goes_through_every_later_migration(tmp_path):
    last = max(path.stem for path in (ROOT / "projects/migrations").glob("0*.py"))
    (tmp_path / "later").mkdir()
    (tmp_path / "later/9999_later.py").write_text(LATER_MIGRATION.format(last=last))
    (tmp_path / "later/__init__.py").write_text(
        "import projects.migrations; __path__ += projects.migrations.__path__"
    )
    (tmp_path / "sitecustomize.py").write_text(
        "from django.conf import global_settings as s; s.MIGRATION_MODULES = {'projects': 'later'}"
    )
    there = Installation(tmp_path / "there").prepared()
    there.environment["PYTHONPATH"] = str(tmp_path)

    for slug in ("one", "two"):
        there.run("project", "import", FIRST_FORMAT, "--slug", slug)

    # The second's migration has not reached the first.
    assert there.values("SELECT name FROM projects_project") == ["Trial!", "Trial!"]
    with ZipFile(FIRST_FORMAT) as zipped:
        files = [zipped.read(name) for name in zipped.namelist() if name.startswith("files/")]
        judgments = len(zipped.read("tables/judging_judgment.jsonl").splitlines())
    assert sorted(there.files().values()) == sorted(files * 2)
    assert there.values("SELECT count(*) FROM judging_judgment") == [2 * judgments]
