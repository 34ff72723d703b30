"""Running several processes of this command as one."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from django.conf import settings

_GRACE_SECONDS = 8
_PARENT = "QRELSMITH_PARENT"


@contextmanager
def started(
    commands: Sequence[Sequence[str]], *, sharing: Sequence[int] = ()
) -> Iterator[list[subprocess.Popen[bytes]]]:
    """They inherit the descriptors in `sharing`, and are stopped when the block ends."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    this = [sys.executable, "-P", "-m", "qrelsmith_site"]
    children: list[subprocess.Popen[bytes]] = []
    environment = os.environ | {_PARENT: str(os.getpid())}
    try:
        for each in commands:
            arguments = [*this, *each, "--data", str(settings.DATA_DIR)]
            children.append(subprocess.Popen(arguments, pass_fds=sharing, env=environment))
        yield children
    finally:
        for child in children:
            child.terminate()
        deadline = time.monotonic() + _GRACE_SECONDS
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(0, deadline - time.monotonic()))
            # A job that is cut short runs again.
            child.kill()


def end_with_parent() -> None:
    """For a child. If its parent is killed, it would keep the port from the parent's successor."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGTERM)

    if parent := os.environ.get(_PARENT):
        threading.Thread(target=watch, args=[int(parent)], daemon=True).start()


def give_way() -> None:
    """On a machine that it shares with the web, this process takes the time that judging leaves."""
    if hasattr(os, "nice"):
        os.nice(10)


def until_one_ends(children: Sequence[subprocess.Popen[bytes]]) -> int:
    """The exit code for the whole. Whatever restarts it then restarts them all."""
    with suppress(KeyboardInterrupt):
        while all(child.poll() is None for child in children):
            time.sleep(0.2)
        return 1
    return 0
