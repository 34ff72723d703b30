"""A campaign replayed, with known qrels answering as the assessor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from qrelsmith.measures import Measure
from qrelsmith.measures.lists import Integers
from qrelsmith.measures.summaries import Summary
from qrelsmith.scoring import Scorer
from qrelsmith.selection.adaptive import estimate_scores
from qrelsmith.selection.candidates import DEPTH, Candidates, candidates_of
from qrelsmith.selection.goal import Estimates, Goal
from qrelsmith.selection.strategies import IN_BATCHES, choose
from qrelsmith.stats.correlation import rank_correlations
from qrelsmith.stats.pairs import Floats
from qrelsmith.stats.sample_estimates import estimate_from_sample


@dataclass(frozen=True, eq=False)
class Replay:
    judged: pl.DataFrame
    """Topic, doc and grade, in the order in which they were asked for."""
    estimates: Estimates
    """A plain score has NaN for its ends."""
    kendall_tau: float
    """To the ranking under all of the qrels. NaN where either puts all runs level."""


class Collection:
    """Qrels and runs, ready for any number of replays."""

    def __init__(
        self, qrels: pl.DataFrame, rankings: Sequence[pl.DataFrame], measure: Measure
    ) -> None:
        scorer = Scorer(qrels)
        self._qrels, self._topics, self._measure = qrels, scorer.topics, measure
        self._rankings = [each.filter(pl.col("topic").is_in(scorer.topics)) for each in rankings]
        self._by_depth: dict[int, tuple[Candidates, Integers]] = {}
        self.full = self._scores(scorer)

    def replay(self, strategy: str, *, budget: int, seed: int) -> Replay:
        # A pool of this depth is as large as the budget, even if all runs are alike.
        needed = math.ceil(budget / len(self._topics)) if strategy == "depth" else 0
        candidates, answers = self._candidates(max(DEPTH, needed))
        goal, asked = Goal(self._measure, (0, 1), seed), np.zeros(0, np.int64)
        while True:
            chosen = choose(strategy, candidates, budget - len(asked), goal)
            # The only way by which a grade reaches a strategy, or an estimate.
            candidates = candidates.knowing(chosen.places, answers[chosen.places])
            asked = np.append(asked, chosen.places)
            goal = replace(goal, scale=tuple(np.union1d(answers[asked], [0, 1]).tolist()))
            if strategy not in IN_BATCHES or not len(chosen.places) or len(asked) == budget:
                break
        judged = candidates.pairs[asked].with_columns(grade=answers[asked])
        if chosen.sample is not None:
            estimates = self._over_all(estimate_from_sample(candidates, chosen.sample, goal))
        elif strategy in IN_BATCHES:
            estimates = self._over_all(estimate_scores(candidates, goal))
        else:
            estimates = self._plainly(judged)
        tau = rank_correlations(np.array([estimates.value, self.full]))[0, 1]
        return Replay(judged, estimates, float(tau))

    def _candidates(self, depth: int) -> tuple[Candidates, Integers]:
        if depth not in self._by_depth:
            candidates = candidates_of(self._rankings, depth=min(depth, 2**31 - 1))
            self._by_depth[depth] = candidates, candidates.grades_in(self._qrels).clip(0)
        return self._by_depth[depth]

    def _over_all(self, estimates: Estimates) -> Estimates:
        """A topic that no run answers has no candidate, and counts as 0."""
        answered = self._candidates(DEPTH)[0].topics
        if answered == len(self._topics) or self._measure.definition.summary is Summary.SUM:
            return estimates
        is_answered = np.arange(len(self._topics)) < answered
        over_all = np.vectorize(lambda score: self._measure.summarise(score * is_answered))
        return Estimates(*map(over_all, (estimates.value, estimates.low, estimates.high)))

    def _plainly(self, judged: pl.DataFrame) -> Estimates:
        scores = self._scores(Scorer.over(self._topics, judged))
        return Estimates(scores, scores * np.nan, scores * np.nan)

    def _scores(self, scorer: Scorer) -> Floats:
        measure = self._measure
        values = (scorer.score(each, [measure]).values[measure.name] for each in self._rankings)
        return np.array([measure.summarise(each) for each in values])
