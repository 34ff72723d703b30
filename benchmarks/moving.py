"""How long does it take to move a project, and does its import slow those who judge in another?

    python -m benchmarks.moving [ITEMS]

The project is that of `benchmarks.backups`, and is imported where it came from.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.backups import fill, judge_beside, measure
from benchmarks.driving import new_project


def main(items: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, archive = Path(scratch, "data"), Path(scratch, "project.zip")
        with new_project(str(folder)) as project:
            fill(project, items)
            measure("Export", "project export p", archive, folder)
            judge_beside("Import", "project import --slug copy", project, archive, folder)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
