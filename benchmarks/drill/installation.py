"""An installation of the drill's own: its processes, and its database as plain rows."""

import os
import pwd
import random
import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import httpx
import psycopg

from benchmarks.drill.processes import Command, Process, Service
from benchmarks.drill.waiting import Stuck, wait_for

SERVICES = ("postgresql", "redis")
LANES = ("changes", "consensus", "figures", "watch")
# The default is 15, for which each kill of a running job would have to wait.
JOB_SILENCE_SECONDS = 3


class Installation:
    """It sets this process's environment, which the fork server takes over once and for all."""

    def __init__(self, disk: Path, logs: Path, *, scaled: bool) -> None:
        self.scaled, self.data, self._logs = scaled, disk / "data", logs
        self.files = self.data / "files"
        self.processes: dict[str, Process] = {}
        self._disk, self._connection = disk, None
        self._ports = dict(zip(("web", "postgresql", "redis"), _free_ports(3), strict=True))
        self.address = f"http://127.0.0.1:{self._ports['web']}/"
        # Nothing in the shell may point these processes at another installation.
        foreign = ("QRELSMITH_", "DATABASE_URL", "REDIS_URL", "PG")
        for name in [name for name in os.environ if name.startswith(foreign)]:
            del os.environ[name]
        os.environ["QRELSMITH_DATA"] = str(self.data)
        os.environ["QRELSMITH_JOB_SILENCE"] = str(JOB_SILENCE_SECONDS)

    def start(self) -> None:
        if self.scaled:
            self._start_services()
        self._add("web", ["serve", "--port", str(self._ports["web"])])
        if self.scaled:
            self._add("beat", ["beat"])
            for lane in LANES:
                self._add(f"{lane} worker", ["worker", "--lane", lane])
        self.restore()

    def restore(self, *, may_have_ended: tuple[str, ...] = ()) -> None:
        """Start what was killed, and wait until it answers. Nothing else may have ended."""

        def is_up() -> bool:
            for name, process in self.processes.items():
                if not process.pid:
                    if name not in may_have_ended:
                        raise Stuck(f"{name} ended by itself: see {process.log}")
                    process.start()
            return all(map(self._answers, self.processes))

        wait_for("every process to answer", is_up)

    def stop(self) -> None:
        for process in reversed(self.processes.values()):
            process.stop()

    def command(self, *arguments: str) -> str:
        command = Command(list(arguments), self._logs / "commands.log")
        command.start()
        wait_for(f"`{arguments[0]}` to end", lambda: not command.pid, every=0.02)
        return command.printed

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        if not self.scaled:
            # Never kept open, or the server would not have to recover the log after a kill.
            address = f"file:{self.data / 'qrelsmith.sqlite3'}?mode=ro"
            with closing(sqlite3.connect(address, uri=True, timeout=60)) as database:
                return database.execute(query).fetchall()
        if self._connection is not None:
            with suppress(psycopg.OperationalError):
                return self._connection.execute(query).fetchall()
        self._connection = psycopg.connect(os.environ["DATABASE_URL"], autocommit=True)
        return self._connection.execute(query).fetchall()

    def _add(self, name: str, arguments: list[str], **options: Any) -> None:
        log = self._logs / f"{name.replace(' ', '-')}.log"
        self.processes[name] = (
            Service(arguments, log, **options) if name in SERVICES else Command(arguments, log)
        )
        self.processes[name].start()

    def _start_services(self) -> None:
        cluster, ports = self._disk / "postgresql", self._ports
        cluster.mkdir()
        who: dict[str, Any] = {"cwd": "/"}
        if os.getuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            who |= {"user": nobody.pw_uid, "group": nobody.pw_gid}
            os.chown(cluster, nobody.pw_uid, nobody.pw_gid)
        settings = ["-U", "qrelsmith", "-A", "trust", "-E", "UTF8", "--locale", "C.UTF-8"]
        subprocess.check_output([_program("initdb"), "-D", cluster, *settings], **who)
        os.environ |= {
            "DATABASE_URL": f"postgresql://qrelsmith@127.0.0.1:{ports['postgresql']}/postgres",
            "REDIS_URL": f"redis://127.0.0.1:{ports['redis']}/0",
        }
        listening = ["-h", "127.0.0.1", "-p", str(ports["postgresql"]), "-k", ""]
        durable = ["-c", "fsync=on", "-c", "max_wal_size=96MB"]
        self._add(
            "postgresql", [_program("postgres"), "-D", str(cluster), *listening, *durable], **who
        )
        # It saves nothing, so each kill loses every message.
        listening = ["--bind", "127.0.0.1", "--port", str(ports["redis"])]
        self._add("redis", [_program("redis-server"), *listening, "--save", ""], cwd=self._logs)
        self.restore()

    def _answers(self, name: str) -> bool:
        try:
            if name == "web":
                with httpx.Client(trust_env=False, verify=False, timeout=60) as client:
                    return client.get(f"{self.address}healthz").is_success
            if name == "postgresql":
                self.rows("SELECT 1")
            elif name == "redis":
                socket.create_connection(("127.0.0.1", self._ports[name])).close()
            else:
                greeting = "Sweeping for" if name == "beat" else "Working in"
                return greeting in self.processes[name].printed
        except (httpx.TransportError, psycopg.OperationalError, ConnectionError):
            return False
        return True


def _program(name: str) -> str:
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if not (found := debian[-1] if debian else shutil.which(name)):
        raise Stuck(f"Install PostgreSQL and Redis: {name} is missing.")
    return str(found)


def _free_ports(count: int) -> list[int]:
    """Below those that Linux hands out, so that none is taken while its process is down."""
    ports: set[int] = set()
    while len(ports) < count:
        port = random.SystemRandom().randrange(20_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            ports.add(port)
    return list(ports)
