"""False alerts of the server's whole drift pipeline, on a simulated healthy service.

python -m benchmarks.drift_alerts [--days 84] [--ticks 1] [--wobble 0.02] [--bootstrap] [--seed 0]

The baseline tests each day against all of the four weeks before it, at 0.05. At the end, a share
of the queries drifts, and the share grows by five points a day until both kinds have alerted.
"""

import argparse
import os
import time
from collections import Counter
from typing import Any

import django
import polars as pl
from django.core.management import call_command

from qrelsmith.drift.covariate import compare_features
from qrelsmith.drift.query_features import features_of

HISTORY, DAILY, CRAWLED = 28, 600, 600
KINDS = ("covariate", "representation")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--days", type=int, default=84)
    parser.add_argument("--ticks", type=int, default=1, help="a day; more than 1 runs it online")
    parser.add_argument("--wobble", type=float, default=0.02)
    parser.add_argument("--bootstrap", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    os.environ["QRELSMITH_ALLOWED_HOSTS"] = "testserver"
    django.setup()
    call_command("migrate", verbosity=0)
    simulate(parser.parse_args())
    print(f"{time.process_time():.0f} CPU seconds")


def simulate(asked: argparse.Namespace) -> None:
    from projects.models import Project
    from tests.campaign import Campaign
    from tests.monitoring.drift.traffic import Service

    service: Any = Service(Campaign(), seed=asked.seed, daily=DAILY, wobble=asked.wobble)
    Project.objects.update(seed=asked.seed)
    watched = {
        "online": asked.ticks > 1,
        "calibration": "bootstrap" if asked.bootstrap else "fixed",
    }
    service.set(**dict.fromkeys(KINDS, watched))
    days, plain, end = [], 0, HISTORY + asked.days
    for day in range(end):
        heavy = CRAWLED * (day % 10 == 9)
        events = list(service.events(day, day + 1, heavy=heavy))
        on_phone = pl.DataFrame([each["features"] for each in events])
        days.append(features_of([each["query"] for each in events], supplied=on_phone))
        service.log(day, day + 1, heavy=heavy)
        if day >= HISTORY:
            plain += compare_features(pl.concat(days[-HISTORY - 1 : -1]), days[-1]).drift
            for tick in range(1, asked.ticks + 1):
                service.tick(day + tick / asked.ticks)
    reports = service.owner.project.drift_reports.filter(kind__in=KINDS)
    assert reports.exists()
    print(f"{asked.days} healthy days: the baseline fires on {plain}")
    print(f"checks: {dict(Counter(reports.values_list('state', flat=True)))}")
    print(f"false alerts: {len(service.alerts())}")

    found: dict[str, float] = {}
    for step in range(1, 21):
        service.live(end + step - 1, end + step, drifted=step / 20)
        found = {kind: step / 20 for kind, state in service.alerts() if state == "open"} | found
        if len(found) == len(KINDS):
            break
    print(f"share of drifted queries at the alert: {found}")


if __name__ == "__main__":
    main()
