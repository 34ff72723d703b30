"""The real commands, on a data folder of a test's own.

With TEST_DATABASE_URL and TEST_REDIS_URL, each folder also has a database, workers and beat.
"""

import atexit
import hashlib
import os
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import takewhile
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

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


@cache
def _database_for(folder):
    name = f"test_qrelsmith_{hashlib.sha256(folder.encode()).hexdigest()[:16]}"
    _administer(f"CREATE DATABASE {name}")
    atexit.register(_administer, f"DROP DATABASE {name} WITH (FORCE)")
    return urlsplit(SERVICES["DATABASE_URL"])._replace(path=f"/{name}").geturl()


def _administer(statement):
    with psycopg.connect(SERVICES["DATABASE_URL"], autocommit=True) as database:
        database.execute(statement)
