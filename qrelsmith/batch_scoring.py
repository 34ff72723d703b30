"""Scoring many runs, from files or from memory."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain

import polars as pl

from qrelsmith.formats.topic_matching import guess_mapping, some_pairs
from qrelsmith.inputs import GivenRun, distinct_names, given_runs
from qrelsmith.measures import Measure
from qrelsmith.scoring import NothingInCommon, RunScores, Scorer
from qrelsmith.threads import side_by_side

_Scored = tuple[tuple[str, ...], RunScores]


def score_runs(
    scorer: Scorer, runs: object, measures: Sequence[Measure], *, match_topics: bool = False
) -> dict[str, RunScores]:
    """Each run's scores under a name of its own, in the order given."""
    score = _score_matched if match_topics else _score

    def score_all(given: GivenRun) -> list[_Scored]:
        return [score(scorer, run, measures) for run in given.unpacked()]

    # An iterator may close each file as it moves on, and two runs may share an open file.
    if isinstance(runs, Collection) and all(run.is_path for run in given_runs(runs)):
        scored = side_by_side(score_all, list(given_runs(runs)))
    else:
        scored = [score_all(given) for given in given_runs(runs)]
    choices, scores = zip(*chain.from_iterable(scored), strict=True)
    return dict(zip(distinct_names(choices), scores, strict=True))


def offer_to_match(of_run: Iterable[str], of_qrels: Iterable[str]) -> str | None:
    if not (guess := guess_mapping(of_run, of_qrels)):
        return None
    return f"--match-topics (in Python, match_topics=True) would read {some_pairs(guess)}"


def _score(scorer: Scorer, run: GivenRun, measures: Sequence[Measure]) -> _Scored:
    names, parts = run.map(scorer.match)
    try:
        return names, scorer.score_matches(parts, measures, name=names[-1])
    except NothingInCommon as refusal:
        topics = (topic for part in parts for topic in part.extra_topics)
        if offer := offer_to_match(topics, scorer.topics):
            raise NothingInCommon(f"{refusal.cause}; {offer}", file=refusal.file) from None
        raise


def _score_matched(scorer: Scorer, run: GivenRun, measures: Sequence[Measure]) -> _Scored:
    """The guess needs all of the run's topics, so it is not read in parts."""
    loaded = run.load()
    read_as = guess_mapping(loaded.ranking["topic"].unique(), scorer.topics)
    ranking = loaded.ranking.with_columns(pl.col("topic").replace(read_as))
    scores = scorer.score(ranking, measures, name=loaded.names[-1])
    return loaded.names, replace(scores, read_as=read_as)
