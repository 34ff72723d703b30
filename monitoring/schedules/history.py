"""Reading the checks of a period. Each period leaves out its start, and takes in its end."""

from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Avg, Count, FloatField, Func, Min, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Ceil
from django.shortcuts import get_object_or_404

from monitoring.models.schedules import Check, Schedule
from monitoring.schedules.golden import MEASURES

_SCORED_BY = ("release", "k", "level", "baseline_number", "topics")
_SUMMED = ("good", "bad", "stale", "queries", "errors")


class Point(NamedTuple):
    """The checks of one step. A measure is None, a gap, where none answered every topic."""

    at: datetime
    """The step's end."""
    means: dict[str, float | None]
    lowest: dict[str, float | None]
    checks: int
    outages: int
    faults: int
    good: int
    bad: int
    stale: int
    queries: int
    errors: int
    latency: float | None
    """The mean of the checks' p95, in milliseconds."""


class Mark(NamedTuple):
    at: datetime
    kind: str
    """deploy, release, baseline, k, level or topics"""
    text: str


class Seconds(Func):
    """Since 1970, to the millisecond. Django's own date functions call Python for each row."""

    template = "ROUND(EXTRACT(EPOCH FROM %(expressions)s), 3)"
    output_field = FloatField()

    def as_sqlite(self, compiler: Any, connection: Any, **more: Any) -> Any:
        template = "ROUND((julianday(%(expressions)s) - 2440587.5) * 86400, 3)"
        return self.as_sql(compiler, connection, template=template, **more)


def checks_of(schedule: Schedule) -> QuerySet[Check]:
    """The newest first."""
    return schedule.checks.select_related("release").defer("fallen").order_by("-at", "-pk")


def latest_checks(schedules: QuerySet[Schedule], **such: Any) -> QuerySet[Check]:
    """Each schedule's newest check of that description, in one query."""
    own = Check.objects.filter(schedule=OuterRef("pk"), **such).order_by("-at", "-pk")
    newest = schedules.values(last=Subquery(own.values("pk")[:1]))
    checks = Check.objects.filter(pk__in=newest)
    return checks.select_related("schedule__project").order_by("schedule")


def find_check(schedule: Schedule, public_id: UUID) -> Check:
    return get_object_or_404(schedule.checks.select_related("release"), public_id=public_id)


def trend(schedule: Schedule, since: datetime, until: datetime, step: timedelta) -> list[Point]:
    """Only the steps that have a check."""
    # Less a millisecond, so that rounding puts no check at a step's very end into the next.
    place = Ceil((Seconds("at") - (since.timestamp() + 0.001)) / step.total_seconds())
    rows = (
        schedule.checks.filter(at__gt=since, at__lte=until)
        .values(place=place)
        .annotate(
            **{f"mean_{name}": Avg(name) for name in MEASURES},
            **{f"lowest_{name}": Min(name) for name in MEASURES},
            **{f"all_{name}": Sum(name) for name in _SUMMED},
            p95=Avg("latency"),
            checks=Count("*"),
            outages=Count("pk", filter=Q(outage=True)),
            faults=Count("pk", filter=Q(fault=True)),
        )
        .order_by("place")
    )
    return [
        Point(
            min(since + step * int(row["place"]), until),
            {name: row[f"mean_{name}"] for name in MEASURES},
            {name: row[f"lowest_{name}"] for name in MEASURES},
            **{name: row[name] for name in ("checks", "outages", "faults")},
            **{name: row[f"all_{name}"] for name in _SUMMED},
            latency=row["p95"],
        )
        for row in rows
    ]


def marks(schedule: Schedule, since: datetime, until: datetime) -> list[Mark]:
    """Deploys, and each check that was scored in another way than the one before."""
    notes = schedule.project.notes.filter(at__gt=since, at__lte=until)
    found = [Mark(at, "deploy", text) for at, text in notes.values_list("at", "text")]
    scored = schedule.checks.exclude(release=None).order_by("at")
    rows = scored.values_list("pk", *_SCORED_BY)
    ways = [*rows.filter(at__lte=since).reverse()[:1], *rows.filter(at__gt=since, at__lte=until)]
    before = {new[0]: old[1:] for old, new in pairwise(ways) if old[1:] != new[1:]}
    changed = scored.filter(pk__in=before).values("pk", "at", "release__name", *_SCORED_BY)
    for check in changed:
        found += _changes(dict(zip(_SCORED_BY, before[check["pk"]], strict=True)), dict(check))
    return sorted(found)


def _changes(old: dict[str, Any], new: dict[str, Any]) -> list[Mark]:
    told = {
        "release": ("release", f"Release {new['release__name']}"),
        "k": ("k", f"k is {new['k']}, and was {old['k']}"),
        "level": ("level", f"Relevant from grade {new['level']}"),
        "baseline_number": ("baseline", "New baseline"),
    }
    if old["release"] == new["release"]:
        told["topics"] = ("topics", f"Golden topics: {new['topics']:,}, from {old['topics']:,}")
    return [Mark(new["at"], *told[name]) for name in told if old[name] != new[name]]
