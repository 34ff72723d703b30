"""What open grades can no longer change: which run is ahead, and what the test will say."""

from dataclasses import dataclass, replace

import numpy as np

from qrelsmith.stats.comparisons import compare_scores
from qrelsmith.stats.method import Method
from qrelsmith.stats.open_lead import OpenLead
from qrelsmith.stats.pairs import Floats

_MARGIN = 1e-9


@dataclass(frozen=True)
class OpenVerdict:
    """What is None may still go either way, as far as is known."""

    topics: int
    sign: int | None
    significant: bool | None
    can_move: bool
    """Whether any topic's difference can."""

    @property
    def is_settled(self) -> bool:
        """Whether more judging is of no use to the comparison."""
        return not self.can_move or None not in (self.sign, self.significant)

    def on_lead(self, run: str, baseline: str) -> str:
        topics = "on this topic" if self.topics == 1 else f"on these {self.topics:,} topics"
        if self.sign is None:
            return f"Whether {run} is ahead of {baseline} {topics} depends on the holes."
        place = {1: "ahead of", 0: "level with", -1: "behind"}[self.sign]
        whatever = ", whatever grades the holes get" if self.can_move else ""
        return f"{run} is {place} {baseline} {topics}{whatever}."

    @property
    def on_test(self) -> str:
        if not self.can_move:
            return "No hole is left that could move the difference."
        if self.significant is None:
            return "Judging them may still change whether the difference is significant."
        outcome = "significant" if self.significant else "not significant"
        return f"Judging them cannot change the test's verdict: the difference is {outcome}."


def verdict_of(lead: OpenLead, method: Method, *, family: int = 1) -> OpenVerdict:
    """`family` is how many comparisons p is corrected for.

    The holes move the others' p too. But a correction only raises p, and by that factor at most.
    """
    lowest, highest = _p_ends(lead, method, family)
    significant = None
    if lowest > method.alpha:
        significant = False
    elif highest * (family if method.is_corrected else 1) <= method.alpha:
        significant = True
    return OpenVerdict(len(lead.now), lead.sign, significant, bool(lead.room.any()))


def _p_ends(lead: OpenLead, method: Method, family: int) -> tuple[float, float]:
    """Bounds of the uncorrected p, where any above alpha may be given as 1."""
    if len(lead.now) < 2:
        return 1, 1
    if method.test == "tukey" and family > 1:
        return 0, 1  # It shuffles the other runs' scores too.
    if not lead.room.any():
        return (_p(lead.now, method),) * 2
    if method.test == "t":
        return _t_ends(lead)
    if method.test not in ("randomization", "tukey"):
        return 0, 1
    # A pattern of signs reaches a positive mean if the topics that it flips, or the others, sum to
    # 0 or less. So p falls as any difference moves the way of the mean, and its ends are corners.
    low, high = lead.ends
    lowest = min(_p(lead.most, method) if high > 0 else 1, _p(lead.least, method) if low < 0 else 1)
    nearest = lead.least if low > 0 else lead.most
    return lowest, _p(nearest, method) if lead.sign else 1


def _p(differences: Floats, method: Method) -> float:
    scores = {"baseline": np.zeros(len(differences)), "run": differences}
    [found] = compare_scores(scores, replace(method, correction="none"), baseline="baseline")
    return found.p if found.p and found.significant else 1


def _t_ends(lead: OpenLead) -> tuple[float, float]:
    """The mean and the spread are each pushed to their own extreme."""
    from scipy.optimize import brentq
    from scipy.special import stdtr

    least, most, topics = lead.least, lead.most, len(lead.now)
    # Squares about any centre are no less than those about the mean.
    centre = (least + most).mean() / 2
    widest = np.linalg.norm(np.maximum(most - centre, centre - least)) + _MARGIN
    huddle = brentq(lambda at: (np.clip(at, least, most) - at).sum(), -2, 2)
    narrowest = np.linalg.norm(np.clip(huddle, least, most) - huddle) - _MARGIN

    def p(mean: float, root_of_squares: float) -> float:
        t = mean / root_of_squares * (topics * (topics - 1)) ** 0.5
        return float(2 * stdtr(float(topics - 1), -t))

    nearest, furthest = sorted(map(abs, lead.ends))
    highest = p(nearest, float(widest)) if lead.sign else 1
    if narrowest <= 0:
        # All differences may be equal, and then a sign test stands in.
        return 0, max(highest, 0.5 ** (topics - 1))
    return p(furthest, float(narrowest)), highest
