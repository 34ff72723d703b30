"""People's judgments of two periods, with features of each query and document."""

import re
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import polars as pl
from django.db.models import Max, QuerySet
from django.db.models.functions import Length, Substr

from judging.models import Assignment, State
from monitoring.drift.evidence import Evidence, Side, Subject
from monitoring.drift.periods import Past, Period, Plan
from monitoring.models.drift import DriftSettings
from pooling.models import PoolItem
from projects.models import Project
from projects.rubrics import current_rubric
from qrelsmith.drift.query_features import features_of

_MOST = 4000
_CHARACTERS_READ = 20_000
_WORD = re.compile(r"\w+")
_FEATURES = {
    "label": pl.Int64,
    "group": pl.String,
    "document_length": pl.Int64,
    "terms_in_text": pl.Float64,
    "terms_in_title": pl.Float64,
    "pool_depth": pl.Int64,
}


def judged_evidence(settings: DriftSettings, now: datetime, seed: int) -> Evidence:
    votes, past = _votes(settings.project), Past.of(settings, None)
    current = past.recent(settings.retrain_interval, now)
    # Judging comes in bursts, so the reference ends at the last judgment before the window.
    earlier = votes.filter(answered__lt=current.since, answered__gte=past.begins)
    for period in past.drifted:
        earlier = earlier.exclude(answered__range=period)
    reference = []
    if last := earlier.aggregate(last=Max("answered"))["last"]:
        since = max(last - settings.reference_window, past.begins)
        reference = [Period(since, last + timedelta(microseconds=1))]
    old, new = _side(earlier, reference, seed), _side(votes, [current], seed)
    return Evidence(Subject.JUDGMENTS, Plan(current, reference), old, new)


def _votes(project: Project) -> QuerySet[Assignment]:
    """A model's labels are never votes."""
    return Assignment.objects.filter(
        assessor__in=project.assessors.filter(simulated=False),
        state=State.JUDGED,
        item__rubric=current_rubric(project).rubric_id,
        item__unit__isnull=False,
    )


def _side(votes: QuerySet[Assignment], periods: list[Period], seed: int) -> Side:
    ids: list[int] = []
    for since, until in periods:
        ids += votes.filter(answered__gte=since, answered__lt=until).values_list("pk", flat=True)
    drawn = np.random.default_rng(seed).permutation(sorted(ids))[:_MOST].tolist()
    found = Assignment.objects.filter(pk__in=drawn).annotate(
        text=Substr("item__unit__text", 1, _CHARACTERS_READ), length=Length("item__unit__text")
    )
    paths = "item item__doc item__start item__end item__unit__title"
    of_topic = "item__topic__key item__topic__query item__topic__segments"
    columns = ("pk", "grade", "text", "length", *paths.split(), *of_topic.split())
    by_id = {vote.pk: vote for vote in found.values_list(*columns, named=True)}
    chosen = [by_id[pk] for pk in drawn if pk in by_id]
    depths = _depths({vote.item for vote in chosen})
    values = pl.DataFrame([_features(vote, depths) for vote in chosen], _FEATURES, orient="row")
    rows = [
        (
            f"Topic {vote.item__topic__key}, document {vote.item__doc}: grade {vote.grade}",
            vote.item__topic__segments,
        )
        for vote in chosen
    ]
    schema = {"text": pl.String(), "segments": pl.List(pl.String)}
    queries = features_of([vote.item__topic__query for vote in chosen])
    return Side(pl.DataFrame(rows, schema, orient="row"), values.hstack(queries))


def _features(vote: Any, depths: dict[int, int]) -> tuple[Any, ...]:
    terms = set(_WORD.findall(vote.item__topic__query.casefold()))
    text = vote.text[vote.item__start : vote.item__end or None]
    in_text, in_title = (
        len(terms.intersection(_WORD.findall(each.casefold()))) / max(len(terms), 1)
        for each in (text, vote.item__unit__title)
    )
    length = vote.item__end - vote.item__start or vote.length
    return vote.grade, vote.item__topic__key, length, in_text, in_title, depths.get(vote.item)


def _depths(items: set[int]) -> dict[int, int]:
    """Of each item's first pool. A deeper pool has lower grades, though nobody judges otherwise."""
    entries = PoolItem.objects.filter(item__in=items).order_by("-pool")
    return dict(entries.values_list("item", "pool__choice__depth"))
