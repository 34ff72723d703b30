"""Evidence from the query log. It has one query for each user, however many they sent."""

from collections.abc import Iterable
from datetime import datetime

import numpy as np
import polars as pl
from django.db.models import Min

from monitoring.drift.evidence import FEWEST, Evidence, Side, Subject
from monitoring.drift.periods import Past, Period, Plan
from monitoring.drift.vectors import local_vectors
from monitoring.log.logs import queries_of
from monitoring.log.samples import FEATURE, sample_of
from monitoring.log.tallies import tally
from monitoring.models.drift import DriftKind, DriftSettings
from projects.errors import Conflict
from projects.models import Project
from qrelsmith.drift.query_features import FEATURES, features_of
from qrelsmith.wording import some_of

_DRAWN = 3000
_MOST_OF_A_REFERENCE = 9000
_MOST_READ_FOR_THUMBS = 50_000
_VECTOR = "vector"


def log_begins(project: Project, now: datetime) -> datetime:
    return queries_of(project).aggregate(at=Min("at"))["at"] or now


def logged_evidence(settings: DriftSettings, plans: Iterable[Plan], seed: int) -> Evidence:
    """By the first plan that gives enough, or else by the one that comes nearest."""
    tried = []
    for plan in plans:
        current = drawn_rows(settings, plan.current, seed)
        parts = [drawn_rows(settings, each, seed) for each in plan.reference] or [current.clear()]
        tried.append((min(len(current), sum(map(len, parts))), len(current), plan, parts, current))
        if tried[-1][0] >= FEWEST:
            break
    *_, plan, parts, current = max(tried, key=lambda each: each[:2])
    if settings.kind == DriftKind.COVARIATE:
        return _evidence(settings, Subject.FEATURES, plan, parts, current, seed)
    return _evidence(settings, Subject.EMBEDDINGS, plan, parts, current, seed)


def rated_evidence(settings: DriftSettings, now: datetime, seed: int) -> Evidence:
    past = Past.of(settings, log_begins(settings.project, now))
    plan = past.unmatched(settings.retrain_interval, now, settings.reference_window)
    current, *parts = (_rated(settings, each, seed) for each in [plan.current, *plan.reference])
    plan = Plan(plan.current, plan.reference)  # The classifier allows for another mix of queries.
    return _evidence(settings, Subject.THUMBS, plan, parts or [current.clear()], current, seed)


def drawn_rows(
    settings: DriftSettings, period: Period, seed: int, most: int = _DRAWN
) -> pl.DataFrame:
    supplied = settings.kind == DriftKind.REPRESENTATION and not settings.local_model
    rows, vectors = sample_of(
        settings.project,
        *period,
        most=most,
        seed=seed,
        only_embedded=supplied,
        load_embeddings=supplied,
    )
    if vectors is not None:
        rows = rows.filter("embedded").with_columns(pl.Series(_VECTOR, vectors))
    if settings.kind == DriftKind.CONCEPT:
        rows = rows.filter(pl.col("rating") != 0)
    shuffled = rows.rename({"time": "at", "query": "text"}).sample(
        fraction=1, shuffle=True, seed=seed
    )
    return shuffled.filter(pl.coalesce("user", "session", "id").is_first_distinct())


def values_of(settings: DriftSettings, rows: pl.DataFrame) -> "pl.DataFrame | np.ndarray":
    """Raises `Conflict` if the local model cannot be used."""
    if settings.kind != DriftKind.REPRESENTATION:
        supplied = rows.select(name for name in rows.columns if name.startswith(FEATURE))
        supplied = supplied.rename(lambda name: name.removeprefix(FEATURE))
        return features_of(rows["text"], supplied=supplied if supplied.width else None)
    if settings.local_model:
        return local_vectors(settings.project, settings.local_model, rows)
    return rows[_VECTOR].to_numpy()


def _rated(settings: DriftSettings, period: Period, seed: int) -> pl.DataFrame:
    counts = tally(settings.project, *period)
    rated = counts.up + counts.down
    most = min(_DRAWN * counts.queries // rated, _MOST_READ_FOR_THUMBS) if rated else 0
    return drawn_rows(settings, period, seed, most)


def _evidence(
    settings: DriftSettings,
    subject: Subject,
    plan: Plan,
    parts: list[pl.DataFrame],
    current: pl.DataFrame,
    seed: int,
) -> Evidence:
    numbered = [each.with_columns(part=number) for number, each in enumerate(parts)]
    old = pl.concat(numbered, how="diagonal_relaxed").sample(fraction=1, shuffle=True, seed=seed)
    old = old.head(_MOST_OF_A_REFERENCE)
    if min(len(old), len(current)) < FEWEST:
        return Evidence(subject, plan, Side(old, None), Side(current, None))
    # A feature that the service has only begun to send is no change in its users.
    rows, notes = pl.concat([old, current], how="diagonal_relaxed"), []
    sent = [name for name in rows.columns if name.startswith(FEATURE)]
    rows = rows.drop(name for name in sent if any(len(p) and name not in p for p in parts))
    nothing = Side(rows.clear(), None)
    try:
        values = values_of(settings, rows)
    except Conflict as refusal:
        return Evidence(subject, plan, nothing, nothing, [str(refusal)])
    if isinstance(values, pl.DataFrame) and subject == Subject.THUMBS:
        values = values.rename(lambda name: FEATURE + name)
        values = values.with_columns(label=(rows["rating"] > 0).cast(pl.Int64), group=rows["text"])
    elif isinstance(values, pl.DataFrame):
        wanted = settings.features or {*FEATURES, *(name.removeprefix(FEATURE) for name in sent)}
        if absent := sorted(name for name in wanted if name not in values):
            notes.append(f"Not in every week of the reference, so not tested: {some_of(absent)}.")
        values = values.select(values[name] for name in values.columns if name in wanted)
        if not values.width:
            return Evidence(subject, plan, nothing, nothing, notes)
    rows, size = rows["id", "at", "text", "segments", "part"], len(old)
    sides = Side(rows[:size], values[:size]), Side(rows[size:], values[size:])
    return Evidence(subject, plan, *sides, notes)
