"""The numbers behind the charts, a row for each step. What is not known is an empty cell."""

from django.http import HttpResponse

from monitoring.dashboard.figures import Figures, Step, Traffic
from monitoring.schedules.golden import MEASURES
from projects.web.downloads import csv_download

_OF_CHECKS = {
    "checks": "checks",
    "outages": "outages",
    "check_queries": "queries",
    "check_errors": "errors",
    "check_p95_ms": "latency",
    "stale_topics": "stale",
}


def download(figures: Figures) -> HttpResponse:
    header = ["since", "until", *Traffic._fields, *_OF_CHECKS, *MEASURES]
    header += [f"lowest_{name}" for name in MEASURES]
    header += [f"burn_{kind}" for kind in figures.steps[0].burn_rates]
    name = f"{figures.project.slug}-monitoring-{figures.until:%Y-%m-%d}.csv"
    return csv_download(name, header, map(_row, figures.steps))


def _row(step: Step) -> list[object]:
    point = step.checks
    return [
        *(f"{time:%Y-%m-%dT%H:%M:%SZ}" for time in (step.since, step.until)),
        *step.traffic,
        *(point and getattr(point, name) for name in _OF_CHECKS.values()),
        *(point and point.means[name] for name in MEASURES),
        *(point and point.lowest[name] for name in MEASURES),
        *step.burn_rates.values(),
    ]
