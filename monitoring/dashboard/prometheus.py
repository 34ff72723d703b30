"""The dashboard's figures as gauges. One that is not known is left out, and never 0."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from monitoring.alerts.patterns import Severity
from monitoring.dashboard.figures import Figures, Traffic
from monitoring.dashboard.periods import HOUR, MINUTE, PERIODS, Period
from monitoring.models.drift import DriftState
from monitoring.schedules.status import statuses_of

WINDOWS = {"1h": Period("An hour", HOUR, 5 * MINUTE), "24h": PERIODS["24h"]}
MEANINGS = {
    "gate_open": "1 if the release gate is open.",
    "open_alerts": "Alerts that are not resolved, without drills.",
    "slo_target_ratio": "The share of good observations that is promised.",
    "slo_good_ratio": "The share of good observations in the objective's window.",
    "slo_budget_left_ratio": "The share of the error budget that is left; negative if overspent.",
    "slo_burn_rate": "How fast the error budget burns; 1 spends it in exactly its window.",
    "check_timestamp_seconds": "When the schedule's last check was made.",
    "check_outage": "1 if no query of the last check was answered.",
    "check_stale": "1 if the last check found the golden set stale.",
    "check_p95_seconds": "The 95th percentile of the last check's latency.",
    "check_recall": "Recall@k of the last check.",
    "check_mrr": "MRR@k of the last check.",
    "check_precision": "Precision@k of the last check.",
    "check_ndcg": "nDCG@k of the last check.",
    "check_judged_ratio": "The share of the last check's top k that has a grade.",
    "log_queries": "Queries logged in the window.",
    "log_availability_ratio": "The share of logged queries that had no error.",
    "log_latency_seconds": "Percentiles of the logged queries' latency.",
    "log_ratings": "Thumbs on the window's queries.",
    "log_satisfaction_ratio": "The share of thumbs that are up.",
    "drift_detected": "1 if the latest check of that kind found drift.",
}


class _Sample(NamedTuple):
    name: str
    value: float | None
    labels: dict[str, str]


class Gauges(Collector):
    def __init__(self, figures: Figures) -> None:
        self._figures = figures

    def collect(self) -> list[Metric]:
        gauges = {n: GaugeMetricFamily(f"qrelsmith_{n}", told) for n, told in MEANINGS.items()}
        for samples in (_of_the_whole, _of_objectives, _of_checks, _of_the_log):
            for name, value, labels in samples(self._figures):
                if value is not None:
                    labels = {"project": self._figures.project.slug, **labels}
                    gauges[name].add_sample(gauges[name].name, labels, float(value))
        return [gauge for gauge in gauges.values() if gauge.samples]


def _of_the_whole(figures: Figures) -> Iterator[_Sample]:
    yield _Sample("gate_open", figures.gate.open, {})
    for severity in Severity.values:
        count = sum(alert.severity == severity for alert in figures.real_alerts)
        yield _Sample("open_alerts", count, {"severity": severity})
    for report in figures.drift:
        if report.state != DriftState.TOO_LITTLE:
            yield _Sample("drift_detected", report.state == DriftState.DRIFT, {"kind": report.kind})


def _of_objectives(figures: Figures) -> Iterator[_Sample]:
    for each in figures.standings:
        labels = {"objective": each.objective.kind}
        yield _Sample("slo_target_ratio", each.objective.target, labels)
        yield _Sample("slo_good_ratio", each.budget.share_good, labels)
        yield _Sample("slo_budget_left_ratio", each.budget.left, labels)
        yield _Sample("slo_burn_rate", each.short_burn, {**labels, "window": "short"})
        yield _Sample("slo_burn_rate", each.long_burn, {**labels, "window": "long"})


def _of_checks(figures: Figures) -> Iterator[_Sample]:
    for status in statuses_of(figures.project):
        if (check := status.last) is None:
            continue
        labels = {"schedule": status.schedule.name}
        yield _Sample("check_timestamp_seconds", check.at.timestamp(), labels)
        yield _Sample("check_outage", None if check.fault else check.outage, labels)
        yield _Sample(
            "check_stale", None if check.fault or check.outage else check.is_stale, labels
        )
        yield _Sample("check_p95_seconds", _seconds(check.latency), labels)
        labels = {**labels, "k": str(check.k)}
        for name in ("recall", "mrr", "precision", "ndcg"):
            yield _Sample(f"check_{name}", getattr(check, name), labels)
        yield _Sample("check_judged_ratio", check.judged, labels)


def _of_the_log(figures: Figures) -> Iterator[_Sample]:
    for window, period in WINDOWS.items():
        seen = replace(figures, period=period)
        for segment, traffic in {"": seen.traffic, **seen.segments}.items():
            yield from _of_traffic(traffic, {"window": window, "segment": segment})


def _of_traffic(traffic: Traffic, labels: dict[str, str]) -> Iterator[_Sample]:
    yield _Sample("log_queries", traffic.queries, labels)
    yield _Sample("log_availability_ratio", traffic.availability, labels)
    # Prometheus keeps the label `quantile` for summaries.
    for rank, value in (("50", traffic.p50_ms), ("95", traffic.p95_ms), ("99", traffic.p99_ms)):
        yield _Sample("log_latency_seconds", _seconds(value), {**labels, "percentile": rank})
    yield _Sample("log_ratings", traffic.up, {**labels, "thumbs": "up"})
    yield _Sample("log_ratings", traffic.down, {**labels, "thumbs": "down"})
    yield _Sample("log_satisfaction_ratio", traffic.satisfaction, labels)


def _seconds(milliseconds: float | None) -> float | None:
    return None if milliseconds is None else milliseconds / 1000
