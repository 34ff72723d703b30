"""How far the open disputes could still change the ranking, and what they are ordered by."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evaluation import dispute_order, outlook
from evaluation.api.frame import read_query
from evaluation.inputs import DisputeOrderInput, OutlookInput
from projects.access import Permission
from projects.web.api import ProjectView, Shape

_BOUNDS = "A bound: no rulings lead outside it, though an end may be out of reach."
_ESTIMATE = "An estimate: the middle 95% of the draws."


def _range(
    child: serializers.FloatField | serializers.IntegerField, kind: str
) -> serializers.ListField:
    return serializers.ListField(child=child, min_length=2, max_length=2, help_text=kind)


def _estimate(meaning: str) -> serializers.FloatField:
    return serializers.FloatField(allow_null=True, help_text=f"An estimate: {meaning}.")


class RunProspect(Shape):
    run = serializers.CharField()
    score = serializers.FloatField(help_text="With each dispute at its votes' lower median.")
    judged = serializers.FloatField(help_text="The graded share of its results to the cut-off.")
    place = serializers.IntegerField()
    score_bounds = _range(serializers.FloatField(), _BOUNDS)
    place_bounds = _range(serializers.IntegerField(), _BOUNDS)
    likely_scores = _range(serializers.FloatField(), _ESTIMATE)
    likely_places = _range(serializers.IntegerField(), _ESTIMATE)


class PossibleSwap(Shape):
    ahead = serializers.CharField()
    behind = serializers.CharField()
    lead = serializers.FloatField()
    chance = _estimate("the share of draws in which the two stand otherwise than now")


class RankingOutlook(Shape):
    summary = serializers.CharField()
    measure = serializers.CharField()
    ordered_by = serializers.CharField(help_text="The measure that orders the disputes.")
    split = serializers.CharField()
    topics = serializers.IntegerField()
    open_disputes = serializers.IntegerField(help_text="Those that bear on these topics' grades.")
    open_items = serializers.IntegerField(help_text="Still being judged; no range allows for them.")
    draws = serializers.IntegerField()
    seed = serializers.IntegerField()
    order_holds = _estimate("the share of draws in which every run keeps its place")
    first_holds = _estimate("the share of draws with the same first place")
    expected_swaps = _estimate("how many pairs of runs change order in a draw, on average")
    possible_swaps = serializers.IntegerField(
        help_text="A bound: all other pairs keep their order."
    )
    runs = RunProspect(many=True)
    swaps = PossibleSwap(many=True, help_text=f"The likeliest {outlook.MOST_SWAPS:,} at most.")


@extend_schema(tags=["Scores"])
class Outlook(ProjectView):
    rules = {"GET": Permission.RELEASE}

    @extend_schema(parameters=[OutlookInput], responses=RankingOutlook)
    def get(self, request: Request, slug: str) -> Response:
        """How far the open disputes could still change the ranking."""
        question = outlook.question_of(self.member, **read_query(request, OutlookInput))
        return Response(RankingOutlook(outlook.outlook_of(self.project, **question)).data)


@extend_schema(tags=["Scores"])
class DisputeOrder(ProjectView):
    rules = {"GET": Permission.RELEASE, "PUT": Permission.RELEASE}

    @extend_schema(responses=DisputeOrderInput)
    def get(self, request: Request, slug: str) -> Response:
        """The measure by which disputes are ordered."""
        return Response({"measure": dispute_order.ordering_measure(self.project).name})

    @extend_schema(request=DisputeOrderInput, responses=DisputeOrderInput)
    def put(self, request: Request, slug: str) -> Response:
        """Choose that measure, and have the disputes ordered again."""
        dispute_order.order_by(self.member, self.read(DisputeOrderInput)["measure"])
        return self.get(request, slug)
