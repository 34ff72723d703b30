"""What a pool's strategy is told, and what it gives back. `pool_strategies` lists them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from evaluation.candidates import project_candidates
from evaluation.standing_grades import grades_now
from pooling.models import Pool
from projects.models import Project
from projects.rubrics import current_rubric
from qrelsmith.measures import parse_measure
from qrelsmith.selection.candidates import Candidates
from qrelsmith.selection.goal import Chosen, Goal
from workflows.pool_choice import Contributors, PoolChoice
from workflows.pool_items import PAIR, stale_pairs

_NO_LIMIT = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Picking:
    project: Project
    choice: PoolChoice
    contributors: Contributors
    pool: Pool | None = None
    """None for a preview and for the first batch."""

    @property
    def left(self) -> int:
        """Judgments."""
        if self.choice.budget is None:
            return _NO_LIMIT
        return max(0, self.choice.budget - (self.pool.spent if self.pool else 0))

    @property
    def most(self) -> int:
        """How many pairs without a grade that pays for, with their overlap."""
        return self.choice.pairs_for(self.left)

    @cached_property
    def candidates(self) -> Candidates:
        project, choice = self.project, self.choice
        runs, topics = self.contributors.runs, self.contributors.topics
        known = grades_in_hand(project, choice)
        return project_candidates(project, runs, topics=topics, depth=choice.depth, known=known)

    @cached_property
    def goal(self) -> Goal:
        scale = tuple(sorted(current_rubric(self.project).rubric.scale))
        return Goal(parse_measure(self.choice.measure), scale, self.choice.seed)


@dataclass(frozen=True, eq=False)
class Picked:
    pairs: pl.DataFrame
    """Topic and doc, the most wanted first: what the budget does not cover is cut from the end.

    A column `again` marks those to be judged even if they have a grade. A column `asks` gives
    each its number of votes, in place of the choice's overlap.
    """
    sample: pl.DataFrame | None = None
    """The whole frame of a random draw, which the pool keeps. A draw is never cut."""
    stop: str = ""
    """A sentence that says why nothing follows these pairs, or why there are none."""

    @classmethod
    def of(cls, chosen: Chosen, candidates: Candidates) -> "Picked":
        return cls(candidates.pairs[chosen.places], chosen.sample)


@dataclass(frozen=True)
class Strategy:
    label: str
    pick: Callable[[Picking], Picked]
    """It writes nothing, and may raise a `Refusal`."""
    in_batches: bool = False
    """It is asked again whenever its items are judged, until it stops or the budget is spent."""
    uses_runs: bool = True
    """Otherwise no run is needed, and none counts as pooled."""
    offered: bool = False
    """On the form that plans a pool, and in its API."""
    card: str = ""
    """A template that says on the pool's card what it is for. It is given `pool`."""


def grades_in_hand(project: Project, choice: PoolChoice) -> pl.DataFrame:
    known = grades_now(project)
    return known.join(stale_pairs(project), on=PAIR, how="anti") if choice.renew_stale else known
