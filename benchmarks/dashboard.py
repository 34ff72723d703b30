"""How fast is the dashboard, with a year of hourly checks and a million logged queries?

    python -m benchmarks.dashboard [--keep FOLDER]
    tests/with_services.sh python -m benchmarks.dashboard    # on PostgreSQL

Each request passes through the whole application in this process, and nothing is cached between
them. The baseline reads the logged latencies row by row, for one percentile. The target is 300 ms.
With --keep, the data stays for the next run: in FOLDER, or in the database of DATABASE_URL.
"""

import argparse
import os
import tempfile
from importlib import import_module
from pathlib import Path

from qrelsmith_site.data_folder import open_installation
from tests.serving import environment_for


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.dashboard", description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    parser.add_argument("--queries", type=int, default=1_000_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        os.environ.update(environment_for(folder), QRELSMITH_ALLOWED_HOSTS="*")
        open_installation(folder)
        # It needs Django, which is only now set up.
        import_module("benchmarks.monitored_year").report(args.queries)


if __name__ == "__main__":
    main()
