"""The real commands, on a data folder of a test's own.

With TEST_DATABASE_URL and TEST_REDIS_URL, each folder also has a database, workers and beat.
"""

import atexit
import hashlib
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from itertools import takewhile
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[1]
COMMAND = Path(sys.executable).with_name("qrelsmith")
SERVICES = {
    name: url for name in ("DATABASE_URL", "REDIS_URL") if (url := os.environ.get(f"TEST_{name}"))
}
needs_services = pytest.mark.skipif(
    len(SERVICES) < 2, reason="It needs PostgreSQL and Redis: run `make test-scaled`."
)


def environment_for(folder):
    """For any command that is to share the folder's installation."""
    own = {"DATABASE_URL": _database_for(str(folder))} if "DATABASE_URL" in SERVICES else {}
    return {**os.environ, **SERVICES, **own}


@contextmanager
def running(command, folder, *options, **environment):
    """A command beside the test. It must print no traceback."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [COMMAND, command, "--data", folder, *options],
            stdout=log,
            stderr=log,
            env=environment_for(folder) | environment,
        )
        try:
            yield process
        finally:
            process.terminate()
            process.wait()
        log.seek(0)
        assert "Traceback" not in (printed := log.read()), printed


@contextmanager
def server(command, folder, port=0, *, options=(), jobs=True, **environment):
    """Run `serve` or `demo`, by default on a free port, and give the addresses that it prints."""
    arguments = [COMMAND, command, "--data", folder, "--port", str(port), *options]
    with ExitStack() as started:
        process = started.enter_context(
            subprocess.Popen(
                arguments,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                env=environment_for(folder) | environment,
            )
        )
        try:
            greeting = "".join(takewhile(lambda line: "Ctrl+C" not in line, process.stdout))
            addresses = re.findall(r"https?://\S+", greeting)
            assert addresses, greeting
            if jobs and command == "serve" and "REDIS_URL" in SERVICES:
                for other in ("worker", "beat"):
                    started.enter_context(running(other, folder, **environment))
            yield addresses
        finally:
            process.terminate()
        assert "Traceback" not in (printed := process.stdout.read()), printed


def migrated(folder, *, sqlite=False):
    """Give a new folder an empty database, which saves its first command the migrating."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if sqlite or "DATABASE_URL" not in SERVICES:
        shutil.copy(_template(sqlite=True), folder / "qrelsmith.sqlite3")
    else:
        name = _database_for(str(folder)).rpartition("/")[2]
        template = _template(sqlite=False)
        _administer(f"DROP DATABASE {name}")
        _administer(f"CREATE DATABASE {name} TEMPLATE {template}")
    return folder


@cache
def _template(*, sqlite):
    """The file, or the name, of a database that a real command has migrated.

    It is kept between runs, for as long as the migrations and the locked packages are the same.
    """
    sources = [ROOT / "uv.lock", *sorted(ROOT.glob("*/migrations/*.py"))]
    version = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
    kept = ROOT / ".pytest_cache" / "migrated"
    kept.mkdir(parents=True, exist_ok=True)
    file, name = kept / f"{version}.sqlite3", f"test_qrelsmith_template_{version}"
    with FileLock(kept / "lock"), tempfile.TemporaryDirectory(dir=kept) as folder:
        if sqlite and not file.exists():
            _migrate(folder, "")
            with closing(sqlite3.connect(Path(folder, "qrelsmith.sqlite3"))) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            Path(folder, "qrelsmith.sqlite3").rename(file)
        if not sqlite and not _administer(f"SELECT FROM pg_database WHERE datname = '{name}'"):
            url = _database_for(folder)
            _migrate(folder, url)
            _administer(f"CREATE DATABASE {name} TEMPLATE {url.rpartition('/')[2]}")
    return file if sqlite else name


def _migrate(folder, url):
    command = [COMMAND, "user", "link", "nobody", "--data", folder]
    environment = {name: value for name, value in os.environ.items() if "QRELSMITH" not in name}
    ended = subprocess.run(
        command, env=environment | {"DATABASE_URL": url}, capture_output=True, text=True
    )
    assert (ended.returncode, "nobody" in ended.stderr) == (2, True), ended.stderr


@cache
def _database_for(folder):
    name = f"test_qrelsmith_{hashlib.sha256(folder.encode()).hexdigest()[:16]}"
    _administer(f"CREATE DATABASE {name}")
    atexit.register(_administer, f"DROP DATABASE {name} WITH (FORCE)")
    return urlsplit(SERVICES["DATABASE_URL"])._replace(path=f"/{name}").geturl()


def _administer(statement):
    with psycopg.connect(SERVICES["DATABASE_URL"], autocommit=True) as database:
        return database.execute(statement).rowcount
