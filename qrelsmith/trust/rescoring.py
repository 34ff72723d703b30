"""Runs looked up in qrels once, and then scored under any change of the grades."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from qrelsmith.measures import Measure
from qrelsmith.measures.lists import GradedLists, Integers, Scores, ratio
from qrelsmith.pair_index import PairIndex
from qrelsmith.ranking import count_within, stretches
from qrelsmith.wordings import Wordings, repeated_for_wordings

ABSENT = -(2**62)
"""In place of a grade: the line is not in the qrels. -1 would not do, since infAP sees that."""


@dataclass(frozen=True, eq=False)
class Listing:
    """A run's results that have a line, in order of list and rank. Each wording has a list."""

    of_list: Integers
    rank: Integers
    line: Integers
    lengths: Integers
    weights: Scores
    """Each list's share in its topic's score."""


class Rescorer:
    def __init__(self, lines: pl.DataFrame, wordings: Wordings) -> None:
        """`lines` has topic, doc and any stratum, sorted. They are numbered in that order."""
        self.topics: list[str] = lines["topic"].unique(maintain_order=True).to_list()
        self.topic_of_line = lines["topic"].rle_id().to_numpy().astype(np.int64)
        self._strata = None
        if "stratum" in lines.columns:
            self._strata = lines["stratum"].cast(pl.String).rank("dense").fill_null(0).to_numpy()
        copies = repeated_for_wordings(lines.select("topic", "doc").with_row_index(), wordings)
        ids = copies["topic"].unique(maintain_order=True).to_list()
        self._list_of_id = {each: place for place, each in enumerate(ids)}
        self._list = copies["topic"].rle_id().to_numpy().astype(np.int32)
        self._line = copies["index"].to_numpy()
        self._pairs = PairIndex(self._list, copies["doc"])
        self.topic_of_list = np.zeros(len(ids), np.int64)
        self.topic_of_list[self._list] = self.topic_of_line[self._line]
        self._own_lists = np.array([self._list_of_id[topic] for topic in self.topics])

    def look_up(self, ranking: pl.DataFrame) -> tuple[Listing, Integers, Integers]:
        """Also each result's topic and its line. Either is -1 where there is none."""
        ids, sizes = stretches(ranking["topic"])
        lists = np.repeat(np.array([self._list_of_id.get(i, -1) for i in ids], np.int32), sizes)
        rows, copies = self._pairs.find(lists, ranking["doc"])
        line = np.full(ranking.height, -1)
        line[rows] = self._line[copies]
        rank = ranking["rank"].to_numpy().astype(np.int64)
        rows = rows[np.lexsort((rank[rows], lists[rows]))]
        lengths = np.bincount(lists[lists >= 0], minlength=len(self.topic_of_list))
        listing = Listing(lists[rows], rank[rows], line[rows], lengths, self._weights(lengths))
        return listing, np.where(lists >= 0, self.topic_of_list[lists], -1), line

    def scores(self, runs: Sequence[Listing], measure: Measure, grades: Integers) -> Scores:
        """Runs by topics, given a grade for each line."""
        ideal, scores = self._ideal(grades), np.zeros((len(runs), len(self.topics)))
        for row, run in enumerate(runs):
            kept = np.flatnonzero(grades[run.line] != ABSENT)
            line = run.line[kept]
            lists = GradedLists(
                run.of_list[kept], run.rank[kept], grades[line], run.lengths, self._strata_of(line)
            )
            scores[row] = self._by_topic(run.weights * measure.compute(lists, ideal))
        return scores

    def _ideal(self, grades: Integers) -> GradedLists:
        copied = grades[self._line]
        kept = np.flatnonzero(copied != ABSENT)
        kept = kept[np.lexsort((-copied[kept], self._list[kept]))]
        sizes = np.bincount(self._list[kept], minlength=len(self.topic_of_list))
        strata = self._strata_of(self._line[kept])
        return GradedLists(self._list[kept], count_within(sizes), copied[kept], sizes, strata)

    def _strata_of(self, lines: Integers) -> Integers | None:
        return None if self._strata is None else self._strata[lines]

    def _weights(self, lengths: Integers) -> Scores:
        """The mean over the wordings that a run answers. With none, the topic's empty list."""
        counts = (lengths > 0).astype(np.float64)
        counts[self._own_lists[self._by_topic(counts) == 0]] = 1
        return ratio(counts, self._by_topic(counts)[self.topic_of_list])

    def _by_topic(self, values: Scores) -> Scores:
        return np.bincount(self.topic_of_list, values).astype(np.float64)
