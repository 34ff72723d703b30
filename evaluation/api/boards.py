"""All runs at once: scores, the leaderboard, segments and correlations."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evaluation import exports, inputs, scores, segments
from evaluation.api.frame import (
    Basis,
    Conventions,
    Figure,
    MethodUsed,
    ResultsView,
    basis,
    by_model_field,
    estimate_field,
    figure_of,
    interval_field,
    method_used,
)
from evaluation.boards import NO_COMMON_TOPIC, Board, boards_of
from evaluation.correlations import USUALLY_CORRELATED, correlations_of
from evaluation.leaderboard import Entry, leaderboard_of
from pooling.models import Run
from pooling.runs import find_run
from projects.web.api import Shape
from qrelsmith.measures import parse_measure
from qrelsmith.stats.method import Method


def _pooled_field() -> serializers.BooleanField:
    help_text = "Whether it was in one of the release's pools. Null if the release has none."
    return serializers.BooleanField(allow_null=True, help_text=help_text)


class TopicScore(Shape):
    topic = serializers.CharField()
    value = serializers.FloatField()
    judged = serializers.FloatField()


class Score(Shape):
    run = serializers.CharField()
    team = serializers.CharField(allow_null=True)
    pooled = _pooled_field()
    measure = serializers.CharField(help_text="As it was asked for.")
    value = serializers.FloatField(allow_null=True, help_text="Over the chosen topics.")
    judged = serializers.FloatField(
        allow_null=True, help_text="The judged share of the ranks that the measure looks at."
    )
    by_model = by_model_field()
    estimate = estimate_field()
    conventions = Conventions()
    note = serializers.CharField(allow_null=True)
    topics = TopicScore(many=True, required=False)


class AllScores(Basis):
    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True, help_text="Always null: every run is listed.")
    results = Score(many=True)


class Scores(ResultsView):
    @extend_schema(
        summary="Every run's scores", parameters=[inputs.ScoresInput], responses=AllScores
    )
    def get(self, request: Request, slug: str, name: str) -> Response:
        scope, asked = self.asked(inputs.ScoresInput)
        spellings, measures = zip(*scores.read_measures(asked["measure"]), strict=True)
        results = [
            result | {"measure": spelling, "conventions": scope.conventions(board.measure)}
            for spelling, board in zip(spellings, boards_of(scope, measures), strict=True)
            for result in _scores(board, asked["per_topic"])
        ]
        about = basis(scope, list(measures))
        return Response({"count": len(results), "next": None, **about, "results": results})


def _scores(board: Board, per_topic: bool) -> Iterator[dict[str, Any]]:
    for each in board.standings:
        result = _about(board, each.run) | figure_of(each)
        if per_topic:
            rows = zip(board.topics, each.values.tolist(), each.judged_shares.tolist(), strict=True)
            result["topics"] = [{"topic": t, "value": v, "judged": j} for t, v, j in rows]
        yield result | {"note": each.note or None}
    for run in board.unscored:
        result = _about(board, run) | {"value": None, "judged": None}
        yield result | {"note": NO_COMMON_TOPIC} | ({"topics": []} if per_topic else {})


def _about(board: Board, run: Run) -> dict[str, Any]:
    return {"run": run.name, "team": run.team_name or None, "pooled": board.pooled(run)}


class Place(Figure):
    place = serializers.IntegerField()
    run = serializers.CharField()
    team = serializers.CharField(allow_null=True)
    pooled = _pooled_field()
    ci = interval_field()
    cannot_be_told_from = serializers.ListField(child=serializers.CharField(), allow_null=True)
    other_measures = Figure(many=True)
    note = serializers.CharField(allow_null=True)


class Places(Basis):
    method = MethodUsed()
    notes = serializers.ListField(child=serializers.CharField())
    unscored = serializers.ListField(child=serializers.CharField(), help_text=NO_COMMON_TOPIC)
    results = Place(many=True)


class Leaderboard(ResultsView):
    @extend_schema(
        summary="The runs in order, with intervals and tests",
        parameters=[inputs.LeaderboardInput],
        responses=Places,
    )
    def get(self, request: Request, slug: str, name: str) -> HttpResponse:
        scope, asked = self.asked(inputs.LeaderboardInput)
        measures = scores.shown_measures(asked["measure"], usual=scores.usual_for(scope.release))
        found = leaderboard_of(scope, measures, inputs.asked_method(asked))
        if "export" in asked:
            return exports.download(found, asked["export"])
        names = [entry.standing.run.name for entry in found.entries]
        answer = {
            "method": method_used(found.method, found.method_text),
            "notes": found.notes,
            "unscored": [run.name for run in found.board.unscored],
            "results": [_place(found.board, entry, names) for entry in found.entries],
        }
        return Response(basis(scope, measures) | answer)


def _place(board: Board, entry: Entry, names: list[str]) -> dict[str, Any]:
    return {
        "place": entry.place,
        **_about(board, entry.standing.run),
        **figure_of(entry.standing),
        "ci": entry.interval,
        "cannot_be_told_from": entry.alike and [names[number - 1] for number in entry.alike],
        "other_measures": [figure_of(other) for other in entry.others if other],
        "note": entry.standing.note or None,
    }


class SegmentFigure(Figure):
    run = serializers.CharField()
    segment = serializers.CharField()
    topics = serializers.IntegerField()
    ci = interval_field()
    small = serializers.BooleanField(help_text=f"Under {segments.SMALL_BELOW} topics.")
    worst = serializers.BooleanField()


class FoldFigure(Figure):
    fold = serializers.IntegerField()
    run = serializers.CharField(help_text="The best one on the other folds.")


class CrossValidated(Shape):
    value = serializers.FloatField()
    judged = serializers.FloatField()
    folds = FoldFigure(many=True)


class SegmentFigures(Basis):
    results = SegmentFigure(many=True)
    cross_validation = CrossValidated(allow_null=True)


class Segments(ResultsView):
    @extend_schema(
        summary="Every run's score on each segment, and cross-validation",
        parameters=[inputs.MeasureInput],
        responses=SegmentFigures,
    )
    def get(self, request: Request, slug: str, name: str) -> Response:
        scope, asked = self.asked(inputs.MeasureInput)
        [board] = boards_of(scope, [parse_measure(asked["measure"])])
        found, crossed = segments.segments_of(board), segments.cross_validate(board)
        results = [
            segment_figure(score)
            for standing in board.standings
            for score in segments.segment_scores(standing, found)
        ]
        validation = crossed and {
            "value": crossed.value,
            "judged": crossed.judged,
            "folds": [
                {"fold": each.fold, "run": each.chosen.run.name, **figure_of(each.chosen)}
                for each in crossed.choices
            ],
        }
        answer = {"results": results, "cross_validation": validation}
        return Response(basis(scope, [board.measure]) | answer)


def segment_figure(score: segments.SegmentScore) -> dict[str, Any]:
    return {
        "run": score.standing.run.name,
        "segment": score.segment.name,
        "topics": score.segment.size,
        **figure_of(score.standing),
        "ci": score.standing.interval(Method().alpha),
        "small": score.segment.is_small,
        "worst": score.is_worst,
    }


class Taus(Basis):
    run = serializers.CharField(allow_null=True)
    ordered = serializers.IntegerField(help_text="How many runs, or topics of the run.")
    kendall_tau = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField(allow_null=True)),
        help_text="Rows and columns are in the order of `measures`.",
    )


class Correlations(ResultsView):
    @extend_schema(
        summary="How far the measures agree", parameters=[inputs.CorrelationsInput], responses=Taus
    )
    def get(self, request: Request, slug: str, name: str) -> Response:
        scope, asked = self.asked(inputs.CorrelationsInput)
        run = find_run(self.member, asked["run"]) if "run" in asked else None
        measures = scores.shown_measures(asked["measure"], usual=USUALLY_CORRELATED)
        found = correlations_of(scope, measures, run)
        answer = {"run": asked.get("run"), "ordered": found.ordered, "kendall_tau": found.taus}
        return Response(basis(scope, found.measures) | answer)
