from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evaluation.api.frame import interval_field
from evaluation.estimates.api import KeptByAJob
from judging.assistant.labels import find_labeller
from projects.access import Permission
from projects.web.api import Accepted, ProjectView, Shape, accepted
from projects.web.confirming import PREVIEW, previewed
from workflows.model_check import asking
from workflows.model_check.figures import AGREEMENT, question_about

TAGS = ["Models"]


def _table(help_text: str) -> serializers.ListField:
    row = serializers.ListField(child=serializers.IntegerField())
    return serializers.ListField(child=row, help_text=help_text)


class AgreementOfTwo(Shape):
    percent = serializers.FloatField(allow_null=True, help_text="A share, from 0 to 1.")
    cohen_kappa = serializers.FloatField(allow_null=True)
    weighted_kappa = serializers.FloatField(allow_null=True, help_text="Quadratic.")
    intervals = serializers.DictField(child=interval_field(), help_text="At 95%, by statistic.")


class ModelWithOnePerson(AgreementOfTwo):
    items = serializers.IntegerField()
    confusion = _table("Rows are the person's grades, and columns the model's.")


class ModelLean(Shape):
    mean = serializers.FloatField(allow_null=True, help_text="Its grade less the person's.")
    interval = interval_field()
    higher = serializers.IntegerField()
    lower = serializers.IntegerField()


class LikeForLike(Shape):
    items = serializers.IntegerField(help_text="Those that two people have graded.")
    model = AgreementOfTwo(help_text="With each of the two in turn.")
    people = AgreementOfTwo()
    difference = AgreementOfTwo(help_text="The model's less people's.")
    confusion = _table("Rows are the first person's grades, and columns the second's.")


class ModelMeasured(Shape):
    summary = serializers.CharField()
    overall = ModelWithOnePerson()
    lean = ModelLean()
    like_for_like = LikeForLike()
    uploaded = serializers.IntegerField(help_text="Pairs whose only grade is in uploaded qrels.")


class ModelOnItsSample(ModelMeasured):
    pool = serializers.IntegerField()
    seed = serializers.IntegerField()
    frame = serializers.IntegerField(help_text="The labels that it was drawn from.")
    drawn = serializers.IntegerField()
    waiting = serializers.IntegerField(help_text="Its items that are still being judged.")
    labelled_since = serializers.IntegerField(help_text="Labels that it does not speak for.")


class ModelAgreementReport(KeptByAJob):
    model = serializers.UUIDField()
    name = serializers.CharField()
    scale = serializers.ListField(child=serializers.IntegerField(), allow_null=True)
    labels = serializers.IntegerField(allow_null=True, help_text="Those that it can be tested on.")
    random = ModelOnItsSample(allow_null=True, help_text="Null until a sample is drawn.")
    not_random = ModelMeasured(
        allow_null=True, help_text="On whatever else people have judged. It is no fair test."
    )


@extend_schema(tags=TAGS)
class ModelAgreement(ProjectView):
    rules = {"GET": Permission.OVERSEE}

    @extend_schema(responses=ModelAgreementReport)
    def get(self, request: Request, slug: str, labeller: UUID) -> Response:
        """A model's agreement with people, beside people's agreement with each other."""
        model = find_labeller(self.project, labeller)
        shown = AGREEMENT.shown(self.project, **question_about(model))
        told = {"model": labeller, "name": model.name, **shown._asdict(), **(shown.content or {})}
        return Response(ModelAgreementReport(told).data)


@extend_schema(tags=TAGS)
class ModelSample(ProjectView):
    rules = {"POST": Permission.POOL}
    previews = ("POST",)

    @extend_schema(request=asking.ModelSampleInput, parameters=[PREVIEW], responses={202: Accepted})
    def post(self, request: Request, slug: str, labeller: UUID) -> Response:
        """Draw a random sample of the model's labels, and queue it as a pool."""
        model = find_labeller(self.project, labeller)
        choice = asking.choice_for(model, self.read(asking.ModelSampleInput))
        if self.is_preview:
            return previewed(asking.consequences_of(self.project, choice))
        return accepted(asking.request_sample(self.member, choice))
