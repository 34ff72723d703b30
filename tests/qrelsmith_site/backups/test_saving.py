import io
import json
from datetime import UTC, datetime
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import FileField, JSONField, Value

from judging.models import Release
from pooling.models import Pool
from projects.models import Job, Project, Upload
from qrelsmith.errors import InputError
from qrelsmith_site.backups import saving
from tests.qrelsmith_site.budget_scene import FILLED
from tests.qrelsmith_site.test_access import usual_scene
from tests.workflows.undoing.filling import fill_empty_tables
from tests.workflows.undoing.test_deleting import own_models
from workflows.archiving import rows

MODELS = apps.get_models(include_auto_created=True)


def stored(text):
    upload = Upload(project=Project.objects.get(), filename=text)
    upload.file.save("upload", ContentFile(text.encode()))
    return upload


def reloaded(model):
    lines = [line for batch in rows.dump(model) for line in batch]
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {model._meta.db_table}")
    return rows.load(model, list(rows.columns_of(model)), lines)


def deleting_as_files_are_read(monkeypatch, delete):
    chunks_of = saving._chunks_of
    monkeypatch.setattr(saving, "_chunks_of", lambda name: (delete(), chunks_of(name))[1])


def test_a_row_of_every_model_comes_back_as_it_was(db):
    usual_scene()
    fill_empty_tables(Project.objects.get(), own_models())
    Job.objects.update(
        title='\\N\t"😀"\r\n\u2028\\u0000',
        arguments={"b": [0.1, 2**63, "😀"], "a": "\\u0000"},
        result=Value(None, JSONField()),
        progress=1 / 3,
        created=datetime(2026, 3, 29, 1, 30, 0, 1, UTC),
    )
    figures = apps.get_app_config("evaluation").get_models()
    next(each for each in figures if hasattr(each, "figures")).objects.update(figures=b"\0\xff\\")
    before = {model: list(model._base_manager.order_by("pk").values()) for model in MODELS}

    assert [model for model in MODELS if reloaded(model)] == []

    assert {model: list(model._base_manager.order_by("pk").values()) for model in MODELS} == before
    assert not Job.objects.filter(result__isnull=True).exists()


def test_samples_and_a_models_lines_are_saved_with_the_other_files(db):
    pool = Pool.objects.get(number=usual_scene().ids["sampled"])
    release = Release.objects.get(name=FILLED)
    files = [pool.sample, release.sample, release.sampled_qrels, release.model_qrels]

    _, lost = saving.save(written := io.BytesIO())

    assert lost == []
    for each in files:
        with each.open("rb"):
            assert ZipFile(written).read(f"files/{each.name}") == each.read() != b""


def test_nul_is_replaced_only_where_the_database_cannot_hold_it(campaign):
    Project.objects.get().jobs.create()
    columns = list(rows.columns_of(Job))
    row = dict(zip(columns, json.loads(list(rows.dump(Job))[-1][0]), strict=True))
    row |= {"title": "a\0b", "arguments": json.dumps({"said": ["\0", "\ud800"]})}
    Job.objects.all().delete()

    mended = rows.load(Job, columns, [json.dumps(list(row.values())).encode()])

    assert (mended, *Job.objects.values_list("title", "arguments").get()) == {
        "sqlite": ({}, "a\0b", {"said": ["\0", "\ud800"]}),
        "postgresql": ({"title": 1, "arguments": 1}, "a\ufffdb", {"said": ["\ufffd"] * 2}),
    }[connection.vendor]


def test_no_model_has_a_field_that_a_backup_would_get_wrong():
    fields = [field for model in MODELS for field in rows.columns_of(model).values()]

    # SQLite holds a duration as a number, and PostgreSQL would read that as seconds.
    assert [field for field in fields if field.get_internal_type() == "DurationField"] == []
    assert all(each.storage is default_storage for each in fields if isinstance(each, FileField))


def test_a_file_that_is_deleted_during_a_backup_makes_it_start_again(campaign, monkeypatch):
    kept, doomed, file = stored("kept"), stored("doomed"), io.BytesIO()

    def delete():
        default_storage.delete(doomed.file.name)
        Upload.objects.filter(pk=doomed.pk).delete()

    deleting_as_files_are_read(monkeypatch, delete)
    manifest, lost = saving.save(file)

    assert (list(manifest.files), lost) == ([kept.file.name], [])
    assert manifest.tables["projects_upload"].rows == 1
    assert manifest.tables["projects_upload"].last_id == doomed.pk
    assert ZipFile(file).read(f"files/{kept.file.name}") == b"kept"


def test_a_backup_gives_up_if_files_keep_going(campaign, monkeypatch):
    monkeypatch.setattr(saving, "ATTEMPTS", 1)
    doomed = stored("doomed")
    deleting_as_files_are_read(monkeypatch, lambda: default_storage.delete(doomed.file.name))

    with pytest.raises(InputError, match="no backup was made"):
        saving.save(io.BytesIO())


def test_a_file_that_the_storage_has_lost_is_named_and_the_rest_is_saved(campaign):
    kept, gone = stored("kept"), stored("gone")
    default_storage.delete(gone.file.name)

    manifest, lost = saving.save(io.BytesIO())

    assert (list(manifest.files), lost) == ([kept.file.name], [gone.file.name])
