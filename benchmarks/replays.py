"""Samples drawn again and again from a pool whose grades are all known."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from qrelsmith.measures import Measure
from qrelsmith.measures.lists import Integers
from qrelsmith.scoring import Scorer
from qrelsmith.selection.candidates import UNKNOWN, Candidates, candidates_of
from qrelsmith.selection.goal import Goal
from qrelsmith.selection.sampled import draw_sample
from qrelsmith.stats.pairs import Floats


@dataclass(frozen=True, eq=False)
class Track:
    rankings: list[pl.DataFrame]
    qrels: pl.DataFrame
    candidates: Candidates
    labels: dict[str, Integers] = field(default_factory=dict)
    """By model, its grade for each candidate."""

    def truth(self, measure: Measure) -> Floats:
        scorer = Scorer(self.qrels)
        scores = (scorer.score(each, [measure]).values[measure.name] for each in self.rankings)
        return np.array([each.mean() for each in scores])

    def replays(
        self, measure: Measure, budget: int, seeds: range
    ) -> Iterator[tuple[Candidates, pl.DataFrame, Goal]]:
        """What an estimate may see after each draw. A pair that the qrels lack is answered 0."""
        grades = self.candidates.grades_in(self.qrels).clip(0)
        for seed in seeds:
            goal = Goal(measure, tuple(range(grades.max() + 1)), seed)
            chosen = draw_sample(self.candidates, budget, goal)
            assert chosen.sample is not None
            yield self.candidates.knowing(chosen.places, grades[chosen.places]), chosen.sample, goal


def generated_track(
    *, topics: int, runs: int, docs: int, depth: int, cuts: tuple[float, ...], seed: int = 0
) -> Track:
    """Families of runs see each document's merit through shared noise. `cuts` make it a grade.

    Topics differ in how much is relevant, in how well runs do, and in how strict each grade is.
    One model sees the merit too, leniently, and another guesses. The qrels are the candidates'.
    """
    rng = np.random.default_rng(seed)
    merit = rng.standard_normal((topics, docs))
    strictness = rng.normal(0, 0.4, (topics, 1)) + rng.normal(0, 0.2, (topics, len(cuts)))
    edges = (np.array(cuts) + strictness)[:, None]
    grades = (merit[..., None] > edges).sum(axis=-1)
    labels = {
        "good": (rng.normal(merit + 0.2, 0.3)[..., None] > edges).sum(axis=-1),
        "guessing": rng.integers(0, len(cuts) + 1, merit.shape),
    }
    ids = pl.DataFrame(
        {"topic": np.arange(topics).repeat(docs), "doc": np.tile(np.arange(docs), topics)}
    ).cast(pl.String)
    families = rng.standard_normal((3, topics, docs)) * rng.lognormal(0, 0.3, (topics, 1))
    rankings = []
    for run, noise in enumerate(np.linspace(0.5, 2, runs)):
        scores = merit + noise * (families[run % 3] + 0.5 * rng.standard_normal(merit.shape))
        rank = (-scores).argsort(axis=1).argsort(axis=1).ravel() + 1
        rankings.append(ids.with_columns(rank=rank).filter(pl.col("rank") <= depth))
    candidates = candidates_of(rankings)

    def placed(table: Integers) -> Integers:
        return candidates.grades_in(ids.with_columns(grade=table.ravel()))

    qrels = candidates.pairs.with_columns(grade=placed(grades))
    by_model = {name: top_only(candidates, placed(table)) for name, table in labels.items()}
    return Track(rankings, qrels, candidates, by_model)


def top_only(candidates: Candidates, labels: Integers) -> Integers:
    """As if the model had been asked about the depth-10 pool."""
    return np.where(candidates.best_rank <= 10, labels, UNKNOWN)
