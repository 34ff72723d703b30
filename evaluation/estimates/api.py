from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evaluation.api.frame import read_query
from evaluation.estimates import telling
from evaluation.estimates.figures import ESTIMATES
from evaluation.estimates.question import EstimatesInput, question_of
from projects.access import Permission
from projects.errors import Conflict
from projects.web.api import ProjectView, Shape


class KeptByAJob(Shape):
    as_of = serializers.DateTimeField(allow_null=True, help_text="Null until there are figures.")
    is_coming = serializers.BooleanField(
        help_text="A job is working out fresh figures: ask again until this is false."
    )
    error = serializers.CharField(help_text="Why that job failed, if it did.")


def _count(help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(allow_null=True, help_text=help_text)


class EstimatedScore(Shape):
    run = serializers.CharField()
    team = serializers.CharField()
    estimate = serializers.FloatField(help_text="Its score if a whole pool were judged.")
    low = serializers.FloatField()
    high = serializers.FloatField()
    plain_score = serializers.FloatField(help_text="With what is unjudged as not relevant.")
    judged = serializers.FloatField(help_text="The graded share of its results to `depth`.")
    pooled = serializers.BooleanField(
        allow_null=True, help_text="Whether it had a part in the draw, or without one in any pool."
    )
    outside_frame = serializers.FloatField(
        allow_null=True, help_text="The share of its results that had no chance and have no grade."
    )


class SampleSoFar(Shape):
    frame = serializers.IntegerField(help_text="The pairs that could have been drawn.")
    drawn = serializers.IntegerField(help_text="With those that had a grade before the draw.")
    waiting = serializers.IntegerField(help_text="Drawn, and still without a grade.")


class EstimatedScores(KeptByAJob):
    estimated = serializers.BooleanField(help_text="Always true: these are no release's scores.")
    method = serializers.CharField()
    description = serializers.CharField()
    measure = serializers.CharField()
    level = serializers.FloatField(help_text="Of the intervals.")
    split = serializers.CharField()
    sealed = serializers.BooleanField(help_text="Whether the test split is kept from the caller.")
    pool = _count("The sample's.")
    model = serializers.UUIDField(allow_null=True)
    model_name = serializers.CharField(allow_null=True)
    topics = _count("How many the mean is over.")
    grades = _count("How many pairs of those topics people have graded.")
    depth = _count("How far down each run the scores look.")
    as_if_judged_to = _count("The depth of the pool whose scores are estimated.")
    seed = _count("Of the estimator's own draws.")
    sample = SampleSoFar(allow_null=True)
    labelled = serializers.FloatField(
        allow_null=True, help_text="The share of the pairs down to `depth` that the model labelled."
    )
    labels_saved = _count("An estimate of the further grades that the sample alone would need.")
    notes = serializers.ListField(child=serializers.CharField())
    results = EstimatedScore(many=True, help_text="The best estimate first.")


@extend_schema(tags=["Scores"])
class Estimates(ProjectView):
    rules = {"GET": Permission.SEE_RESULTS}

    @extend_schema(
        parameters=[EstimatesInput],
        responses={(200, "application/json"): EstimatedScores, (200, "text/csv"): str},
    )
    def get(self, request: Request, slug: str) -> HttpResponse:
        """Each run's estimated score with its interval, from the grades as they stand."""
        asked = read_query(request, EstimatesInput)
        question = question_of(self.member, asked)
        told = telling.told_to(self.member, question, ESTIMATES.shown(self.project, **question))
        if "export" not in asked:
            return Response(EstimatedScores(told).data)
        if told["topics"] is None:
            coming = told["error"] or "The estimates are being worked out. Ask again."
            raise Conflict(" ".join(told["notes"]) or coming)
        return telling.download(self.member, told)
