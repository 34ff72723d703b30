"""How long do documents take to import, and does memory grow with their number?

    python -m benchmarks.importing [DOCUMENTS ...]

Each size is one JSON Lines file, sent over HTTP to a real, idle server on a new data folder. The
time runs from the first byte until the job is done. A document has a title, 60 words of text and
two extra fields, and the ids come in no order. CPU time and memory are the server's, from Linux.
"""

import json
import os
import random
import re
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx

from benchmarks.driving import Project, tokens_for
from benchmarks.scale.texts import texts
from tests.serving import running

SIZES = (100_000, 1_000_000)
MOST_SECONDS, LABEL_STUDIO_SECONDS = 5, 32
"""For 100,000. Label Studio's time is a stated baseline, and is not measured here."""
TOLERANCE = 1.25
"""What "about" and "the same" allow."""
_DIFFERENT_TEXTS = 20_000


class Result(NamedTuple):
    documents: int
    megabytes: float
    seconds: float
    cpu_seconds: float
    idle_mebibytes: float
    peak_mebibytes: float


def write_documents(path: Path, count: int) -> None:
    bodies, draw = texts(_DIFFERENT_TEXTS, 60, seed=1)[0], random.Random(1)
    with path.open("w", encoding="utf-8") as file:
        for number in draw.sample(range(count), count):
            text = f"{draw.choice(bodies)} {number}."
            document = {"id": f"doc-{number}", "title": text[:40], "text": text}
            document |= {"url": f"https://example.org/{number}", "year": str(1990 + number % 35)}
            file.write(json.dumps(document, ensure_ascii=False) + "\n")


def measure(count: int) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        file, folder = Path(scratch) / "documents.jsonl", f"{scratch}/data"
        write_documents(file, count)
        [token] = tokens_for(folder, ["owner"])
        with _server(folder) as (address, pid), file.open("rb") as content:
            project = Project(address, token)
            project.create()
            project.wait_until_idle()
            idle, used, started = _peak_mebibytes(pid), _cpu_seconds(pid), time.perf_counter()
            sent = httpx.post(
                f"{address}api/v1/projects/p/documents/",
                headers={"Authorization": f"Token {token}"},
                files={"file": content},
                timeout=600,
            )
            project.finish(sent.raise_for_status().json())
            times = (time.perf_counter() - started, _cpu_seconds(pid) - used)
            project.wait_until_idle()
            if (stored := project.get("")["counts"]["documents"]) != count:
                raise SystemExit(f"The project has {stored:,} documents, and not {count:,}.")
            return Result(count, file.stat().st_size / 1e6, *times, idle, _peak_mebibytes(pid))


@contextmanager
def _server(folder: str) -> Iterator[tuple[str, int]]:
    """Its address and its process's id."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"http://127.0.0.1:{port}/"
    with running("serve", folder, "--port", str(port)) as process:
        while process.poll() is None:
            with suppress(httpx.TransportError):
                httpx.get(f"{address}healthz")
                break
            time.sleep(0.2)
        yield address, process.pid


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _peak_mebibytes(pid: int) -> float:
    [kibibytes] = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kibibytes) / 1024


def _targets(results: list[Result]) -> Iterator[tuple[str, bool]]:
    for each in results:
        if each.documents == SIZES[0]:
            times = f"{LABEL_STUDIO_SECONDS / each.seconds:.1f} times Label Studio's stated speed"
            yield f"100,000 in under {MOST_SECONDS} s ({times})", each.seconds < MOST_SECONDS
    for each in results[1:]:
        more, longer = each.documents / results[0].documents, each.seconds / results[0].seconds
        larger = each.peak_mebibytes / results[0].peak_mebibytes
        yield f"{more:g} times as many take {longer:.1f} times as long", longer <= more * TOLERANCE
        yield f"{more:g} times as many take {larger:.2f} times the memory", larger <= TOLERANCE


def main(sizes: list[int]) -> None:
    print(
        "| Documents | File, MB | Seconds | CPU seconds | Idle, MiB | Peak, MiB |",
        "| --: " * 6 + "|",
        sep="\n",
    )
    results = []
    for size in sizes:
        results.append(measure(size))
        row = "| {:,} | {:,.0f} | {:.2f} | {:.2f} | {:.0f} | {:.0f} |"
        print(row.format(*results[-1]), flush=True)
    print()
    for target, is_met in _targets(results):
        print(f"{target}: {'met' if is_met else '**missed**'}.")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or list(SIZES))
