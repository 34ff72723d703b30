"""In the default mode, a large project's figures are worked out beside the server."""

import os
import signal
import time
from pathlib import Path

import pytest

from benchmarks.driving import new_project
from benchmarks.project_size import stock
from projects.kept_figures import LARGE
from tests.serving import SERVICES, migrated

pytestmark = pytest.mark.skipif(
    bool(SERVICES) or not Path("/proc/self").exists(), reason="It is of the default mode on Linux."
)


def second_processes(folder):
    """Only those of this test's server."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if b"second_process" in (process / "cmdline").read_bytes():
                variables = (process / "environ").read_bytes().split(b"\0")
                found += [int(process.name)] * (f"QRELSMITH_DATA={folder}".encode() in variables)
        except OSError:
            continue
    return found


def until_gone(folder):
    deadline = time.monotonic() + 30
    while second_processes(folder):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_it_starts_for_a_large_project_is_replaced_and_ends_with_the_server(tmp_path):
    with new_project(str(migrated(tmp_path))) as project:
        stock(project, topics=LARGE // 1000 + 1, docs=1000)
        project.wait_until_idle()
        assert second_processes(tmp_path) == []
        project.finish(project.post("pools/", depth=1000))
        project.wait_until_idle()
        [first] = second_processes(tmp_path)

        os.kill(first, signal.SIGKILL)
        until_gone(tmp_path)
        project.finish(project.send("releases/", ["0 0 d0 1"], name="v1"))
        project.wait_until_idle()

        assert len(second_processes(tmp_path)) == 1
        project.finish(project.send("runs/", ["0 Q0 d0 1 1 late"]))
        project.wait_until_idle()

        assert len(second_processes(tmp_path)) == 2
        assert len(project.get("releases/v1/scores/")["results"]) == 2
        assert {job["state"] for job in project.get("jobs/")["results"]} == {"done"}
    until_gone(tmp_path)
