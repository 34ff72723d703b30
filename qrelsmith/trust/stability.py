"""Whether the ranking would be the same with other topics, or with other assessors."""

from dataclasses import dataclass

import numpy as np

from qrelsmith.measures.lists import Integers, Scores
from qrelsmith.trust.orders import has_order, places_by, tau_to, taus_to
from qrelsmith.trust.study import Study

TOPIC_DRAWS = 1000
ASSESSOR_DRAWS = 100
"""Fewer, since each scores every run again."""
_SIZES = (0.25, 0.5, 1, 2, 4, 8)
_MIDDLE = (0.025, 0.975)


@dataclass(frozen=True)
class Stability:
    draws: int
    kendall_tau: float
    """The mean over the draws, each against the present ranking."""
    interval: list[float]
    first_holds: float
    places: dict[str, list[int]]
    """By run, the middle 95% of its places."""


@dataclass(frozen=True)
class TauAtSize:
    topics: int
    kendall_tau: float


@dataclass(frozen=True)
class OverTopics(Stability):
    by_size: list[TauAtSize]


@dataclass(frozen=True)
class OverAssessors(Stability):
    pairs: int
    """Those with two or more votes."""
    differing: int
    share_of_top: float
    """Of the judged pairs at the top of the pooled runs, the share with two or more votes."""
    tau_with_lowest: float | None
    tau_with_highest: float | None


def over_topics(study: Study, seed: int) -> OverTopics | None:
    """Topics are drawn with replacement: as many as there are, and fewer and more."""
    count = len(study.topics)
    if count < 2 or not has_order(study.values):
        return None
    random, terms = (
        np.random.default_rng(seed),
        study.measure.definition.summary.terms(study.scores),
    )
    now, chances = terms.mean(axis=1), np.full(count, 1 / count)
    drawn = {
        size: random.multinomial(size, chances, TOPIC_DRAWS) @ terms.T / size
        for size in sorted({max(round(count * factor), 1) for factor in _SIZES})
    }
    by_size = [TauAtSize(size, float(taus_to(now, rows).mean())) for size, rows in drawn.items()]
    return OverTopics(**vars(_stability(study, now, drawn[count])), by_size=by_size)


def over_assessors(study: Study, seed: int) -> OverAssessors | None:
    """A draw shuffles each topic's assessors, and a pair takes the vote of the first that has one.

    Drawing pair by pair would average a strict assessor with a lenient one, and flatter the qrels.
    """
    has_choice = study.votes_by_line > 1
    if not has_choice.any() or not has_order(study.values):
        return None
    votes = study.votes.filter(has_choice[study.votes["line"].to_numpy()])
    line, vote = votes["line"].to_numpy(), votes["grade"].to_numpy()
    seat = votes.select("topic", "assessor").to_struct().rank("dense").to_numpy() - 1
    starts, random = np.unique(line, return_index=True)[1], np.random.default_rng(seed)

    def values_with(chosen: Integers) -> Scores:
        grades = study.grades.copy()
        grades[has_choice] = chosen
        return study.values_under(grades)

    def draw() -> Scores:
        turn = random.permutation(int(seat.max()) + 1)[seat]
        return values_with(vote[np.lexsort((turn, line))][starts])

    lowest, highest = np.minimum.reduceat(vote, starts), np.maximum.reduceat(vote, starts)
    drawn, top = np.array([draw() for _ in range(ASSESSOR_DRAWS)]), study.is_at_top
    return OverAssessors(
        **vars(_stability(study, study.values, drawn)),
        pairs=len(starts),
        differing=int((lowest < highest).sum()),
        share_of_top=float(has_choice[top].mean()) if top.any() else 0.0,
        tau_with_lowest=tau_to(study.values, values_with(lowest)),
        tau_with_highest=tau_to(study.values, values_with(highest)),
    )


def _stability(study: Study, now: Scores, drawn: Scores) -> Stability:
    taus, places = taus_to(now, drawn), np.array([places_by(study.measure, row) for row in drawn])
    ranges = np.quantile(places, _MIDDLE, axis=0, method="nearest").T.tolist()
    leaders = places_by(study.measure, now) == 1
    return Stability(
        draws=len(drawn),
        kendall_tau=float(taus.mean()),
        interval=np.quantile(taus, _MIDDLE).tolist(),
        first_holds=float((places[:, leaders] == 1).any(axis=1).mean()),
        places={run.name: each for run, each in zip(study.runs, ranges, strict=True)},
    )
