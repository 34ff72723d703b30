"""Picking with one of the library's strategies, just as `qrelsmith simulate` does."""

from dataclasses import replace

import polars as pl

from projects.errors import Refusal
from qrelsmith.errors import InputError
from qrelsmith.selection.sampled import GRADED_BEFORE
from qrelsmith.selection.strategies import choose
from workflows.pool_items import PAIR, not_excluded
from workflows.pool_picking import Picked, Picking


def by_the_library(picking: Picking) -> Picked:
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
