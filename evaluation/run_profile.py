"""One run in depth: where it is strong, where it fails, and how much of it is judged."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from evaluation.boards import Board, Standing, boards_of
from evaluation.rankings import graded_top, shares_by_rank
from evaluation.scope import Scope
from evaluation.scores import usual_for, with_usual
from evaluation.segments import SegmentScore, segment_scores, segments_of
from pooling.models import Run
from qrelsmith.measures import Measure, parse_measure
from qrelsmith.measures.lists import Scores
from qrelsmith.stats.dispersion import Dispersion, dispersion

RECALL_LEVELS = [tenths / 10 for tenths in range(11)]


@dataclass(frozen=True, eq=False)
class RunProfile:
    boards: list[Board]
    """The chosen measure's, and then the usual ones'."""
    standing: Standing
    spread: Dispersion | None
    median_run: Scores
    """For each topic, the median of the runs' scores."""
    best_run: Scores
    precision_at_recall: dict[str, list[float]]
    """Of this run, and of the leader if that is another."""
    graded: pl.DataFrame
    """One list for each topic: that of the first wording which the run answers."""
    by_rank: pl.DataFrame
    segments: list[SegmentScore]

    @property
    def board(self) -> Board:
        return self.boards[0]

    @property
    def precision_table(self) -> pl.DataFrame:
        own = self.precision_at_recall[self.standing.run.name]
        return pl.DataFrame({"recall": RECALL_LEVELS, "precision": own})

    @property
    def weakest_first(self) -> list[int]:
        return self.board.worst_first(self.standing.values)


def profile_of(scope: Scope, run: Run, measure: Measure) -> RunProfile:
    boards = boards_of(scope, with_usual(measure, usual_for(scope.release)))
    board, level = boards[0], measure.relevance_level
    standing = board.standing_of(run)
    points = [parse_measure(f"IPrec(rel={level})@{recall}") for recall in RECALL_LEVELS]
    drawn = [run, board.standings[0].run]
    curve = boards_of(scope, points, drawn)
    graded = graded_top(scope, run, board.topics)
    return RunProfile(
        boards=boards,
        standing=standing,
        spread=dispersion(standing.values) if len(standing.values) > 1 else None,
        median_run=np.median(board.matrix, axis=0),
        best_run=(board.matrix.max if measure.higher_is_better else board.matrix.min)(axis=0),
        precision_at_recall={
            each.name: [point.standing_of(each).value for point in curve] for each in drawn
        },
        graded=graded.filter("first").select("topic", "rank", "grade"),
        by_rank=shares_by_rank(graded, level=level),
        segments=segment_scores(standing, segments_of(board)),
    )
