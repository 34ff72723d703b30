"""How quick are pages and judging in a project with a million items and a million judgments?

    python -m benchmarks.scale [pages|load] [--keep DIR]
    FSYNC=on tests/with_services.sh python -m benchmarks.scale [pages|load] [--keep DIR]

The first is the default mode. With the services, the project is moved to PostgreSQL by `backup` and
`restore`, and has web processes, workers and beat.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import timeit
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

import psycopg

from benchmarks.scale.apart import apart
from benchmarks.scale.load import under_load
from benchmarks.scale.shape import TOKENS, Shape
from tests import serving

SMALL = Shape(30_000)
"""For comparison. It is past the size from which pages keep their figures."""
PAGE_MS, JUDGING_MS = 300, 100
SHOWN = 5


@contextmanager
def copy_of(shape: Shape, kept: Path) -> Iterator[Path]:
    built = kept / str(shape.items)
    if not (built / TOKENS).exists():
        shutil.rmtree(built, ignore_errors=True)
        apart(built, {}, "building.build", shape)
    with tempfile.TemporaryDirectory(dir=kept) as scratch:
        folder, archive = Path(scratch, "data"), built.with_suffix(".zip")
        if serving.SERVICES:
            if not archive.exists():
                subprocess.check_output([serving.COMMAND, "backup", archive, "--data", built])
            restoring = [serving.COMMAND, "restore", archive, "--data", folder]
            subprocess.check_output(restoring, env=serving.environment_for(folder))
            shutil.copy(built / TOKENS, folder)
            # Or autovacuum would do this beside the measuring.
            address = serving.environment_for(folder)["DATABASE_URL"]
            with psycopg.connect(address, autocommit=True) as database:
                database.execute("VACUUM ANALYZE")
                database.execute("CHECKPOINT")
        else:
            shutil.copytree(built, folder)
        apart(folder, serving.environment_for(folder), "building.sign_everyone_in")
        yield folder


def report_pages(folder: Path, kept: Path) -> None:
    large = apart(folder, serving.environment_for(folder), "pages.by_name")
    with copy_of(SMALL, kept) as other:
        small = apart(other, serving.environment_for(other), "pages.by_name")
    groups = defaultdict(list)
    for name in sorted(large, key=lambda name: -large[name][1]):
        group = (
            "API reads" if name.startswith("/api/") else "pages" if name[0] == "/" else "previews"
        )
        groups[group].append(name)
    for group, names in groups.items():
        quick = sum(large[name][1] < PAGE_MS for name in names)
        grown = [name for name in names if large[name][2] > small[name][2]]
        print(
            f"Of {len(names)} {group}, {quick} answer in under {PAGE_MS} ms, with a median of "
            f"{median(large[name][1] for name in names):,.0f} ms. "
            f"{len(grown)} take more queries than at {SMALL.items:,} items.\n"
        )
        print(f"| | First, ms | Later, ms | Queries | At {SMALL.items:,}: ms | Queries |")
        print("|---|--:|--:|--:|--:|--:|")
        for place, name in enumerate(names):
            if place < SHOWN or name in grown or max(large[name][:2]) >= PAGE_MS:
                cells = (f"{cell:,.0f}" for cell in (*large[name], *small[name][1:]))
                print(f"| `{name}` | {' | '.join(cells)} |")
        print(flush=True)


def report_speed() -> None:
    """Rented cores differ several times over, and so does every figure here."""
    times = timeit.repeat("sum(n * n for n in range(10**6))", number=1, repeat=9)
    print(f"Python sums a million squares here in {1000 * median(times):.0f} ms.\n", flush=True)


def report_load(shape: Shape, folder: Path, assessors: int, seconds: int) -> None:
    options = ["--processes", str(os.cpu_count())] if serving.SERVICES else []
    with serving.server("serve", folder, options=options) as addresses:
        outcome = under_load(addresses[0], folder, shape, assessors, seconds)
    cuts = [1000 * cut for cut in quantiles(outcome.seconds, n=100, method="inclusive")]
    print(
        f"{assessors} assessors gave {len(outcome.seconds):,} judgments in {seconds} s: "
        f"p50 {cuts[49]:.0f} ms, p95 {cuts[94]:.0f} ms, p99 {cuts[98]:.0f} ms, at most "
        f"{1000 * max(outcome.seconds):,.0f} ms. Meanwhile {outcome.runs} runs of "
        f"{shape.items:,} lines were imported and scored. The target of {JUDGING_MS} ms is "
        f"{'met' if cuts[94] < JUDGING_MS else 'MISSED'}.\n",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scale", description=__doc__)
    parser.add_argument("part", nargs="?", choices=["pages", "load"], help="both, if left out")
    parser.add_argument("--keep", type=Path, help="a folder in which the built projects stay")
    parser.add_argument("--items", type=int, default=1_000_000)
    parser.add_argument(
        "--assessors", type=int, nargs="+", default=[200 if serving.SERVICES else 50]
    )
    parser.add_argument("--seconds", type=int, default=120)
    args = parser.parse_args()
    shape = Shape(args.items)
    if args.part != "pages" and max(args.assessors) > len(shape.assessors):
        parser.error(f"a project of that size has {len(shape.assessors)} assessors")
    with tempfile.TemporaryDirectory() as scratch:
        kept = args.keep or Path(scratch)
        kept.mkdir(exist_ok=True)
        with copy_of(shape, kept) as folder:
            if args.part != "load":
                report_speed()
                report_pages(folder, kept)
            if args.part != "pages":
                for assessors in args.assessors:
                    report_speed()
                    report_load(shape, folder, assessors, args.seconds)


if __name__ == "__main__":
    main()
