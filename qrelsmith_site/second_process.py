"""The default mode's further processes, for the figures and the run imports of large projects.

Those keep Python busy for seconds. In a thread of the server, each request would queue behind them
for the interpreter at every query.
"""

import logging
import os
import subprocess
import sys
from contextlib import suppress

from qrelsmith_site.data_folder import default_folder, set_up_django
from qrelsmith_site.supervising import give_way

logger = logging.getLogger(__name__)


class SecondProcess:
    """It starts with its first job, and anew after it has died."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[str] | None = None

    def __enter__(self) -> "SecondProcess":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._child is not None:
            self._child.kill()  # A job that is cut short runs again.

    def run(self, kind: str, job_id: int) -> bool:
        """Until the job has ended. False if the process has ended first."""
        if self._child is None or self._child.poll() is not None:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        assert self._child.stdin is not None
        assert self._child.stdout is not None
        with suppress(BrokenPipeError):
            os.write(self._child.stdin.fileno(), f"{kind} {job_id}\n".encode())
        if self._child.stdout.readline():
            return True
        logger.warning("The second process has ended, with code %s", self._child.wait())
        return False


def _work_until_the_server_ends() -> None:
    give_way()
    set_up_django(default_folder())
    from qrelsmith_site.celery import app

    for line in sys.stdin:
        kind, job_id = line.split()
        app.tasks[kind].apply(args=(int(job_id),), throw=True)
        os.write(sys.stdout.fileno(), b"\n")


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _work_until_the_server_ends()
