"""The consensus rule: what an item's votes, and the lack of them, amount to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from statistics import median_low
from typing import NamedTuple

from judging.models import Cause
from judging.weighing import Weights
from pooling.models import ItemStatus
from projects.models import Consensus, OnTie

CANNOT_JUDGE_LIMIT = 2

Votes = list[list[int]]
"""Sorted [assessor, grade] pairs, as they are stored."""


@dataclass(frozen=True)
class Rule:
    scale: Sequence[int]
    threshold: float
    on_tie: str
    assessors: frozenset[int]
    """The accounts that hold the assessor's role."""
    weights: Weights | None = None
    """Only under Dawid-Skene."""
    people_by_topic: Mapping[int, frozenset[int]] = field(default_factory=dict)
    """For the topics that not every assessor may judge."""

    def has_nobody_left(self, evidence: "Evidence") -> bool:
        return self.people_by_topic.get(evidence.topic, self.assessors) <= evidence.done_with_it


@dataclass
class Evidence:
    """All that is known of one item."""

    votes: dict[int, int] = field(default_factory=dict)
    """Grades by assessor."""
    cannot_judge: int = 0
    flags: int = 0
    surplus: int = 0
    done_with_it: set[int] = field(default_factory=set)
    """The accounts that will not be given the item again."""
    ruling: int | None = None
    reopened: bool = False
    excluded: bool = False
    topic: int = 0

    @property
    def sorted_votes(self) -> Votes:
        return sorted([assessor, grade] for assessor, grade in self.votes.items())


class Verdict(NamedTuple):
    status: ItemStatus
    grade: int | None = None
    basis: str = ""
    """How it was settled, or the cause of the dispute."""
    wants_extra_vote: bool = False
    confidence: float | None = None
    """The grade's chance, if Dawid-Skene settled it."""


def disagreement(grades: Sequence[int], scale: Sequence[int]) -> Fraction:
    """The grades' population variance, over the largest that the scale allows."""
    count = len(grades)
    variance = Fraction(count * sum(g * g for g in grades) - sum(grades) ** 2, count * count)
    return variance / Fraction(max(scale) - min(scale), 2) ** 2


def decide(asked: int, evidence: Evidence, rule: Rule) -> Verdict:
    if evidence.excluded and (asked or evidence.reopened or evidence.ruling is not None):
        return Verdict(ItemStatus.EXCLUDED)
    if evidence.ruling is not None:
        return Verdict(ItemStatus.SETTLED, evidence.ruling, "ruling")
    if evidence.reopened:
        return Verdict(ItemStatus.DISPUTED, basis=Cause.REOPENED)
    if not asked:
        return Verdict(ItemStatus.DROPPED)
    if evidence.flags:
        return Verdict(ItemStatus.DISPUTED, basis=Cause.FLAGGED)
    grades = list(evidence.votes.values())
    if len(grades) < asked:
        if _is_given_up(evidence, rule):
            return Verdict(ItemStatus.DISPUTED, basis=Cause.CANNOT_JUDGE)
        return Verdict(ItemStatus.OPEN)
    if len(set(grades)) == 1:
        return Verdict(ItemStatus.SETTLED, grades[0], "unanimous" if grades[1:] else "single_vote")
    weighed = rule.weights.weigh(evidence.votes) if rule.weights else None
    if weighed and weighed.grade is not None:
        basis = Consensus.DAWID_SKENE.value
        return Verdict(ItemStatus.SETTLED, weighed.grade, basis, confidence=weighed.confidence)
    # Exact, so that a threshold of 0.25 is not exceeded by a disagreement of 0.25.
    if disagreement(grades, rule.scale) > Fraction(str(rule.threshold)):
        return Verdict(ItemStatus.DISPUTED, basis=Cause.DISAGREEMENT)
    commonest, count = Counter(grades).most_common(1)[0]
    if 2 * count > len(grades) and not weighed:
        return Verdict(ItemStatus.SETTLED, commonest, "majority")
    if rule.on_tie == OnTie.LOWER:
        return Verdict(ItemStatus.SETTLED, median_low(grades), "lower_median")
    if rule.on_tie != OnTie.EXTRA_VOTE or len(grades) > asked:
        return Verdict(ItemStatus.DISPUTED, basis=Cause.UNSURE if weighed else Cause.TIE)
    if _is_given_up(evidence, rule) or rule.has_nobody_left(evidence):
        return Verdict(ItemStatus.DISPUTED, basis=Cause.NO_EXTRA_VOTER)
    return Verdict(ItemStatus.OPEN, wants_extra_vote=True)


def _is_given_up(evidence: Evidence, rule: Rule) -> bool:
    """One "cannot judge" is enough where nobody is left to give a second, as in a team of one."""
    return evidence.cannot_judge >= (1 if rule.has_nobody_left(evidence) else CANNOT_JUDGE_LIMIT)
