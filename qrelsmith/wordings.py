"""Several wordings of a topic's query, each with an id of its own, that share its judgments."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

import numpy as np
import polars as pl

from qrelsmith.measures import Measure
from qrelsmith.measures.lists import GradedLists, Integers, Scores
from qrelsmith.ranking import count_within, stretches
from qrelsmith.scoring import RunScores, Scorer, list_scores, looks_reversed

Wordings = Mapping[str, str]
"""From a wording's id to its topic's. A topic's own id is not among the keys."""


def under_topics(rows: pl.DataFrame, wordings: Wordings) -> pl.DataFrame:
    """The rows, with its topic's id in place of each wording's."""
    if not wordings:
        return rows
    return rows.with_columns(pl.col("topic").cast(pl.String).replace(dict(wordings)))


def answered(ids: Iterable[str], wordings: Wordings) -> dict[str, list[str]]:
    """A run's ids by topic: the topic's own first, and then in the order of `wordings`."""
    present, by_topic = set(ids), defaultdict(list)
    for each in [*sorted(present.difference(wordings)), *filter(present.__contains__, wordings)]:
        by_topic[wordings.get(each, each)].append(each)
    return dict(by_topic)


def means_by_topic(values: Mapping[str, float], wordings: Wordings) -> dict[str, float]:
    by_topic = answered(values, wordings)
    return {topic: fmean(values[each] for each in ids) for topic, ids in by_topic.items()}


def with_weights(ranking: pl.DataFrame, wordings: Wordings) -> pl.DataFrame:
    """The ranking under its topics' ids. A topic's lists share a `weight` of 1.

    `first` marks the one list of each topic that is shown where there is room for no more.
    """
    if not wordings:
        return ranking.with_columns(weight=pl.lit(1.0), first=pl.lit(True))
    by_topic = answered(ranking["topic"].unique(), wordings).values()
    weights = {each: 1 / len(ids) for ids in by_topic for each in ids}
    weighted = ranking.with_columns(
        weight=pl.col("topic").replace_strict(weights, return_dtype=pl.Float64),
        first=pl.col("topic").is_in([ids[0] for ids in by_topic]),
    )
    return under_topics(weighted, wordings)


def repeated_for_wordings(qrels: pl.DataFrame, wordings: Wordings) -> pl.DataFrame:
    """The qrels under each topic's id and again under each of its wordings', sorted."""
    qrels = qrels.cast({"topic": pl.String})
    schema = {"wording": pl.String, "topic": pl.String}
    ids = pl.DataFrame([list(wordings), list(wordings.values())], schema=schema, orient="col")
    again = qrels.join(ids, on="topic").with_columns(topic="wording").drop("wording")
    return pl.concat([qrels, again]).sort("topic", "doc")


class WordingsScorer(Scorer):
    """A topic's score and judged share are the means over the wordings that a run answers.

    Wordings of one need are not independent, so whatever comes after sees only topics.
    """

    def __init__(self, qrels: pl.DataFrame, wordings: Wordings) -> None:
        super().__init__(qrels)
        places = self._places
        self._places = {w: places[t] for w, t in wordings.items() if t in places} | places

    def score(
        self, ranking: pl.DataFrame, measures: Sequence[Measure], *, name: str = "run"
    ) -> RunScores:
        """The ranking must be in order of topic and rank, as every reader leaves it."""
        ids, sizes = stretches(ranking["topic"])
        places = np.array([self._places.get(each, -1) for each in ids], np.int32)
        known = places >= 0
        extra_topics = sorted(ids.filter(~known))
        if not known.any():
            raise self._nothing_in_common(extra_topics, name)
        # One list for each answered id, and then an empty one for each topic that has none.
        missing = np.setdiff1d(np.arange(len(self.topics)), places)
        topic_of_list = np.concatenate([places[known], missing])
        rows, entries = self._pairs.find(np.repeat(places, sizes), ranking["doc"])
        order = np.argsort(rows)
        run = GradedLists(
            np.repeat(np.cumsum(known) - 1, sizes)[rows[order]],
            ranking["rank"].to_numpy()[rows[order]].astype(np.int64),
            self._ideal.grade[entries[order]],
            np.concatenate([sizes[known], np.zeros_like(missing)]).astype(np.int64),
            self._ideal.strata_at(entries[order]),
        )
        values, judged = list_scores(run, _picked(self._ideal, topic_of_list), measures)

        def means(scores: dict[str, Scores]) -> dict[str, Scores]:
            lists = np.bincount(topic_of_list)
            return {key: np.bincount(topic_of_list, each) / lists for key, each in scores.items()}

        lacking = [self.topics[place] for place in missing]
        return RunScores(means(values), means(judged), lacking, extra_topics, looks_reversed(run))


def _picked(lists: GradedLists, places: Integers) -> GradedLists:
    """The lists at these places, which may recur. They must have an entry at every rank."""
    lengths = lists.lengths[places]
    starts, ranks = (np.cumsum(lists.lengths) - lists.lengths)[places], count_within(lengths)
    numbers = np.repeat(np.arange(len(places), dtype=np.int32), lengths)
    rows = starts[numbers] + ranks - 1
    return GradedLists(numbers, ranks, lists.grade[rows], lengths, lists.strata_at(rows))
