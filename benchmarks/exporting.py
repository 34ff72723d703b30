"""How long does it take to export judgments, and a release of them?

    python -m benchmarks.exporting [JUDGMENTS]

A real server on a new data folder, over HTTP, until the last byte. Each judgment is on an item of
its own, with a comment, its seconds and its time, and each item has a document of its own. The
first download of all is the slowest, since it records which pairs the owner has now seen.
"""

import io
import json
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from statistics import median

import polars as pl

from benchmarks.driving import Project, new_project
from benchmarks.project_size import LABELS_PER_FILE

PER_TOPIC, ROUNDS = 100, 5
TARGET_SECONDS, AT_JUDGMENTS = 0.3, 10_000


def ratings(key: str) -> Callable[[bytes], int]:
    return lambda body: sum(len(each["ratings"]) for each in json.loads(body)[key])


def lines_of_bundle(body: bytes) -> int:
    return zipfile.ZipFile(io.BytesIO(body)).read("corpus.jsonl").count(b"\n")


ALL, QRELS = "judgments/export/?format=", "releases/v1/export/?format="
# Each with a way to count what came.
DOWNLOADS = {
    "All judgments, CSV": (f"{ALL}csv", lambda body: pl.read_csv(body).height),
    "All judgments, JSON Lines": (f"{ALL}jsonl", lambda body: body.count(b"\n")),
    "All judgments, Parquet": (f"{ALL}parquet", lambda body: pl.read_parquet(body).height),
    "Qrels, TREC": (f"{QRELS}trec", lambda body: body.count(b"\n")),
    "Qrels, BEIR": (f"{QRELS}beir", lambda body: body.count(b"\n") - 1),
    "Qrels, CSV": (f"{QRELS}csv", lambda body: pl.read_csv(body).height),
    "Qrels, Parquet": (f"{QRELS}parquet", lambda body: pl.read_parquet(body).height),
    "OpenSearch judgments": (f"{QRELS}opensearch", ratings("judgmentRatings")),
    "_rank_eval requests": (f"{QRELS}rank-eval&index=i", ratings("requests")),
    "Quepid book": (f"{QRELS}quepid", lambda body: len(json.loads(body)["query_doc_pairs"])),
    "Bundle": ("releases/v1/bundle/", lines_of_bundle),
    "Bundle without text": ("releases/v1/bundle/?text=false", lines_of_bundle),
}


def fill(project: Project, judgments: int) -> None:
    topics = range(-(-judgments // PER_TOPIC))
    project.upload("topics/", [f"{topic}\tquery {topic}" for topic in topics])
    for start in range(0, judgments, LABELS_PER_FILE):
        part = range(start, min(start + LABELS_PER_FILE, judgments))
        project.upload("documents/", [f"d{n}\t{f'Some words on {n}. ' * 20}" for n in part])
        labels = [
            f"{n // PER_TOPIC},d{n},a{n % 7},{n % 4},Remark {n},{n % 90},{1_700_000_000 + n}"
            for n in part
        ]
        project.upload("labels/", ["topic,doc,assessor,grade,comment,seconds,time", *labels])
    project.wait_until_idle()
    project.finish(project.post("releases/", name="v1"))
    project.wait_until_idle()


def main(judgments: int) -> None:
    with tempfile.TemporaryDirectory() as folder, new_project(folder) as project:
        fill(project, judgments)
        print(f"{judgments:,} judgments | first, s | median of {ROUNDS} more, s | MB")
        slowest = 0.0
        for title, (path, count) in DOWNLOADS.items():
            times = []
            for _ in range(1 + ROUNDS):
                started = time.perf_counter()
                body = project.download(path)
                times.append(time.perf_counter() - started)
            if count(body) != judgments:
                raise RuntimeError(f"{title} has {count(body):,} rows")
            slowest = max(slowest, *times) if path.startswith(ALL) else slowest
            print(f"{title} | {times[0]:.3f} | {median(times[1:]):.3f} | {len(body) / 1e6:.1f}")
    if judgments == AT_JUDGMENTS:
        print(f"All judgments, at the slowest: {slowest:.3f} s; the target is {TARGET_SECONDS} s.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else AT_JUDGMENTS)
