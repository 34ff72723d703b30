"""One run or two, closely: a profile, a comparison, and a topic's ranked lists."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evaluation import inputs
from evaluation.api.boards import SegmentFigure, TopicScore, segment_figure
from evaluation.api.frame import (
    Basis,
    Figure,
    MethodUsed,
    ResultsView,
    basis,
    figure_of,
    interval_field,
    method_used,
)
from evaluation.api.holes import WithHoles, holes_answer
from evaluation.comparison import Aside, head_to_head
from evaluation.rankings import topic_rankings
from evaluation.run_profile import profile_of
from pooling.runs import find_run
from projects.web.api import Shape
from qrelsmith.measures import parse_measure
from qrelsmith.stats.method import Method

_RESULT = (
    "topics", "difference", "relative", "ci", "p", "p_adjusted", "significant", "effect_size",
    "wins", "ties", "losses",
)  # fmt: skip


def _optional_number(**options: Any) -> serializers.FloatField:
    return serializers.FloatField(allow_null=True, **options)


class Difference(Shape):
    baseline_score = Figure()
    run_score = Figure()
    difference = serializers.FloatField(help_text="The run's score less the baseline's.")
    ci = interval_field()


class SegmentDifference(Difference):
    segment = serializers.CharField()
    topics = serializers.IntegerField()
    small = serializers.BooleanField()


class TopicDifference(Shape):
    topic = serializers.CharField()
    baseline = serializers.FloatField()
    run = serializers.FloatField()
    difference = serializers.FloatField()


class Compared(Basis, Difference, WithHoles):
    baseline = serializers.CharField()
    run = serializers.CharField()
    sentence = serializers.CharField()
    method = MethodUsed()
    topics = serializers.IntegerField()
    relative = _optional_number()
    p = _optional_number()
    p_adjusted = _optional_number()
    significant = serializers.BooleanField()
    effect_size = _optional_number()
    wins = serializers.IntegerField()
    ties = serializers.IntegerField()
    losses = serializers.IntegerField()
    detectable = _optional_number(help_text="What these topics would show, 4 times in 5.")
    topics_needed = serializers.IntegerField(
        allow_null=True, help_text="To show `wanted`, or else the difference found."
    )
    cautions = serializers.ListField(child=serializers.CharField())
    other_measures = Difference(many=True)
    segments = SegmentDifference(many=True)
    by_topic = TopicDifference(many=True, help_text="The run's greatest loss comes first.")


class Comparison(ResultsView):
    @extend_schema(
        summary="Compare two runs", parameters=[inputs.ComparisonInput], responses=Compared
    )
    def get(self, request: Request, slug: str, name: str) -> Response:
        scope, asked = self.asked(inputs.ComparisonInput)
        baseline, run = (find_run(self.member, asked[side]) for side in ("baseline", "run"))
        measure, method = parse_measure(asked["measure"]), inputs.asked_method(asked)
        found = head_to_head(scope, baseline, run, measure, method, family=asked["family"])
        differences = found.differences
        answer = {
            "baseline": baseline.name,
            "run": run.name,
            "sentence": found.sentence,
            "method": method_used(method, found.method_text),
            "baseline_score": figure_of(found.baseline),
            "run_score": figure_of(found.run),
            **{name: getattr(found.result, name) for name in _RESULT},
            "detectable": found.detectable,
            "topics_needed": found.topics_needed(asked.get("wanted")),
            "cautions": found.cautions,
            "other_measures": [_difference(aside) for aside in found.other_measures],
            "segments": [_difference(aside) for aside in found.segments],
            "by_topic": [
                {
                    "topic": found.board.topics[column],
                    "baseline": found.baseline.values[column],
                    "run": found.run.values[column],
                    "difference": differences[column],
                }
                for column in found.worst_first
            ],
        }
        measures = [measure, *(aside.run.measure for aside in found.other_measures)]
        return Response(basis(scope, measures) | answer | holes_answer(found))


def _difference(aside: Aside) -> dict[str, Any]:
    scores = {"baseline_score": figure_of(aside.baseline), "run_score": figure_of(aside.run)}
    answer = {**scores, "difference": aside.difference, "ci": aside.ci}
    if segment := aside.segment:
        return {"segment": segment.name, "topics": segment.size, "small": segment.is_small} | answer
    return answer


class RankedDocument(Shape):
    doc = serializers.CharField()
    grade = serializers.IntegerField(allow_null=True, help_text="Null if it is unjudged.")
    by_model = serializers.BooleanField(help_text="Whether a model's label has filled a hole here.")
    ranks = serializers.ListField(
        child=serializers.IntegerField(allow_null=True), help_text="In each of `runs`."
    )
    title = serializers.CharField()
    text = serializers.CharField(allow_null=True)


class RankedList(Shape):
    run = serializers.CharField()
    length = serializers.IntegerField()
    results = RankedDocument(many=True)


class RankedLists(Shape):
    topic = serializers.CharField()
    query = serializers.CharField()
    wording = serializers.CharField(help_text="The id that the lists were returned for.")
    wordings = serializers.DictField(
        child=serializers.CharField(), help_text="The queries to choose from, if there are others."
    )
    runs = RankedList(many=True, help_text="The baseline, if there is one, comes first.")
    missed = RankedDocument(many=True, help_text="The best relevant ones that no list shows.")
    missed_count = serializers.IntegerField()


class Rankings(ResultsView):
    @extend_schema(
        summary="A topic's ranked lists, with text and grades",
        parameters=[inputs.RankingsInput],
        responses=RankedLists,
    )
    def get(self, request: Request, slug: str, name: str) -> Response:
        scope, asked = self.asked(inputs.RankingsInput)
        runs = [find_run(self.member, asked[side]) for side in ("baseline", "run") if side in asked]
        topic, level = asked["topic"], parse_measure(asked["measure"]).relevance_level
        found = topic_rankings(
            scope, topic, runs, depth=asked["depth"], level=level, wording=asked["wording"]
        )
        lists = zip(runs, found.lengths, found.lists, strict=True)
        answer = {
            "topic": topic,
            "query": scope.traits[scope.row_of(topic)].query,
            "runs": [{"run": run.name, "length": n, "results": rows} for run, n, rows in lists],
            "wording": found.wording,
            "wordings": found.wordings,
            "missed": found.missed,
            "missed_count": found.missed_count,
        }
        return Response(RankedLists(answer).data)


class TopicStanding(TopicScore):
    median_run = serializers.FloatField()
    best_run = serializers.FloatField()


class CurvePoint(Shape):
    recall = serializers.FloatField()
    precision = serializers.FloatField()


class RankShares(Shape):
    rank = serializers.IntegerField()
    results = serializers.IntegerField()
    judged = serializers.FloatField()
    relevant = serializers.FloatField()


class Profiled(Basis, Figure):
    run = serializers.CharField()
    place = serializers.IntegerField()
    ci = interval_field()
    dispersion = serializers.DictField(child=serializers.FloatField(), allow_null=True)
    by_topic = TopicStanding(many=True, help_text="The weakest comes first.")
    precision_recall = CurvePoint(many=True)
    by_rank = RankShares(many=True)
    segments = SegmentFigure(many=True)


class Profile(ResultsView):
    @extend_schema(summary="One run in depth", parameters=[inputs.ProfileInput], responses=Profiled)
    def get(self, request: Request, slug: str, name: str) -> Response:
        scope, asked = self.asked(inputs.ProfileInput)
        run = find_run(self.member, asked["run"])
        found = profile_of(scope, run, parse_measure(asked["measure"]))
        own = found.standing
        answer = {
            "run": run.name,
            "place": found.board.place_of(own),
            **figure_of(own),
            "ci": own.interval(Method().alpha),
            "dispersion": found.spread and found.spread._asdict(),
            "by_topic": [
                {
                    "topic": found.board.topics[column],
                    "value": own.values[column],
                    "judged": own.judged_shares[column],
                    "median_run": found.median_run[column],
                    "best_run": found.best_run[column],
                }
                for column in found.weakest_first
            ],
            "precision_recall": found.precision_table.to_dicts(),
            "by_rank": found.by_rank.to_dicts(),
            "segments": [segment_figure(score) for score in found.segments],
        }
        return Response(basis(scope, [own.measure]) | answer)
