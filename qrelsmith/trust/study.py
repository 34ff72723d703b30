"""What a trust report is made from: the qrels, the runs, and who was pooled how deep."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from qrelsmith.errors import InputError
from qrelsmith.measures import Measure
from qrelsmith.measures.lists import Integers, Scores
from qrelsmith.selection.candidates import PAIR, Mask
from qrelsmith.trust.rescoring import ABSENT, Listing, Rescorer
from qrelsmith.wordings import Wordings

USUAL_DEPTH = 10
WELL_JUDGED = 0.99
"""Not 1, since tools break ties differently, and so a pooled run can have a stray hole."""
DEEPER_BY = 10
NEVER = 2**31
"""In place of a rank."""
_DEEPEST_HOLES = 20
_NO_PAIRS = pl.DataFrame(schema=dict.fromkeys(PAIR, pl.String))
_NO_VOTES = pl.DataFrame(schema={**_NO_PAIRS.schema, "assessor": pl.String, "grade": pl.Int64})


class Entrant(NamedTuple):
    name: str
    team: str
    """Empty for a run that is a team of its own."""
    ranking: pl.DataFrame


class Pooling(NamedTuple):
    runs: Collection[str]
    depth: int
    topics: Collection[str] | None = None


@dataclass(frozen=True, eq=False)
class Origin:
    """What is known of how the qrels came about."""

    pools: Sequence[Pooling] = ()
    is_recorded: bool = False
    """Whether `pools` are all that there were. If not, a well judged run is taken as pooled."""
    votes: pl.DataFrame = field(default_factory=lambda: _NO_VOTES)
    """Topic, doc, assessor and grade."""
    excluded: pl.DataFrame = field(default_factory=lambda: _NO_PAIRS)
    by_model: pl.DataFrame = field(default_factory=lambda: _NO_PAIRS)
    """Pairs whose grade is a model's. They count in scores, and are holes all the same."""
    wordings: Wordings = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Matched:
    name: str
    team: str
    listing: Listing
    first_hole: Integers
    """For each topic, the highest rank that could be judged and is not, or `NEVER`."""
    holes: pl.DataFrame
    """Topic (its number), doc and rank of such results, as deep as any advice may go."""


class Study:
    def __init__(
        self,
        qrels: pl.DataFrame,
        entrants: Iterable[Entrant],
        measure: Measure,
        origin: Origin,
        *,
        depth: int | None = None,
        all_pooled: bool = False,
    ) -> None:
        """`depth` and `all_pooled` overrule the origin. Runs that have no topic are left out."""
        if qrels.is_empty():
            raise InputError("the qrels are empty")
        self.measure, self.origin = measure, origin
        self._chosen_depth, self._all_pooled = depth, all_pooled
        self.depth = depth or max((pool.depth for pool in origin.pools), default=USUAL_DEPTH)
        self.assumed_depth = depth or USUAL_DEPTH
        self.hole_depth = min(measure.cutoff or NEVER, max(self.depth, _DEEPEST_HOLES))
        graded = qrels.with_columns(pl.col(PAIR).cast(pl.String), pl.col("grade").cast(pl.Int64))
        # As lines, so that nobody is advised to judge them.
        excluded = origin.excluded.join(graded, on="topic", how="semi").select(
            *PAIR, grade=pl.lit(ABSENT, pl.Int64)
        )
        lines = pl.concat([graded, excluded], how="diagonal")
        self.lines = lines.unique(PAIR, keep="first").sort(PAIR)
        self.grades: Integers = self.lines["grade"].to_numpy()
        self.is_judged: Mask = self.grades >= 0
        guessed = self.lines.with_row_index().join(origin.by_model, on=PAIR, how="semi")
        self.is_judged[guessed["index"].to_numpy()] = False
        self.rescorer = Rescorer(self.lines, origin.wordings)
        self.topics, self.topic_of_line = self.rescorer.topics, self.rescorer.topic_of_line
        self.runs = [run for run in map(self._matched, entrants) if run.listing.lengths.any()]

    @cached_property
    def scores(self) -> Scores:
        """Runs by topics."""
        return self._scores_under(self.grades)

    @cached_property
    def values(self) -> Scores:
        return np.array([self.measure.summarise(row) for row in self.scores])

    @cached_property
    def is_relevant(self) -> Mask:
        return self.is_judged & (self.grades >= self.measure.relevance_level)

    @cached_property
    def reach(self) -> Integers:
        """Runs by topics: how deep each was pooled, or 0."""
        reach = np.zeros((len(self.runs), len(self.topics)), np.int64)
        for pool in self.origin.pools:
            rows = np.array([run.name in pool.runs for run in self.runs], bool)
            columns = np.isin(self.topics, list(pool.topics or self.topics))
            depth = self._chosen_depth or pool.depth
            reach = np.maximum(reach, depth * np.outer(rows, columns))
        reach[self.is_assumed & ~reach.any(axis=1)] = self.assumed_depth
        return reach

    @cached_property
    def is_assumed(self) -> Mask:
        """The runs that are taken as pooled, whatever the records say."""
        if self._all_pooled or self.origin.is_recorded:
            return np.full(len(self.runs), self._all_pooled)
        depth = min(self.assumed_depth, USUAL_DEPTH)
        tops = (self.judged_in_top(run, depth) for run in self.runs)
        found = np.array([judged >= WELL_JUDGED * listed for judged, listed in tops], bool)
        # Qrels that were made without any of these runs still deserve their figures.
        return found if found.any() or self.origin.pools else ~found

    @cached_property
    def pooled_runs(self) -> list[Matched]:
        return [run for run, reach in zip(self.runs, self.reach, strict=True) if reach.any()]

    @cached_property
    def best_rank(self) -> Integers:
        """Each line's highest place in a pooled run, or `NEVER`."""
        best = np.full(len(self.grades), NEVER)
        for run in self.pooled_runs:
            np.minimum.at(best, run.listing.line, run.listing.rank)
        return best

    @cached_property
    def votes(self) -> pl.DataFrame:
        """Line, topic, assessor and grade, in order of line."""
        lines = self.lines.with_row_index("line").filter(self.is_judged).select("line", *PAIR)
        return self.origin.votes.join(lines, on=PAIR).sort("line", "assessor")

    @cached_property
    def votes_by_line(self) -> Integers:
        return np.bincount(self.votes["line"].to_numpy(), minlength=len(self.grades))

    @property
    def model_labels(self) -> int:
        return int((~self.is_judged & (self.grades >= 0)).sum())

    @property
    def is_at_top(self) -> Mask:
        """The judged lines that a pooled run has as high as holes are counted."""
        return (self.best_rank <= self.hole_depth) & self.is_judged

    def values_under(self, grades: Integers) -> Scores:
        return np.array([self.measure.summarise(row) for row in self._scores_under(grades)])

    def judged_in_top(self, run: Matched, depth: int) -> tuple[int, int]:
        """How many of its top results are judged, and how many there are."""
        listing = run.listing
        judged = (listing.rank <= depth) & self.is_judged[listing.line]
        return int(judged.sum()), int(np.minimum(listing.lengths, depth).sum())

    def count_by_topic(self, lines: Mask) -> Integers:
        return np.bincount(self.topic_of_line[lines], minlength=len(self.topics))

    def _scores_under(self, grades: Integers) -> Scores:
        return self.rescorer.scores([run.listing for run in self.runs], self.measure, grades)

    def _matched(self, entrant: Entrant) -> Matched:
        name, team, ranking = entrant
        listing, topic, line = self.rescorer.look_up(ranking)
        is_open = ~self.is_judged & (self.grades != ABSENT)
        rows = np.flatnonzero((topic >= 0) & ((line < 0) | is_open[line]))
        rank = ranking["rank"].to_numpy()[rows].astype(np.int64)
        first_hole = np.full(len(self.topics), NEVER)
        np.minimum.at(first_hole, topic[rows], rank)
        rows = rows[(rank <= self.hole_depth) | (rank < first_hole[topic[rows]] + DEEPER_BY)]
        holes = ranking[rows].select(
            pl.Series("topic", topic[rows]), pl.col("doc").cast(pl.String), "rank"
        )
        return Matched(name, team or f"{name} (no team)", listing, first_hole, holes)
