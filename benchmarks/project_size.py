"""How quick is judging, and does that change as a project grows?

    python -m benchmarks.project_size [ITEMS ...]

Each size is a real server on a new data folder, driven over HTTP. A tenth of its items have two
imported votes, and the rest wait for one. The first size is the baseline for the others.
"""

import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

from benchmarks.driving import Desk, Project, new_project, owners_desk, tokens_for

DOCUMENTS = 1000
LABELS_PER_FILE = 200_000
ROUNDS = 1000
SAMPLES = 20
CROWD, CROWD_ITEMS, CROWD_OVERLAP = 20, 1000, 3


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def stock(project: Project, *, topics: int, docs: int) -> None:
    project.upload("topics/", [f"{topic}\tquery {topic}" for topic in range(topics)])
    project.upload("documents/", [f"d{doc}\t{'Some words to read. ' * 20}" for doc in range(docs)])
    lines = [f"{t} Q0 d{d} {d + 1} {-d} run" for t in range(topics) for d in range(docs)]
    project.upload("runs/", lines)


def fill(project: Project, items: int) -> dict[str, float]:
    topics, draw = items // DOCUMENTS, random.Random(1)
    stock(project, topics=topics, docs=DOCUMENTS)
    pooling = seconds(lambda: project.finish(project.post("pools/", depth=DOCUMENTS)))
    labels = [
        f"{topic},d{doc},{assessor},{draw.randrange(4)}"
        for topic in range(topics)
        for doc in range(0, DOCUMENTS, 10)
        for assessor in ("a", "b")
    ]
    started = time.perf_counter()
    for start in range(0, len(labels), LABELS_PER_FILE):
        part = labels[start : start + LABELS_PER_FILE]
        project.upload("labels/", ["topic,doc,assessor,grade", *part])
    project.wait_until_idle()
    return {"Pool, s": pooling, "Import and settle the labels, s": time.perf_counter() - started}


def measure(project: Project, desk: Desk) -> dict[str, float]:
    figures = _spread("Desk: submit and next", [seconds(desk.judge) for _ in range(ROUNDS)])
    project.wait_until_idle()
    held = [project.post("assignments/next/")]

    def judge() -> None:
        held[0] = project.judge(held[0])

    figures |= _spread("API: submit, then next", [seconds(judge) for _ in range(ROUNDS)])
    project.wait_until_idle()

    def catch_up() -> None:
        # The list of jobs is cheaper to poll than the project's counts.
        while any(job["state"] != "done" for job in project.get("jobs/?page_size=4")["results"]):
            time.sleep(0.01)

    catching_up = []
    for _ in range(SAMPLES):
        judge()
        catching_up.append(seconds(catch_up))
    counting = [seconds(lambda: project.get("")) for _ in range(5)]
    release = {"name": "v1", "provisional": True}
    releasing = seconds(lambda: project.finish(project.post("releases/", **release)))
    return figures | {
        "Consensus and agreement caught up, p50 ms": median(catching_up) * 1000,
        "The project's counts, p50 ms": median(counting) * 1000,
        "Provisional release, s": releasing,
    }


def crowd() -> str:
    """Many assessors empty one pool, as fast as they can."""
    with tempfile.TemporaryDirectory() as folder, new_project(folder) as project:
        stock(project, topics=10, docs=CROWD_ITEMS // 10)
        project.finish(project.post("pools/", depth=100, judgments_per_item=CROWD_OVERLAP))
        names = [f"assessor-{number}" for number in range(CROWD)]
        people = [Project(project.address, token) for token in tokens_for(folder, names)]
        for name in names:
            project.post("members/", username=name, role="assessor")
        started = time.perf_counter()
        with ThreadPoolExecutor(CROWD) as threads:
            votes = Counter(
                pair for pairs in threads.map(Project.judge_all, people) for pair in pairs
            )
        taken = time.perf_counter() - started
    exact = sum(count == CROWD_OVERLAP for count in votes.values())
    return (
        f"{CROWD} assessors at once gave {votes.total():,} votes in {taken:.0f} s, and {exact:,} "
        f"of {CROWD_ITEMS:,} items got exactly the {CROWD_OVERLAP} asked for."
    )


def _spread(name: str, times: list[float]) -> dict[str, float]:
    cuts = quantiles(times, n=100)
    return {f"{name}, p{rank} ms": cuts[rank - 1] * 1000 for rank in (50, 95, 99)}


def main(sizes: list[int]) -> None:
    columns = []
    for items in sizes:
        with tempfile.TemporaryDirectory() as folder, new_project(folder) as project:
            filling = fill(project, items)
            columns.append(filling | measure(project, owners_desk(folder, project.address)))
    print("| |", *(f"{items:,} items |" for items in sizes))
    print("|---|" + "--:|" * len(sizes))
    for name in columns[0]:
        print(f"| {name} |", *(f"{column[name]:.1f} |" for column in columns))
    print(f"\n{crowd()}")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [10_000, 1_000_000])
