"""What a measurement of label drift comes to, in words."""

import math
from typing import NamedTuple

from qrelsmith.stats.label_drift import Drift, Mean, Outcome
from qrelsmith.wording import count_of

_HEADLINES = {
    Outcome.DRIFT: "The labels have drifted.",
    Outcome.STEADY: "No drift was found beyond normal disagreement.",
    Outcome.NO_SHIFT: "No shift, but normal disagreement is not known well enough.",
    Outcome.TOO_SMALL: "The sample is too small to tell.",
}
_FEW_TOPICS = 10


class Verdict(NamedTuple):
    outcome: Outcome
    headline: str
    reasons: list[str]


def verdict_on(drift: Drift) -> Verdict:
    reasons = [_on_shift(drift), _on_excess(drift), _on_size(drift)]
    return Verdict(drift.outcome, _HEADLINES[drift.outcome], [each for each in reasons if each])


def _on_shift(drift: Drift) -> str:
    shift = drift.shift
    if shift.low is None:
        return "All its items are of one topic, which says nothing of how topics vary."
    if not shift.sign:
        return f"The new grades are not clearly higher or lower than the old: {_stated(shift)}."
    way = "higher, or more lenient" if shift.sign > 0 else "lower, or stricter"
    is_small = abs(shift.value) + shift.margin <= drift.tolerance
    return f"The new grades are {way}: {_stated(shift)}." + " That is a small shift." * is_small


def _on_excess(drift: Drift) -> str:
    if drift.excess is None:
        return (
            "Normal disagreement is unknown, since no item has votes by two people in one round. "
            "So changes up and down that cancel out would go unnoticed."
        )
    gap = drift.excess.gap
    if gap.low is None:
        return ""
    how = ("not clearly further apart", "further apart", "closer")[gap.sign]
    return f"An old and a new vote are {how} than two people's at one time: {_stated(gap)}."


def _on_size(drift: Drift) -> str:
    if drift.outcome == Outcome.TOO_SMALL:
        vague, what = drift.shift, "items"
    elif drift.outcome == Outcome.NO_SHIFT and drift.excess:
        vague, what = drift.excess.gap, "items with two votes in one round"
    else:
        return ""
    aim = f"To know it within {drift.tolerance:.2f} grades either way,"
    if drift.topics < _FEW_TOPICS or math.isinf(vague.margin):
        return f"{aim} judge more {what}, over more than {count_of(drift.topics, 'topic')}."
    needed = math.ceil(vague.items * (vague.margin / drift.tolerance) ** 2 / 10) * 10
    return f"{aim} it takes roughly {needed:,} {what}, in place of {vague.items:,}."


def _stated(mean: Mean) -> str:
    stated = f"{mean.value:+z.2f} grades on average, from {mean.low:+z.2f} to {mean.high:+z.2f}"
    return stated.replace("-", "\N{MINUS SIGN}")
