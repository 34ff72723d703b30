"""How long do backup and restore take, and does a backup slow those who judge?

    python -m benchmarks.backups [ITEMS]
    tests/with_services.sh python -m benchmarks.backups [ITEMS]

Each item has one imported judgment, and there is one release. With the services, the archive is
also restored into PostgreSQL, and backed up from there.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

from benchmarks.driving import Project, new_project
from benchmarks.project_size import DOCUMENTS, LABELS_PER_FILE, seconds, stock
from tests import serving


def fill(project: Project, items: int) -> None:
    topics = items // DOCUMENTS
    stock(project, topics=topics, docs=DOCUMENTS)
    project.finish(project.post("pools/", depth=DOCUMENTS, judgments_per_item=2))
    labels = [f"{t},d{d},a,{(t + d) % 4}" for t in range(topics) for d in range(DOCUMENTS)]
    for start in range(0, len(labels), LABELS_PER_FILE):
        part = labels[start : start + LABELS_PER_FILE]
        project.upload("labels/", ["topic,doc,assessor,grade", *part])
    project.wait_until_idle()
    project.finish(project.post("releases/", name="v1", provisional=True))
    project.wait_until_idle()


def measure(title: str, command: str, archive: Path, folder: Path) -> None:
    started = time.perf_counter()
    arguments = [serving.COMMAND, *command.split(), archive, "--data", folder]
    process = subprocess.Popen(arguments, env=serving.environment_for(folder))
    _, status, used = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{title} failed")
    print(
        f"{title}: {time.perf_counter() - started:.1f} s, "
        f"{used.ru_utime + used.ru_stime:.1f} s of its own CPU, {used.ru_maxrss / 1024:.0f} MB of "
        f"memory; the archive has {archive.stat().st_size / 1e6:.1f} MB"
    )


def judge_beside(title: str, command: str, project: Project, archive: Path, folder: Path) -> None:
    held = [project.post("assignments/next/")]

    def judge() -> None:
        held[0] = project.judge(held[0])

    times = {"alone": [seconds(judge) for _ in range(200)], "meanwhile": []}
    with ThreadPoolExecutor() as threads:
        work = threads.submit(measure, f"{title} beside judging", command, archive, folder)
        while not work.done():
            times["meanwhile"].append(seconds(judge))
        work.result()
    for name, taken in times.items():
        print(
            f"Submit, then next, {name}: p50 {median(taken) * 1000:.0f} ms, "
            f"p95 {quantiles(taken, n=20)[-1] * 1000:.0f} ms, of {len(taken)}"
        )


def main(items: int) -> None:
    services = dict(serving.SERVICES)
    serving.SERVICES.clear()
    with tempfile.TemporaryDirectory() as scratch:
        here = Path(scratch)
        with new_project(str(here / "first")) as project:
            fill(project, items)
            measure("Backup of SQLite", "backup", here / "a.zip", here / "first")
            judge_beside("Backup", "backup", project, here / "b.zip", here / "first")
        measure("Restore into SQLite", "restore", here / "a.zip", here / "second")
        if services:
            serving.SERVICES.update(services)
            measure("Restore into PostgreSQL", "restore", here / "a.zip", here / "third")
            measure("Backup of PostgreSQL", "backup", here / "c.zip", here / "third")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
