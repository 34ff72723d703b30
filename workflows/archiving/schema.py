"""Which migrations a database is at, and its tables as they were at those."""

from collections.abc import Collection

from django.conf import settings
from django.db import connection
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from projects.models import Project, User
from qrelsmith.errors import InputError, quoted


class Schema:
    """As the database is when this is made. A migration is named `app.0001_initial`."""

    def __init__(self) -> None:
        self._executor = MigrationExecutor(connection)
        self._loader = self._executor.loader
        self.applied = sorted(map(".".join, self._loader.applied_migrations))

    def unknown(self, migrations: Collection[str]) -> list[str]:
        on_disk = self._loader.disk_migrations
        known = {*on_disk, *(key for each in on_disk.values() for key in each.replaces)}
        return sorted(set(migrations) - set(map(".".join, known)))

    def with_dependencies(self, migrations: Collection[str]) -> list[str]:
        graph = self._loader.graph
        nodes = (key for key in graph.nodes if ".".join(key) in migrations)
        needed = {".".join(each) for key in nodes for each in graph.forwards_plan(key)}
        return sorted({*migrations, *needed})

    def refuse_if_newer(self) -> None:
        if unknown := self.unknown(self.applied):
            raise InputError(
                f"its database is from a newer qrelsmith (it has the migration {quoted(unknown[0])}"
                "), and is left as it is. Upgrade qrelsmith, or restore an earlier backup.",
                file=str(settings.DATA_DIR),
            )

    def pending(self) -> list[Migration]:
        plan = self._executor.migration_plan(self._loader.graph.leaf_nodes())
        return [migration for migration, _ in plan]

    def migrate_to(self, migrations: Collection[str]) -> None:
        plan = [(each, False) for each in self.pending() if str(each) in migrations]
        if plan:
            self._executor.migrate([], plan=plan)

    def tables(self, migrations: Collection[str]) -> dict[str, type[Model]]:
        nodes = [key for key in self._loader.graph.nodes if ".".join(key) in migrations]
        if not nodes:
            return {}
        models = self._loader.project_state(nodes).apps.get_models(include_auto_created=True)
        stored = (model for model in models if model._meta.managed and not model._meta.proxy)
        return {model._meta.db_table: model for model in stored}

    def drop(self) -> None:
        # A migration that was killed may have made its tables and not been recorded.
        begun = [*self.applied, *map(str, self.pending()[:1])]
        ours = {*self.tables(self.applied), *self.tables(begun), "django_migrations"}
        with connection.schema_editor() as editor:
            for table in ours.intersection(connection.introspection.table_names()):
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


def is_empty() -> bool:
    """Whether there is no account and no project, as after a first start that nobody used."""
    present = connection.introspection.table_names()
    return not any(
        model._meta.db_table in present and model._base_manager.exists()
        for model in (User, Project)
    )
