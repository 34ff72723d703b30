"""Trying the alerts. Drift is injected into a copy of the recent window, and nothing else."""

import secrets
from dataclasses import replace

import numpy as np
import polars as pl

from monitoring import clock
from monitoring.drift import alerting
from monitoring.drift.checking import report_on
from monitoring.drift.evidence import Evidence, Side
from monitoring.drift.inputs import Injected
from monitoring.drift.settings import settings_of
from monitoring.drift.watching import evidence_for
from monitoring.models.drift import DriftKind, DriftState
from monitoring.watching import start_watching
from projects import audit, jobs
from projects.access import Member, Permission
from projects.errors import Conflict, Refusal
from projects.job_execution import RunningJob
from projects.models import Job, Lane
from qrelsmith.drift import injection
from qrelsmith.drift.query_features import features_of
from qrelsmith.errors import quoted
from qrelsmith.wording import some_of

DRILL = jobs.JobKind("monitoring.drift_drill", "Drift drill", Permission.MONITOR, Lane.FIGURES)
_KINDS = dict.fromkeys(Injected.values, DriftKind.COVARIATE) | {
    Injected.NEW_TOPIC: DriftKind.REPRESENTATION,
    Injected.FLIP: DriftKind.CONCEPT,
}


def request_drill(
    by: Member, *, kind: str, share: float, segment: str = "", seed: int | None = None
) -> Job:
    by.require(Permission.SET_UP_MONITORING)
    if not settings_of(by.project)[_KINDS[kind]].enabled:
        raise Conflict(f"Checks for {_KINDS[kind]} drift are switched off.", field="kind")
    seed = secrets.randbelow(2**32) if seed is None else seed
    drill = {"kind": kind, "share": share, "segment": segment, "seed": seed}

    def note_it(_: Job) -> None:
        start_watching(by.project)  # A tick ends the drill.
        audit.record(by.project, by.user, "drift drill started", **drill)

    return jobs.request(DRILL, by, arguments=drill, along_with=note_it)


def run_drill(job: RunningJob) -> None:
    kind, share, segment, seed = (
        job.arguments[key] for key in ("kind", "share", "segment", "seed")
    )
    settings = settings_of(job.project)[_KINDS[kind]]
    evidence = evidence_for(settings, clock.now(), seed)
    usable = [each for each in evidence if each.is_enough]
    if usable and not any(each.current.places_of(segment) for each in usable):
        known = sorted({name for each in usable for name in each.current.segment_sizes()})
        cause = f"The recent window has no segment {quoted(segment)}."
        raise Refusal(f"{cause} It has {some_of(known, 10) or 'none'}.")
    changed = [_injected(each, kind, share, segment, seed) for each in evidence]
    report = report_on(settings, changed, seed=seed, drill=True)
    where = f"the segment {segment}" if segment else "the recent window"
    what = str(Injected(kind).label).partition(" (")[0].lower()
    report.summary = f"Drill, with {what} in {share:.0%} of {where}. {report.summary}"
    with job.finishing() as result:
        report.save()
        alerted = alerting.raise_drill(report, settings)
        outcome = (
            "It raised an alert, which resolves by itself." if alerted else "No alert was raised."
        )
        if report.state == DriftState.DRIFT and not settings.alert_on_drift:
            outcome = f"No alert was raised, since alerts on {settings.kind} drift are off."
        result |= {"report": str(report.public_id), "state": report.state, "alerted": alerted}
        result["summary"] = f"{report.summary} {outcome}"


def _injected(evidence: Evidence, kind: str, share: float, segment: str, seed: int) -> Evidence:
    side = evidence.current
    if not evidence.is_enough or not (places := side.places_of(segment)):
        return evidence
    values = side.values
    if kind == Injected.NEW_TOPIC:
        values = np.array(values)
        values[places] = injection.into_embeddings(values[places], kind, share=share, seed=seed)
    elif kind == Injected.FLIP:
        labels = values["label"].to_numpy().copy()
        labels[places] = injection.into_labels(labels[places], kind, share=share, seed=seed)
        values = values.with_columns(label=labels)
    else:
        real = side.rows["text"]
        made = injection.into_queries(real[places].to_list(), kind, share=share, seed=seed)
        texts = real.clone().scatter(places, made)
        values = values.with_columns(
            pl.when(texts != real).then(each).otherwise(each.name).alias(each.name)
            for each in features_of(texts)
            if each.name in values
        )
    return replace(evidence, current=Side(side.rows, values))
