"""Runs a reader of a binary format in a process of its own, with a cap on its memory.

Calamine and Polars allocate what a file tells them to, and end the process if they cannot. One
damaged byte is enough for that, and it must not take a server with it.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from qrelsmith.errors import InputError
from qrelsmith.formats.limits import MAX_READER_MEMORY, MAX_READER_SECONDS, MIB

# Not every system has these limits, and a lower one may be in force already.
_START = f"""
import contextlib, runpy, sys
with contextlib.suppress(ImportError, OSError, ValueError):
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, ({MAX_READER_MEMORY}, {MAX_READER_MEMORY}))
runpy.run_path(sys.argv[1])["main"]({MAX_READER_SECONDS}, *map(int, sys.argv[2:]))
"""
# Each thread's stack counts towards the cap, and printing a backtrace can hang at it.
_ENVIRONMENT = {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1", "RUST_BACKTRACE": "0"}


@contextmanager
def output_of(
    script: str, file: IO[bytes], *arguments: int, name: str, kind: str, advice: str
) -> Iterator[IO[bytes]]:
    """What the `main` of a script beside this file prints, with the file as its standard input."""
    file.seek(0)
    path = Path(__file__).with_name(script)
    with subprocess.Popen(
        [sys.executable, "-P", "-c", _START, path, *map(str, arguments)],
        stdin=file,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | _ENVIRONMENT,
    ) as process:
        assert process.stdout
        try:
            yield process.stdout
            failed = process.wait()
        finally:
            process.kill()
    if failed:
        limit = f"the limit of {MAX_READER_MEMORY // MIB:,} MiB of memory"
        raise InputError(f"the {kind} is damaged, or needs more than {limit}; {advice}", file=name)
