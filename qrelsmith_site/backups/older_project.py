"""A process that brings a project's archive up to this version: OLD.zip NEW.zip.

It restores the archive beside itself, as an installation of that one project, and migrates that.
"""

import sys
from pathlib import Path

from qrelsmith.errors import InputError
from qrelsmith_site.data_folder import set_up_django, told_plainly
from workflows.archiving.archive import PROJECT, Archive, verified


def upgrade(archive: Archive, target: Path) -> None:
    from projects.models import Project
    from qrelsmith_site.backups.restoring import fill
    from qrelsmith_site.backups.upgrading import migrate
    from workflows.archiving.fitting import require_tables
    from workflows.archiving.schema import Schema
    from workflows.moving.exporting import write

    schema, manifest = Schema(), archive.manifest
    migrations = schema.with_dependencies(manifest.migrations)
    models = {name: m for name, m in schema.tables(migrations).items() if name in manifest.tables}
    require_tables(archive, models)
    schema.migrate_to(migrations)
    fill(archive, models, list(manifest.files))
    migrate()
    with target.open("wb") as file:
        write(Project.objects.get(), file)


if __name__ == "__main__":
    old, new = map(Path, sys.argv[1:])
    try:
        with verified(old, PROJECT) as found, told_plainly(old.parent):
            set_up_django(old.parent / "data")
            upgrade(found, new)
    except InputError as error:
        sys.exit(error.cause)
