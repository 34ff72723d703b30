"""The second half of a pool's preview: what it is made of, and what else it could be."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from evaluation.candidates import project_candidates
from pooling.models import Run
from projects.models import Project
from qrelsmith.selection import makeup
from qrelsmith.selection.candidates import DEPTH, UNKNOWN, Candidates, Mask
from qrelsmith.selection.likeness import TOP, near_copies
from qrelsmith.stats.power import detectable_difference
from workflows.pool_choice import PoolChoice, topics_to_draw_from
from workflows.pool_items import not_excluded
from workflows.pool_picking import grades_in_hand
from workflows.pool_plan import Plan

ASSUMED_SPREAD = 0.2
"""The standard deviation, over topics, of the difference between two runs' scores."""
_ALPHA = 0.05
_DEPTHS = (1, 2, 3, 5, 10, 15, 20, 30, 50, 75, 100, 200, 300, 500, 1000)
_HALVINGS, _FEWEST_TOPICS = 3, 2


class AtDepth(NamedTuple):
    depth: int
    pairs: int
    to_judge: int


class Option(NamedTuple):
    topic_count: int
    depth: int
    to_judge: int
    top_judged: float
    smallest_difference: float | None
    is_chosen: bool


class Share(NamedTuple):
    team: str
    """Or the name of a run that has none."""
    runs: int
    pairs: int
    share: float
    alone: int


class NearCopy(NamedTuple):
    run: str
    of: str
    likeness: float


@dataclass(frozen=True)
class Makeup:
    by_depth: list[AtDepth]
    affordable: int
    options: list[Option]
    share_depth: int
    teams: list[Share]
    near_copies: list[NearCopy]
    runs_without_copies: list[str]
    seed: int


def makeup_of(project: Project, asked: PoolChoice, plan: Plan) -> Makeup:
    """`asked` still has the topics among which the plan's were drawn."""
    choice, runs, topics = plan.choice, plan.runs, topics_to_draw_from(project, asked)
    known = grades_in_hand(project, choice)
    candidates = project_candidates(
        project, runs, topics=topics, depth=max(choice.depth, DEPTH), known=known, share_ranks=True
    )
    allowed = candidates.among(not_excluded(project, candidates.pairs))
    unpaid = allowed if choice.rejudge else (candidates.grades == UNKNOWN) & ~candidates.closed
    counted = allowed & _in_topics(candidates, choice.topics or topics)
    if choice.is_whole_depth:
        pooled, depth = counted & (candidates.best_rank > 0), choice.depth
        pooled &= candidates.best_rank <= depth
    else:
        pooled, depth = candidates.among(plan.items), min(TOP, choice.depth)
    is_open_ended = choice.budget is not None and not choice.chunks
    affordable = choice.pairs_for(choice.budget or 0) if is_open_ended else (pooled & unpaid).sum()
    preferred = sorted(range(len(runs)), key=lambda n: (runs[n].priority, runs[n].pk))
    copies = near_copies(candidates, preferred)
    left_out = {copy.run for copy in copies}
    return Makeup(
        by_depth=_by_depth(candidates, counted, unpaid, choice.depth),
        affordable=int(affordable),
        options=_options(
            candidates, int(affordable), allowed, unpaid, replace(asked, topics=topics)
        ),
        share_depth=depth,
        teams=_shares(candidates, pooled, runs, depth),
        near_copies=[NearCopy(runs[run].name, runs[of].name, share) for run, of, share in copies],
        runs_without_copies=[run.name for n, run in enumerate(runs) if n not in left_out],
        seed=choice.seed,
    )


def _by_depth(candidates: Candidates, counted: Mask, unpaid: Mask, chosen: int) -> list[AtDepth]:
    pairs, to_judge = (makeup.pairs_by_depth(candidates, m) for m in (counted, counted & unpaid))
    deepest = len(pairs) - 1
    depths = sorted({min(depth, deepest) for depth in (*_DEPTHS, chosen)} - {0})
    return [AtDepth(depth, int(pairs[depth]), int(to_judge[depth])) for depth in depths]


def _options(
    candidates: Candidates, budget: int, allowed: Mask, unpaid: Mask, choice: PoolChoice
) -> list[Option]:
    """From all the topics down to an eighth, or until fewer topics would go no deeper."""
    topics = choice.topics or []
    chosen = min(choice.topic_count or len(topics), len(topics))
    halved = (round(len(topics) / 2**n) for n in range(1, _HALVINGS + 1))
    counts = {len(topics), chosen, *(count for count in halved if count >= _FEWEST_TOPICS)}
    options: list[Option] = []
    for count in sorted(counts, reverse=True):
        if count < chosen and options[-1].depth >= candidates.best_rank.max(initial=0):
            break
        drawn = _in_topics(candidates, makeup.draw_topics(topics, count, choice.seed))
        reach = makeup.reach_of(candidates, budget, allowed & drawn, unpaid)
        found = detectable_difference(count, ASSUMED_SPREAD, alpha=_ALPHA)
        options.append(Option(count, *reach, found, is_chosen=count == chosen))
    return options


def _shares(candidates: Candidates, pooled: Mask, runs: list[Run], depth: int) -> list[Share]:
    numbers: dict[tuple[int | None, str], int] = {}
    keys = [(run.team_id, run.team_name or run.name) for run in runs]
    team_of_run = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
    pairs, alone = makeup.brought_by(candidates, pooled, team_of_run, depth)
    whole, sizes = max(int(pooled.sum()), 1), np.bincount(team_of_run)
    shares = [
        Share(name, int(sizes[n]), int(pairs[n]), float(pairs[n] / whole), int(alone[n]))
        for (_, name), n in numbers.items()
    ]
    return sorted(shares, key=lambda each: (-each.pairs, each.team))


def _in_topics(candidates: Candidates, topics: list[str]) -> Mask:
    return candidates.pairs.select(pl.col("topic").is_in(topics)).to_series().to_numpy()
