"""Picking with one of the library's strategies, just as `qrelsmith simulate` does."""

from dataclasses import replace

import polars as pl

from projects.errors import Refusal
from projects.models import Project
from projects.rubrics import current_rubric
from qrelsmith.errors import InputError
from qrelsmith.measures import parse_measure
from qrelsmith.selection.sampled import GRADED_BEFORE
from qrelsmith.selection.sensitivity import lowest_rewarded, rank_weights
from qrelsmith.selection.strategies import choose
from workflows.pool_choice import ADAPTIVE, PoolChoice
from workflows.pool_items import PAIR, not_excluded
from workflows.pool_picking import Picked, Picking


def require_guiding_measure(project: Project, choice: PoolChoice) -> None:
    """An adaptive pool meets a grade only once it is given, so each is tried beforehand."""
    if choice.strategy != ADAPTIVE:
        return
    measure, scale = parse_measure(choice.measure), current_rubric(project).rubric.scale
    rewarded = [grade for grade in scale if grade >= lowest_rewarded(measure)]
    unfit = f"This measure does not suit the project's scale, {min(scale)} to {max(scale)}."
    if not rewarded:
        raise Refusal(f"{unfit} {measure.name} rewards none of its grades.", field="measure")
    try:
        for grade in sorted(rewarded, reverse=True):
            rank_weights(measure, grade)
    except InputError as error:
        raise Refusal(f"{unfit} {error}.", field="measure") from error


def by_the_library(picking: Picking) -> Picked:
    require_guiding_measure(picking.project, picking.choice)
    candidates, goal = picking.candidates, picking.goal
    if not len(candidates.results):
        raise Refusal("The runs have no documents for these topics.")
    try:
        picked = Picked.of(
            choose(picking.choice.strategy, candidates, picking.most, goal), candidates
        )
    except InputError as error:
        raise Refusal(f"{error}.", field="measure") from error
    if picked.sample is None:
        return picked
    # What another pool has queued will be judged for certain, like what has a grade.
    queued = not_excluded(picking.project, candidates.pairs.filter(candidates.closed))
    certain = queued.with_columns(stratum=GRADED_BEFORE, probability=1.0, drawn=True)
    whole = pl.concat([picked.sample, certain], how="vertical_relaxed")
    return replace(picked, sample=whole.sort(PAIR))
