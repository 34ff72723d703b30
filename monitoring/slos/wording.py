"""Objectives and their observations, in plain words."""

from decimal import Decimal

from monitoring.models.slos import Objective
from monitoring.models.slos import ObjectiveKind as Kind
from monitoring.spans import in_words
from qrelsmith.stats.error_budget import Counts

_BAD: dict[str, str] = {
    Kind.AVAILABILITY: "queries failed",
    Kind.COVERAGE: "topic checks were under their floor",
    Kind.LATENCY: "queries were too slow",
    Kind.SATISFACTION: "ratings were thumbs down",
}


def sentence_of(objective: Objective) -> str:
    floor = (
        f"must keep {_percent(objective.baseline_share)} of the baseline's Recall@{objective.k}"
        if objective.min_recall is None
        else f"must reach a Recall@{objective.k} of {objective.min_recall:g}"
    )
    promises: dict[str, str] = {
        Kind.AVAILABILITY: "queries must be answered without an error",
        Kind.COVERAGE: f"the golden topics checked {floor}",
        Kind.LATENCY: f"queries must take at most {objective.target_p95:,} ms",
        Kind.SATISFACTION: "ratings must be thumbs up",
    }
    window, share = in_words(objective.window), _percent(objective.target)
    return f"Over {window}, {share} of {promises[objective.kind]}."


def bad_of(objective: Objective, counts: Counts) -> str:
    return f"{counts.bad:,} of {counts.total:,} {_BAD[objective.kind]}"


def _percent(share: float) -> str:
    return f"{(Decimal(repr(share)) * 100).normalize():f}%"
