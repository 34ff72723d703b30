"""Building a scene once for a file of tests, and giving each test a copy of its own."""

import io
import pickle
from functools import cache, wraps
from pathlib import Path
from types import SimpleNamespace

from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection
from django.db.models import FileField

# Set by conftest.py for each test.
now = SimpleNamespace(scenes=None, monkeypatch=None)


def remembered(build):
    """Asked again with the same arguments and the same rows, put back what it made then.

    That is the rows, the stored files that they name, and a copy of the result. So `build` must
    change nothing else, and its arguments and result must be fit for pickle. A test that has
    used `monkeypatch`, uses `settings` or `caplog`, or really commits, always builds anew.
    """

    @wraps(build)
    def build_or_put_back(*args, **named):
        scenes = now.scenes
        if scenes is None or any(vars(now.monkeypatch).values()) or not connection.in_atomic_block:
            return build(*args, **named)
        given, asked, before = [*args, *named.values()], _pickled((args, named)), _rows()
        if (key := (build, asked, repr(before))) in scenes:
            tables, files, result = scenes[key]
            _put_back(tables, files)
        else:
            result = _pickled(build(*args, **named), given)
            tables = {model: rows for model, rows in _rows().items() if rows != before[model]}
            if _pickled((args, named)) == asked:
                scenes[key] = tables, _files(), result
        # A copy the first time too, so that no test depends on being the first.
        reader = pickle.Unpickler(io.BytesIO(result))
        reader.persistent_load = given.__getitem__
        return reader.load()

    return build_or_put_back


def _pickled(value, given=()):
    """Where it holds one of `given`, only the place of that is written."""
    places = {id(each): place for place, each in enumerate(given)}
    writer = pickle.Pickler(written := io.BytesIO())
    writer.persistent_id = lambda each: places.get(id(each))
    writer.dump(value)
    return written.getvalue()


@cache
def _columns(model):
    return ", ".join(f'"{f.column}"' for f in model._meta.concrete_fields if not f.generated)


def _rows():
    with connection.cursor() as cursor:
        return {
            each: cursor.execute(f"SELECT {_columns(each)} FROM {each._meta.db_table}").fetchall()
            for each in apps.get_models(include_auto_created=True)
        }


def _files():
    paths = (
        Path(settings.MEDIA_ROOT, name)
        for model in apps.get_models()
        for field in model._meta.fields
        if isinstance(field, FileField)
        for name in model._base_manager.values_list(field.name, flat=True)
        if name
    )
    return {path: path.read_bytes() for path in paths if path.exists()}


def _put_back(tables, files):
    with connection.cursor() as cursor:
        for model, rows in tables.items():
            table = model._meta.db_table
            cursor.execute(f"DELETE FROM {table}")
            if rows:
                places = ", ".join(["%s"] * len(rows[0]))
                insert = f"INSERT INTO {table} ({_columns(model)}) VALUES ({places})"
                cursor.executemany(insert, rows)
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
