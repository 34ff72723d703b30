"""A file system of the drill's own, which can be filled."""

import os
import resource
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.drill.installation import SERVICES, Installation

SIZE = "768m"


class Disk:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir()
        mounting = ["mount", "-t", "tmpfs", "-o", f"size={SIZE},mode=755", "drill", str(folder)]
        self.is_mounted = subprocess.run(mounting, capture_output=True).returncode == 0

    @property
    def method(self) -> str:
        if self.is_mounted:
            return "a full tmpfs"
        return "a file-size limit on qrelsmith's processes alone, because mounting was refused"

    def close(self) -> None:
        if self.is_mounted:
            subprocess.run(["umount", str(self.folder)], check=True)
        shutil.rmtree(self.folder)

    @contextmanager
    def full(self, installation: Installation) -> Iterator[Callable[[], None]]:
        """Gives a function that takes whatever room has come free since."""
        if not self.is_mounted:
            _limit_file_size(installation, 0)
            yield lambda: None
            _limit_file_size(installation, None)
            return
        ballast = self.folder / "ballast"
        with ballast.open("ab", buffering=0) as file:

            def top_up() -> None:
                while free := shutil.disk_usage(self.folder).free:
                    with suppress(OSError):  # Another process has taken some of it.
                        os.posix_fallocate(file.fileno(), ballast.stat().st_size, free)

            top_up()
            yield top_up
        ballast.unlink()


def _limit_file_size(installation: Installation, size: int | None) -> None:
    for name, process in installation.processes.items():
        if name not in SERVICES and (pid := process.pid):
            most = resource.prlimit(pid, resource.RLIMIT_FSIZE)[1]
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (most if size is None else size, most))
