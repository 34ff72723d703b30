"""The online detector, which takes one step on each tick and asks for an early check."""

from datetime import datetime, timedelta

import polars as pl
from django.db.models import Max, QuerySet

from monitoring.drift.logged_queries import drawn_rows, logged_evidence, values_of
from monitoring.drift.periods import WEEK, Past, Period, Plan
from monitoring.log.logs import queries_of
from monitoring.models.drift import DriftSettings, OnlineDetector
from monitoring.models.log import LoggedQuery
from projects.errors import Conflict
from qrelsmith.drift.online import FEWEST_ROWS, Detector, Progress, calibrate

STEP = timedelta(minutes=5)
_REFERENCE_ROWS = 2000
_DRAWN_FOR_A_STEP = 200


def stored_detector(settings: DriftSettings) -> QuerySet[OnlineDetector]:
    return OnlineDetector.objects.filter(project=settings.project, kind=settings.kind)


def unseen_queries(
    settings: DriftSettings, fed_until: datetime, now: datetime
) -> QuerySet[LoggedQuery]:
    return queries_of(settings.project).filter(at__gte=fed_until, at__lt=now)


def new_detector(
    settings: DriftSettings, past: Past, now: datetime, seed: int
) -> OnlineDetector | None:
    """On the last calm week, which holds every hour and weekday. Not yet saved."""
    until = past.calm_until(now)
    week = Period(until - WEEK, until)
    if week.since < past.begins:
        return None
    reference = logged_evidence(settings, [Plan(week, [week])], seed).current
    if len(reference) < FEWEST_ROWS:
        return None
    rows = reference.values[:_REFERENCE_ROWS]
    detector = calibrate(rows, run_time=settings.expected_run_time / STEP, seed=seed)
    return OnlineDetector(
        project=settings.project,
        kind=settings.kind,
        calibrated=now,
        detector=detector.to_bytes(),
        progress=detector.start().to_bytes(),
        fed_until=now,
    )


def advance(settings: DriftSettings, stored: OnlineDetector, now: datetime, seed: int) -> None:
    """Changes the row, and does not save it."""
    last = unseen_queries(settings, stored.fed_until, now).aggregate(at=Max("at"))["at"]
    if last is None:
        return
    detector = Detector.from_bytes(bytes(stored.detector))
    rows = drawn_rows(settings, Period(stored.fed_until, now), seed, _DRAWN_FOR_A_STEP)
    # Not `now`: a service that sends its log in late batches would never be seen.
    stored.fed_until = last + timedelta(microseconds=1)
    if rows.is_empty():
        return
    try:
        values = values_of(settings, rows.head(detector.step))
    except Conflict:
        return  # The next check says why.
    if not isinstance(values, pl.DataFrame) and values.shape[1] != detector.reference.shape[1]:
        return  # The service has another model, on which the next detector is calibrated.
    progress = detector.advance(Progress.from_bytes(bytes(stored.progress)), values)
    stored.progress = progress.to_bytes()
    stored.steps, stored.alarmed = progress.steps, progress.drifting
