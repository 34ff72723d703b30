"""A schedule's history as a table."""

from django.http import HttpResponse

from monitoring.models.schedules import Schedule
from monitoring.schedules.golden import MEASURES
from monitoring.schedules.history import checks_of
from projects.web.downloads import csv_download

_PLAIN = (
    *("k", "level", "topics", *MEASURES, "baseline_recall"),
    *("good", "bad", "stale", "unrated", "queries", "errors"),
)


def history_csv(schedule: Schedule) -> HttpResponse:
    rows = (
        [
            *(check.at.isoformat(), check.state, check.release and check.release.name),
            *(getattr(check, name) for name in _PLAIN),
            *(check.latency, check.problem),
        ]
        for check in checks_of(schedule).reverse().iterator()
    )
    header = ["at", "state", "release", *_PLAIN, "p95_ms", "problem"]
    return csv_download(f"{schedule.name}-checks.csv", header, rows)
