"""What the difference between two releases does to the leaderboard."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evaluation.boards import Board, Standing, boards_of
from pooling.runs import visible_runs
from qrelsmith.measures import Measure
from qrelsmith.stats.rank_changes import rank_changes
from workflows.upkeep.diffs import Diff

MOST_SWAPS = 200


class Move(NamedTuple):
    before: Standing
    after: Standing
    rank_before: int
    rank_after: int

    @property
    def run(self) -> str:
        return self.after.run.name

    @property
    def difference(self) -> float:
        return self.after.value - self.before.value

    @property
    def places_gained(self) -> int:
        return self.rank_before - self.rank_after


class Swap(NamedTuple):
    was_ahead: str
    is_ahead: str
    lead_before: float
    lead_after: float


@dataclass(frozen=True)
class Moves:
    topics_before: int
    topics_after: int
    runs: list[Move]
    """In their later order."""
    kendall_tau: float | None
    swap_count: int
    swaps: list[Swap]


@dataclass(frozen=True)
class Leaderboards:
    measure: str
    shared_topics: Moves | None
    """Only grades differ here. None if the releases share no topic."""
    own_topics: Moves | None
    """As each release's leaderboard has it. None if that is the same."""
    unscored: list[str]


def leaderboards_of(diff: Diff, measure: Measure) -> Leaderboards:
    runs = list(visible_runs(diff.member).defer("latency"))
    [before], [after] = (boards_of(scope, [measure], runs) for scope in (diff.before, diff.after))
    # By the ids as released: a run may answer only one of a renamed topic's.
    old, new = set(before.topics), set(after.topics)
    return Leaderboards(
        measure.name,
        shared_topics=_moves(before, after, old & new) if old & new else None,
        own_topics=_moves(before, after, old | new) if old != new else None,
        unscored=sorted({run.name for run in (*before.unscored, *after.unscored)}),
    )


def _moves(before: Board, after: Board, topics: set[str]) -> Moves:
    masks = [np.array([topic in topics for topic in board.topics]) for board in (before, after)]
    both = [
        (before.by_run[each.run.pk].part(masks[0]), each.part(masks[1]))
        for each in after.standings
        if each.run.pk in before.by_run
    ]
    changes = rank_changes(*(np.array([each[side].merit for each in both]) for side in (0, 1)))
    moves = [Move(*each, *ranks) for each, ranks in zip(both, changes.ranks, strict=True)]
    return Moves(
        topics_before=int(masks[0].sum()),
        topics_after=int(masks[1].sum()),
        runs=sorted(moves, key=lambda move: (move.rank_after, move.run)),
        kendall_tau=changes.tau,
        swap_count=len(changes.swaps),
        swaps=[_swap(moves[first], moves[second]) for first, second in changes.swaps[:MOST_SWAPS]],
    )


def _swap(was_ahead: Move, is_ahead: Move) -> Swap:
    return Swap(
        was_ahead.run,
        is_ahead.run,
        lead_before=abs(was_ahead.before.value - is_ahead.before.value),
        lead_after=abs(is_ahead.after.value - was_ahead.after.value),
    )
