"""Installations in folders of their own, and the real commands on them."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from hashlib import sha256
from zipfile import ZipFile

import psycopg

from tests.serving import SERVICES, environment_for, migrated

MANIFEST = "qrelsmith-backup.json"
_MAIN = "import sys; from qrelsmith_site.cli import main; sys.exit(main(sys.argv[1:]))"


class Installation:
    """On PostgreSQL where the tests have one, unless `sqlite` is set."""

    def __init__(self, folder, *, sqlite=False):
        self.folder, self.sqlite = folder, sqlite or not SERVICES
        self.environment = dict(os.environ) if self.sqlite else environment_for(folder)

    def start(self, *arguments, first=""):
        """`first` is Python that the process runs before the command."""
        line = [sys.executable, "-c", f"{first}\n{_MAIN}", *arguments, "--data", self.folder]
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(line, env=self.environment, **output)

    def run(self, *arguments, code=0, first=""):
        with self.start(*arguments, first=first) as process:
            printed = process.stdout.read()
        assert process.returncode == code, printed
        return printed

    def refusal(self, *arguments, first=""):
        (line,) = self.run(*arguments, code=2, first=first).splitlines()
        return line

    def connect(self):
        if self.sqlite:
            return closing(sqlite3.connect(self.folder / "qrelsmith.sqlite3", isolation_level=None))
        return psycopg.connect(self.environment["DATABASE_URL"], autocommit=True)

    def sql(self, statement):
        with self.connect() as database:
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def values(self, statement):
        return [value for (value,) in self.sql(statement)]

    def files(self):
        root = self.folder / "files"
        found = (path for path in root.rglob("*") if path.is_file())
        return {str(path.relative_to(root)): path.read_bytes() for path in found}

    def prepared(self):
        """As after a first start."""
        migrated(self.folder, sqlite=self.sqlite)
        return self

    def migrate(self):
        assert "nobody" in self.run("user", "link", "nobody", code=2).splitlines()[-1]
        return self


def contents(archive):
    with ZipFile(archive) as zipped:
        members = {name: zipped.read(name) for name in zipped.namelist()}
    return json.loads(members.pop(MANIFEST)), members


def written(path, manifest, members):
    """With checksums that are right."""
    checksums = {name: sha256(content).hexdigest() for name, content in members.items()}
    with ZipFile(path, "w") as zipped:
        for name, content in members.items():
            zipped.writestr(name, content)
        zipped.writestr(MANIFEST, json.dumps(manifest | {"sha256": checksums}))
    return path
