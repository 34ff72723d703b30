"""One check of one kind of drift, from the evidence to its report."""

import zlib
from collections.abc import Sequence
from datetime import datetime, timedelta

from monitoring.drift.describing import described, what_drifted
from monitoring.drift.evidence import Evidence, why_left_out
from monitoring.drift.latest import standing_drift
from monitoring.drift.testing import Comparison, Testing
from monitoring.models.drift import Calibration, DriftKind, DriftReport, DriftSettings, DriftState
from qrelsmith.wording import some_of

MONTH, DAY = timedelta(days=30), timedelta(days=1)
CONFIRMING_EVERY = timedelta(hours=1)
_UNMATCHED = (
    "Earlier weeks have too little at the same hours, so the reference is all that came before. "
    "A daily or weekly rhythm can then look like drift."
)
_TOO_YOUNG = "No alert is raised until there is a week to compare with."


def interval_of(settings: DriftSettings) -> timedelta:
    is_concept = settings.kind == DriftKind.CONCEPT
    return settings.retrain_interval if is_concept else min(settings.window, DAY)


def alert_level(settings: DriftSettings, *, online: bool = False) -> float:
    """The threshold, shared out among all the checks that 30 days can hold."""
    checks = max(1, MONTH / (CONFIRMING_EVERY if online else interval_of(settings)))
    is_shared = settings.online and settings.kind != DriftKind.CONCEPT
    return settings.threshold / checks / (2 if is_shared else 1)


def seed_at(settings: DriftSettings, now: datetime) -> int:
    return zlib.crc32(f"{settings.project.seed} {now.timestamp()}".encode())


def report_on(
    settings: DriftSettings,
    evidence: Sequence[Evidence],
    *,
    seed: int,
    online: bool = False,
    drill: bool = False,
) -> DriftReport:
    """Not yet saved."""
    comparisons, notes = _comparisons(evidence, by_segment=not online)
    # Once a drift is known, it stands for as long as it passes the threshold itself.
    is_known = not drill and standing_drift(settings.project, settings.kind) is not None
    level = settings.threshold if is_known else alert_level(settings, online=online)
    calibrated = settings.calibration == Calibration.BOOTSTRAP
    passes = Testing(settings.threshold, level, calibrated, seed).run(comparisons)
    for each in comparisons:
        notes += [f"{each.segment or 'Overall'}: {note}." for note in each.notes]
    told = [described(each, seed=seed, quoting=not drill) for each in comparisons if each.tests]
    used = [each for each in evidence if each.is_enough] or evidence
    plan, moved = used[0].plan, what_drifted(told)
    if not told:
        state, summary = DriftState.TOO_LITTLE, " ".join(notes)
    elif not moved:
        state, summary = DriftState.STEADY, "Nothing has moved beyond chance."
    elif not passes:
        state, summary = DriftState.POSSIBLE, f"Signs of change, too weak for an alert: {moved}."
    elif plan.is_young and not (drill or is_known):
        state, summary = DriftState.POSSIBLE, f"Changed: {moved}. {_TOO_YOUNG}"
    else:
        state, summary = DriftState.DRIFT, f"Changed: {moved}."
    account = {
        "seed": seed,
        "threshold": settings.threshold,
        "alert_level": level,
        "reference": [
            {"since": period.since.isoformat(), "until": period.until.isoformat()}
            for each in used
            for period in each.plan.reference
        ],
        "comparisons": told,
        "notes": [*notes, *[_UNMATCHED] * (not plan.matched)] if told else [],
    }
    return DriftReport(
        project=settings.project,
        kind=settings.kind,
        since=plan.current.since,
        at=plan.current.until,
        state=state,
        online=online,
        drill=drill,
        summary=summary,
        account=account,
    )


def _comparisons(
    evidence: Sequence[Evidence], *, by_segment: bool
) -> tuple[list[Comparison], list[str]]:
    comparisons, notes = [], []
    for each in evidence:
        notes += each.notes
        if not each.is_enough:
            notes += [] if each.notes else [each.lack]  # A note has the true cause.
            continue
        tested, left_out = each.segments() if by_segment else ([], [])
        comparisons += [Comparison.of(each, segment) for segment in ["", *tested]]
        if left_out:
            notes.append(f"{why_left_out(len(left_out))}: {some_of(left_out, 20)}.")
    return comparisons, notes
