"""Scores of rankings against one set of qrels."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.ranked import read_ranked
from qrelsmith.measures import Measure
from qrelsmith.measures.judged import judged
from qrelsmith.measures.lists import GradedLists, Integers, Scores
from qrelsmith.pair_index import PairIndex
from qrelsmith.ranking import count_within, stretches
from qrelsmith.threads import side_by_side


class NothingInCommon(InputError):
    """A run has none of the qrels' topics, so any score would mislead."""


@dataclass(frozen=True, eq=False)
class RunScores:
    values: dict[str, Scores]
    """For each measure's name, the score of each of the scorer's topics."""
    judged: dict[str, Scores]
    """Likewise, the judged share of the ranks that the measure looks at."""
    missing_topics: list[str]
    """Topics that only the qrels have. They are scored as finding nothing."""
    extra_topics: list[str]
    """Topics that only the run has. They are left out."""
    looks_reversed: bool
    """Whether the relevant results gather at the end of the lists."""
    read_as: dict[str, str] = field(default_factory=dict)
    """The run's topic ids that were matched to others of the qrels, when that was asked for."""


@dataclass(frozen=True, eq=False)
class Matches:
    """All that scoring needs of some whole topics of a run."""

    topic: Integers
    """For each result that the qrels hold, its topic's place among the scorer's topics."""
    rank: Integers
    grade: Integers
    listed: Integers
    """The places of the run's topics, and in `lengths` how many results each has."""
    lengths: Integers
    extra_topics: list[str]
    stratum: Integers | None = None


class Scorer:
    """Qrels, prepared once for scoring any number of rankings. Sampled ones have a `stratum`."""

    def __init__(self, qrels: pl.DataFrame) -> None:
        graded = qrels.cast({"topic": pl.String}).sort("topic", "grade", descending=[False, True])
        topics, counts = stretches(graded["topic"])
        self.topics: list[str] = topics.to_list()
        self._places = {topic: place for place, topic in enumerate(self.topics)}
        sizes = counts.astype(np.int64)
        topic = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        grades = graded["grade"].cast(pl.Int64).to_numpy()
        strata = None
        if "stratum" in graded.columns:
            strata = graded["stratum"].cast(pl.String).rank("dense").fill_null(0).to_numpy()
        self._ideal = GradedLists(topic, count_within(sizes), grades, sizes, strata)
        self.is_sample = strata is not None and bool((grades < 0).any())
        self._pairs = PairIndex(topic, graded["doc"].cast(pl.String))

    @classmethod
    def over(cls, topics: Sequence[str], qrels: pl.DataFrame) -> "Scorer":
        """One whose means take in these topics too, though the qrels have nothing for them."""
        # No document has the empty id, and a negative grade is no judgment.
        blank = pl.DataFrame({"topic": topics}, {"topic": pl.String}).with_columns(
            doc=pl.lit(""), grade=-1
        )
        return cls(
            pl.concat([qrels.select("topic", "doc", "grade"), blank], how="vertical_relaxed")
        )

    def score(
        self, ranking: pl.DataFrame, measures: Sequence[Measure], *, name: str = "run"
    ) -> RunScores:
        """Score a frame of topic, doc and rank on every topic of the qrels."""
        return self.score_matches([self.match(ranking)], measures, name=name)

    def match(self, ranking: pl.DataFrame) -> Matches:
        """Look a ranking's results up in the qrels."""
        ids, sizes = stretches(ranking["topic"])
        topics = ids.to_list()
        positions = np.array([self._places.get(topic, -1) for topic in topics], np.int32)
        known, topic = positions >= 0, np.repeat(positions, sizes)
        rows, entries = self._pairs.find(topic, ranking["doc"])
        return Matches(
            topic=topic[rows],
            rank=ranking["rank"].to_numpy()[rows].astype(np.int64),
            grade=self._ideal.grade[entries],
            listed=positions[known],
            lengths=sizes[known],
            extra_topics=_chosen(topics, ~known),
            stratum=self._ideal.strata_at(entries),
        )

    def score_matches(
        self, parts: Sequence[Matches], measures: Sequence[Measure], *, name: str
    ) -> RunScores:
        """Score a run from the matches of all its parts."""
        run = self._graded_lists(parts)
        extra_topics = sorted({topic for part in parts for topic in part.extra_topics})
        if not run.lengths.any():
            raise self._nothing_in_common(extra_topics, name)
        return RunScores(
            *list_scores(run, self._ideal, measures),
            missing_topics=_chosen(self.topics, run.lengths == 0),
            extra_topics=extra_topics,
            looks_reversed=looks_reversed(run),
        )

    def score_stored(self, data: bytes, measures: Sequence[Measure], *, name: str) -> RunScores:
        """Score the bytes of a stored run."""
        ranking = read_ranked(io.BytesIO(data), name=name, scores=False)
        return self.score(ranking, measures, name=name)

    def score_all_stored(
        self, runs: Mapping[str, bytes], measures: Sequence[Measure]
    ) -> dict[str, RunScores | NothingInCommon]:
        """Score stored runs by name. One that cannot be scored does not stop the others."""

        def attempt(name: str) -> RunScores | NothingInCommon:
            try:
                return self.score_stored(runs[name], measures, name=name)
            except NothingInCommon as refusal:
                return refusal

        return dict(zip(runs, side_by_side(attempt, list(runs)), strict=True))

    def has_relevant(self, level: int) -> NDArray[np.bool_]:
        """For each topic, whether it has a grade of `level` or higher."""
        return self._ideal.at_least(level).count() > 0

    def topics_without_relevant(self, level: int) -> list[str]:
        return _chosen(self.topics, ~self.has_relevant(level))

    def _graded_lists(self, parts: Sequence[Matches]) -> GradedLists:
        topic = np.concatenate([part.topic for part in parts])
        rank = np.concatenate([part.rank for part in parts])
        grade = np.concatenate([part.grade for part in parts])
        lengths = np.zeros(len(self.topics), np.int64)
        for part in parts:
            np.add.at(lengths, part.listed, part.lengths)
        order = np.argsort(topic.astype(np.int64) << 32 | rank)
        strata = [part.stratum for part in parts if part.stratum is not None]
        stratum = np.concatenate(strata)[order] if strata else None
        return GradedLists(topic[order], rank[order], grade[order], lengths, stratum)

    def _nothing_in_common(self, run_topics: list[str], name: str) -> NothingInCommon:
        if not self.topics or not run_topics:
            cause = "the run is empty" if self.topics else "the qrels are empty"
        else:
            cause = (
                "the run and the qrels have no topic in common: the qrels have ids like "
                f"{quoted(self.topics[0])}, and the run like {quoted(run_topics[0])}"
            )
        return NothingInCommon(cause, file=name)


def list_scores(
    run: GradedLists, ideal: GradedLists, measures: Sequence[Measure]
) -> tuple[dict[str, Scores], dict[str, Scores]]:
    """Each list's score and its judged share, by the measure's name."""
    cutoffs = {measure.cutoff for measure in measures}
    shares = {cutoff: judged(run.judged, ideal, cutoff=cutoff) for cutoff in cutoffs}
    return (
        {measure.name: measure.compute(run, ideal) for measure in measures},
        {measure.name: shares[measure.cutoff] for measure in measures},
    )


def looks_reversed(run: GradedLists) -> bool:
    """In a random order, the mean depth of so many is 0.5, give or take 0.05."""
    relevant = run.at_least(1)
    depths = (relevant.rank - 0.5) / run.lengths[relevant.topic]
    return len(depths) >= 30 and float(depths.mean()) > 0.7


def _chosen(topics: list[str], where: NDArray[np.bool_]) -> list[str]:
    return [topics[place] for place in np.flatnonzero(where)]
