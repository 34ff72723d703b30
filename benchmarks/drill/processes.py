"""Starting processes, and killing them by their ids."""

import multiprocessing
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from benchmarks.drill.waiting import Stuck, wait_for
from qrelsmith_site import cli

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["benchmarks.drill.loaded", __name__])


class Process:
    def __init__(self, arguments: list[str], log: Path) -> None:
        self._arguments, self.log = arguments, log
        self._pid, self._printed_before = 0, 0
        self._is_running: Callable[[], bool] = lambda: False

    @property
    def pid(self) -> int | None:
        """None once it has ended, since the id may then be another process's."""
        return self._pid if self._is_running() else None

    @property
    def printed(self) -> str:
        """Since its latest start."""
        return self.log.read_bytes()[self._printed_before :].decode(errors="replace")

    def start(self) -> None:
        self.log.touch()
        self._printed_before = self.log.stat().st_size
        self._pid, self._is_running = self._launch()

    def kill(self) -> None:
        """With its children. It is stopped first, so that it neither forks nor reaps any."""
        if not (pid := self.pid):
            raise Stuck(f"It had ended before it was killed: see {self.log}")
        os.kill(pid, signal.SIGSTOP)
        wait_for("it to stop", lambda: _state_of(pid) in "TZ", every=0.001)
        children = _children_of(pid)
        for each in (*children, pid):
            os.kill(each, signal.SIGKILL)
        wait_for("it to end", lambda: not self.pid, every=0.01)
        wait_for("its children to end", lambda: set(map(_state_of, children)) <= {"Z"})

    def stop(self) -> None:
        if self.pid:
            self.kill()

    def _launch(self) -> tuple[int, Callable[[], bool]]:
        raise NotImplementedError


class Command(Process):
    """One of qrelsmith's, forked from a process that has loaded the code and done nothing else."""

    def _launch(self) -> tuple[int, Callable[[], bool]]:
        process = _FORKS.Process(target=_run_command, args=(self._arguments, self.log))
        process.start()
        assert process.pid is not None
        return process.pid, process.is_alive


class Service(Process):
    def __init__(self, arguments: list[str], log: Path, **options: Any) -> None:
        super().__init__(arguments, log)
        self._options = options

    def stop(self) -> None:
        if pid := self.pid:
            os.kill(pid, signal.SIGINT)  # PostgreSQL then gives back its shared memory.
            with suppress(Stuck):
                wait_for("it to end", lambda: not self.pid)
        super().stop()

    def _launch(self) -> tuple[int, Callable[[], bool]]:
        with self.log.open("ab") as log:
            process = subprocess.Popen(self._arguments, stdout=log, stderr=log, **self._options)
        return process.pid, lambda: process.poll() is None


def _run_command(arguments: list[str], log: Path) -> None:
    with log.open("ab") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    sys.exit(cli.main(arguments))


def _status_of(pid: int | str) -> list[str]:
    """Its state, its parent and more. One that is gone counts as a zombie."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return ["Z", ""]


def _state_of(pid: int) -> str:
    return _status_of(pid)[0]


def _children_of(pid: int) -> list[int]:
    everyone = [each.name for each in Path("/proc").iterdir() if each.name.isdecimal()]
    return [int(each) for each in everyone if _status_of(each)[1] == str(pid)]
