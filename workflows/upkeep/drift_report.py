"""What a sample that was judged again says of drift."""

from dataclasses import dataclass

import polars as pl
from django.db.models import F

from pooling.models import ItemStatus, Pool, PoolState
from projects.database import snapshot
from projects.rubrics import current_rubric
from qrelsmith.stats.drift_verdict import Verdict, verdict_on
from qrelsmith.stats.label_drift import Drift, Outcome, measure_drift
from qrelsmith.wording import count_of
from workflows.upkeep.drift_votes import UPLOADER, Group, votes_on


@dataclass(frozen=True)
class Measured:
    changed: Group
    figures: Drift


@dataclass(frozen=True)
class DriftReport:
    pool: Pool
    items: int
    waiting: int
    """Those that lack votes still."""
    scale: dict[int, str]
    verdict: Verdict
    """Only on the items for which nothing has changed."""
    groups: list[Measured]
    notes: list[str]


def report_on(pool: Pool) -> DriftReport:
    with snapshot():
        version = current_rubric(pool.project)
        votes, items = votes_on(pool, version.rubric), pool.entries.count()
        short = pool.entries.filter(item__status=ItemStatus.OPEN, item__votes__lt=F("item__asked"))
        waiting = 0 if pool.state == PoolState.CANCELLED else short.count()
    scale = {level["grade"]: level["name"] for level in version.levels}
    found = {
        group: drift
        for group in Group
        if (drift := measure_drift(votes.filter(group=group.value), len(scale)))
    }
    unchanged = found.get(Group.NOTHING)
    verdict = verdict_on(unchanged) if unchanged else _no_verdict(is_judged=bool(found))
    notes = [
        waiting
        and f"Still to be judged: {count_of(waiting, 'item')}. Wait for them before you act: a "
        "verdict that is looked at again and again finds drift by chance more often.",
        pool.choice["options"]["scale"] != list(scale)
        and "The scale has been changed since the draw. Only votes that were mapped are compared.",
        *_cautions(votes.filter(group=Group.NOTHING.value), verdict),
    ]
    groups = [Measured(*each) for each in found.items()]
    return DriftReport(pool, items, waiting, scale, verdict, groups, [str(n) for n in notes if n])


def _no_verdict(*, is_judged: bool) -> Verdict:
    if not is_judged:
        return Verdict(Outcome.TOO_SMALL, "No item has both an old and a new vote yet.", [])
    why = "The text or the rubric changed for every item, so other grades are to be expected."
    return Verdict(Outcome.TOO_SMALL, "There is nothing to measure drift on.", [why])


def _cautions(votes: pl.DataFrame, verdict: Verdict) -> list[str | int]:
    old, new = (votes.filter(is_new=is_new) for is_new in (False, True))
    uploaded, not_blind = old.filter(assessor=UPLOADER).height, new.filter(blind=False).height
    are_others = set(old["assessor"]).isdisjoint(new["assessor"])
    return [
        uploaded
        and f"For {count_of(uploaded, 'item')}, an uploaded grade stands in as another person's "
        "old vote. Its rubric and text are not on record. If it was a consensus, it is steadier "
        "than a vote, and hides some drift.",
        not_blind
        and f"Not blind: {count_of(not_blind, 'new vote')}, by someone who could have seen the "
        "old grade. That hides drift.",
        verdict.outcome == Outcome.DRIFT
        and are_others
        and "Nobody is known to have voted in both rounds, so the cause may be other people, and "
        "not the passing of time.",
    ]
