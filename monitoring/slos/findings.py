"""What the alert of a burning objective says, and which runbook it names."""

from monitoring.alerts.patterns import Pattern, Severity
from monitoring.alerts.raising import Finding
from monitoring.drift.latest import representation_drifts
from monitoring.log import tallies
from monitoring.log.tallies import Tally
from monitoring.models.slos import ObjectiveKind as Kind
from monitoring.schedules.signs import Signs, signs_of
from monitoring.schedules.telling import JUDGED_DOWN
from monitoring.slos.budgets import Reading, Standing
from monitoring.slos.wording import bad_of
from monitoring.spans import in_words
from projects.models import Project
from qrelsmith.stats.error_budget import Level

MOST_EXAMPLES = 5
_TITLES = {
    Pattern.OUTAGE: "Queries are failing",
    Pattern.RECALL_ONLY: "Recall is down, and MRR is steady",
    Pattern.BOTH_DOWN: "Recall and MRR are down",
    Pattern.BOTH_WITH_DRIFT: "Recall and MRR are down, and the embeddings have drifted",
    Pattern.COVERAGE: "Golden topics are under their floor",
    Pattern.LATENCY_ALONE: "Search is slow",
    Pattern.LATENCY: "Search is slow, and has other trouble",
    Pattern.SATISFACTION: "More results get a thumbs down",
}


def finding_of(project: Project, standing: Standing, others: list[Standing]) -> Finding:
    """`others` are the objectives that burn at the same time."""
    reading = standing.hottest
    assert reading is not None
    signs = signs_of(project) if standing.objective.kind == Kind.COVERAGE else None
    if signs:
        pattern, examples = _pattern_of(project, signs), signs.examples
    else:
        pattern, examples = _diagnosis(project, reading, {each.objective.kind for each in others})
    is_down = pattern == Pattern.OUTAGE and not reading.short.good
    return Finding(
        Severity.CRITICAL if reading.level == Level.CRITICAL else Severity.WARNING,
        pattern,
        "Outage: no query is answered" if is_down else _TITLES[pattern],
        _summary(standing, reading, others) + f" {JUDGED_DOWN}" * bool(signs and signs.judged_down),
        examples,
        size=reading.long_burn or 0,
    )


def _pattern_of(project: Project, signs: Signs) -> Pattern:
    if not signs.recall_down:
        return Pattern.COVERAGE
    if not signs.mrr_down:
        return Pattern.RECALL_ONLY
    return Pattern.BOTH_WITH_DRIFT if representation_drifts(project) else Pattern.BOTH_DOWN


def _diagnosis(project: Project, reading: Reading, also: set[str]) -> tuple[Pattern, list[str]]:
    kind = reading.objective.kind
    examples = _checks(reading) if reading.source.schedule else _segments(project, reading)
    if kind == Kind.LATENCY:
        # Thumbs down follow from slowness, and point to no other cause.
        return Pattern.LATENCY if also - {Kind.SATISFACTION} else Pattern.LATENCY_ALONE, examples
    return Pattern.OUTAGE if kind == Kind.AVAILABILITY else Pattern.SATISFACTION, examples


def _summary(standing: Standing, reading: Reading, others: list[Standing]) -> str:
    short, left = reading.short_window, standing.budget.left or 0
    bad = bad_of(reading.objective, reading.short)
    told = [
        f"In {reading.source.name}, {bad} in the last {in_words(short).removeprefix('1 ')}.",
        f"The burn rate is {reading.short_burn:,.1f}, "
        f"and {reading.long_burn:,.1f} over {in_words(reading.long_window)}.",
        f"{max(left, 0):.0%} of the error budget is left.",
    ]
    if standing.budget.is_spent:
        told[-1] = "The error budget is spent, which closes the release gate."
    if others:
        told.append(f"Also burning: {', '.join(each.objective.label.lower() for each in others)}.")
    return " ".join(told)


def _checks(reading: Reading) -> list[str]:
    assert reading.source.schedule is not None
    is_slow = reading.objective.kind == Kind.LATENCY
    checks = reading.source.schedule.checks.filter(at__gt=reading.now - reading.long_window)
    checks = checks.filter(slow__gt=0) if is_slow else checks.filter(errors__gt=0)
    return [
        f"Check at {check.at:%Y-%m-%d %H:%M} UTC: "
        + (
            f"{check.slow:,} of {check.queries:,} queries were too slow."
            if is_slow
            else f"{check.errors:,} of {check.queries:,} queries failed. {check.problem}".strip()
        )
        for check in checks.order_by("-at")[:MOST_EXAMPLES]
    ]


def _segments(project: Project, reading: Reading) -> list[str]:
    """Those that fare worst."""

    def told(tally: Tally) -> tuple[float, str]:
        if reading.objective.kind == Kind.LATENCY:
            p95 = tally.percentile(95) or 0
            return p95 * (p95 > reading.objective.target_p95), f"p95 is {p95:,g} ms"
        if reading.objective.kind == Kind.AVAILABILITY:
            return tally.errors, f"{tally.errors:,} of {tally.queries:,} queries failed"
        return tally.down, f"{tally.down:,} of {tally.up + tally.down:,} ratings were thumbs down"

    segments = tallies.by_segment(project, reading.now - reading.short_window, reading.now)
    worst = sorted(((*told(tally), name) for name, tally in segments.items()), reverse=True)
    return [f"Segment {name}: {text}." for size, text, name in worst[:MOST_EXAMPLES] if size]
