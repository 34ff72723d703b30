"""The pairs that each piece of advice would have judged."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from qrelsmith.measures.lists import Integers
from qrelsmith.selection.candidates import PAIR
from qrelsmith.trust.completeness import TopicYield
from qrelsmith.trust.study import DEEPER_BY, Matched, Study

HOLES, DEEPER, SECOND_VOTES = "holes", "deeper", "second_votes"
FIRST_VOTES = (HOLES, DEEPER)
"""The advice about pairs that no person has graded, which one pool can follow."""
POOLABLE = (*FIRST_VOTES, SECOND_VOTES)
ENOUGH_JUDGED_TWICE = 100


def wanted_pairs(study: Study, yields: Sequence[TopicYield], seed: int) -> dict[str, pl.DataFrame]:
    """Topic and doc, sorted, for each of `POOLABLE`. The lists can overlap."""
    deeper = [
        each.complete_to + min(max(each.complete_to, 1), DEEPER_BY)
        if each.is_unfinished and each.complete_to is not None
        else 0
        for each in yields
    ]
    return {
        HOLES: _holes(study, study.runs, np.full(len(study.topics), study.hole_depth)),
        DEEPER: _holes(study, study.pooled_runs, np.array(deeper)),
        SECOND_VOTES: _to_judge_again(study, seed),
    }


def together(lists: Sequence[pl.DataFrame]) -> pl.DataFrame:
    nothing = pl.DataFrame(schema=dict.fromkeys(PAIR, pl.String))
    return pl.concat([nothing, *lists]).unique().sort(PAIR)


def _holes(study: Study, runs: Sequence[Matched], depths: Integers) -> pl.DataFrame:
    """`depths` has a rank for each topic."""
    topics, depth = pl.Series("topic", study.topics), pl.Series(depths)
    tops = (run.holes.filter(run.holes["rank"] <= depth[run.holes["topic"]]) for run in runs)
    return together([pl.DataFrame([topics[top["topic"]], top["doc"]]) for top in tops])


def _to_judge_again(study: Study, seed: int) -> pl.DataFrame:
    once = study.lines.filter(study.is_at_top & (study.votes_by_line == 1)).select(PAIR)
    lacking = max(ENOUGH_JUDGED_TWICE - int((study.votes_by_line > 1).sum()), 0)
    return once[np.sort(np.random.default_rng(seed).permutation(once.height)[:lacking])]
