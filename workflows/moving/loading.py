"""Writing an archive's rows and files under new ids, in batches that hold nobody up."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import FileField, JSONField, UUIDField

from projects.models import Project
from qrelsmith.errors import quoted
from workflows.archiving import rows
from workflows.archiving.archive import FILES, Archive
from workflows.moving import mentions, tables
from workflows.moving.ids import PublicIds, RowIds
from workflows.moving.mentions import Row
from workflows.moving.reading import batches_in, blaming_table, sound_batches_in
from workflows.moving.tables import Table

Link = tuple[int, int]
"""The old id that a row is to point to, and that row's new id."""


class Loader:
    def __init__(self, archive: Archive) -> None:
        """It reads every row once, so that most faults are found before anything is written."""
        self.archive, self.ids, self._public = archive, RowIds(), PublicIds()
        self.postponed: dict[tuple[Table, str], list[Link]] = defaultdict(list)
        self._mended: dict[str, Counter[str]] = defaultdict(Counter)
        self._stored: dict[str, str] = {}
        for model in tables.of_a_project():
            with blaming_table(archive, model):
                for batch in sound_batches_in(archive, model):
                    self._survey(model, batch)

    @property
    def notes(self) -> list[str]:
        return [note for each in self._mended.items() for note in rows.mendings(*each)]

    def read(self, model: Table) -> Iterator[list[Row]]:
        return batches_in(self.archive, model, self._mended[model._meta.db_table])

    def renumber(self, model: Table, batch: list[Row]) -> None:
        """After this, no value leads to a row or a file from before."""
        fields, key = rows.columns_of(model), str(model._meta.pk.column)
        postponed, ids = tables.order().postponed[model], self.ids
        links = {key: model} | tables.links_of(model)
        for column, value in tables.stand_ins(model).items():
            _change(batch, column, lambda *_, value=value: value)
        for column, to in links.items():
            if column not in postponed:
                _change(batch, column, lambda old, _, to=to: ids.of(to, old))
        for column in postponed:
            self.postponed[model, column] += (
                (row[column], row[key]) for row in batch if row[column] is not None
            )
            _change(batch, column, lambda *_: None)
        for column in _public_ids(model):
            _change(batch, column, lambda old, _: self._public.of(old))
        for column, rewrite in mentions.ROW_IDS.get(model, {}).items():
            change = _change_json if isinstance(fields[column], JSONField) else _change
            change(batch, column, lambda old, row, rewrite=rewrite: rewrite(old, ids, row))
        for column in mentions.PUBLIC_IDS.get(model, ()):
            _change_json(batch, column, lambda old, _: self._public.within(old))

    def store_files(self, model: Table, batch: list[Row], project: Project) -> None:
        """All in the project's own folder, which goes with it if the import fails."""
        for column, field in rows.columns_of(model).items():
            if isinstance(field, FileField):
                _change(batch, column, lambda name, _: name and self._store(name, project))

    def link(self, model: Table, column: str, links: list[Link]) -> None:
        quote, meta, to = connection.ops.quote_name, model._meta, tables.links_of(model)[column]
        where = f"WHERE {quote(str(meta.pk.column))} = %s"
        with connection.cursor() as cursor:
            cursor.executemany(
                f"UPDATE {quote(meta.db_table)} SET {quote(column)} = %s {where}",
                [(self.ids.of(to, old), row) for old, row in links],
            )

    def _survey(self, model: Table, batch: list[Row]) -> None:
        if not model._meta.pk.is_relation:
            self.ids.note(model, [row[str(model._meta.pk.column)] for row in batch])
        for column in _public_ids(model):
            self._public.note(ids := [row[column] for row in batch])
            if not self._public.clash:
                self._public.clash = model._base_manager.filter(**{f"{column}__in": ids}).exists()

    def _store(self, name: str, project: Project) -> str:
        if name not in self._stored:
            # Those that the manifest lists have been checked for parts such as `..`.
            if FILES + name not in self.archive.manifest.sha256:
                raise ValueError(f"the file {quoted(name)} is missing")
            place = f"projects/{project.pk}/{re.sub(r'^projects/[0-9]+/', '', name)}"
            with self.archive.zipped.open(FILES + name) as member:
                content = File(member)
                content.size = self.archive.zipped.getinfo(FILES + name).file_size
                self._stored[name] = default_storage.save(place, content)
        return self._stored[name]


def insert(model: Table, batch: list[Row]) -> None:
    rows.insert(model, list(batch[0]), [list(row.values()) for row in batch])


def _public_ids(model: Table) -> list[str]:
    fields = rows.columns_of(model).items()
    return [name for name, field in fields if isinstance(field, UUIDField) and field.unique]


def _change(batch: list[Row], column: str, change: Any) -> None:
    for row in batch:
        if row[column] is not None:
            row[column] = change(row[column], row)


def _change_json(batch: list[Row], column: str, change: Any) -> None:
    def as_text(text: str, row: Row) -> str:
        return text if (value := json.loads(text)) is None else json.dumps(change(value, row))

    _change(batch, column, as_text)
