"""The pages that show all runs at once."""

from django.http import HttpResponse

from evaluation import exports, inputs, segments
from evaluation.boards import NO_COMMON_TOPIC, boards_of
from evaluation.correlations import USUALLY_CORRELATED, correlations_of
from evaluation.leaderboard import leaderboard_of
from evaluation.pages.frame import Frame, results_page
from evaluation.pages.pictures import score_bars, shade
from evaluation.pooled import NOT_POOLED
from evaluation.scores import shown_measures, usual_for
from pooling.runs import find_run
from projects.web.downloads import csv_download
from qrelsmith.measures import parse_measure


@results_page("evaluation/leaderboard.html")
def leaderboard(frame: Frame) -> HttpResponse | None:
    scope, asked = frame.read(inputs.LeaderboardInput)
    measures = shown_measures(asked["measure"], usual=usual_for(scope.release))
    found = leaderboard_of(scope, measures, inputs.asked_method(asked))
    if "export" in asked:
        return exports.download(found, asked["export"])
    bars = score_bars([entry.standing for entry in found.entries], found.method.alpha)
    frame.context.update(
        leaderboard=found,
        board=found.board,
        rows=list(zip(found.entries, bars, strict=True)),
        exports=exports.FORMATS,
        unscored_note=NO_COMMON_TOPIC,
        not_pooled_note=NOT_POOLED,
    )
    return None


@results_page("evaluation/segments.html")
def segment_table(frame: Frame) -> HttpResponse | None:
    scope, asked = frame.read(inputs.MeasureInput)
    [board] = boards_of(scope, [parse_measure(asked["measure"])])
    found = segments.segments_of(board)
    rows = [(each, segments.segment_scores(each, found)) for each in board.standings]
    if "export" in frame.query:
        header = ["run", "measure", "segment", "topics", "value", "judged", "small", "worst"]
        cells = (
            [
                *(own.run.name, board.measure.name, score.segment.name, score.segment.size),
                *(score.standing.value, score.standing.judged),
                *(score.segment.is_small, score.is_worst),
            ]
            for own, scores in rows
            for score in scores
        )
        return csv_download(f"{scope.release.marked_name}-segments.csv", header, cells)
    frame.context.update(
        board=board,
        columns=found,
        rows=rows,
        crossed=segments.cross_validate(board),
        small_below=segments.SMALL_BELOW,
        is_cut=len(found) == segments.MOST_SEGMENTS,
    )
    return None


@results_page("evaluation/correlations.html")
def correlation_matrix(frame: Frame) -> HttpResponse | None:
    scope, asked = frame.read(inputs.CorrelationsInput)
    run = find_run(frame.member, asked["run"]) if "run" in asked else None
    found = correlations_of(scope, shown_measures(asked["measure"], usual=USUALLY_CORRELATED), run)
    names = [measure.name for measure in found.measures]
    if "export" in frame.query:
        cells = ([name, *taus] for name, taus in zip(names, found.taus, strict=True))
        return csv_download(
            f"{scope.release.marked_name}-correlations.csv", ["measure", *names], cells
        )
    rows = [
        (measure, [(tau, shade(tau or 0)) for tau in taus])
        for measure, taus in zip(found.measures, found.taus, strict=True)
    ]
    frame.context.update(found=found, rows=rows, about=scope.describe(found.measures[0]))
    return None
