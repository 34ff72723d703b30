from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from judging import excluding
from judging.inputs import ExcludedInput, ExclusionInput
from projects import models
from projects.access import Permission
from projects.exclusions import exclusions_of
from projects.topics import topic_named
from projects.web.api import PAGING, ProjectView, Shape, paged
from projects.web.confirming import PREVIEW, previewed

TAGS = ["Releases"]


class Exclusion(Shape):
    topic = serializers.CharField(source="topic.key")
    doc = serializers.SerializerMethodField(help_text="Null for the whole topic.")
    reason = serializers.CharField()
    created = serializers.DateTimeField()

    def get_doc(self, exclusion: models.Exclusion) -> str | None:
        return exclusion.doc or None


@extend_schema(tags=TAGS)
class Exclusions(ProjectView):
    rules = {"GET": Permission.RELEASE, "POST": Permission.RELEASE}
    previews = ("POST",)

    @extend_schema(summary="List exclusions", parameters=PAGING, responses=paged(Exclusion))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(exclusions_of(self.project).select_related("topic"), Exclusion)

    @extend_schema(
        summary="Exclude a topic, or one of its documents",
        parameters=[PREVIEW],
        request=ExclusionInput,
        responses={201: Exclusion},
    )
    def post(self, request: Request, slug: str) -> Response:
        asked = self.read(ExclusionInput)
        topic = topic_named(self.project, asked["topic"])
        if self.is_preview:
            return previewed(excluding.consequences_of_excluding(self.member, topic, asked["doc"]))
        made = excluding.exclude(self.member, topic, asked["doc"], reason=asked["reason"])
        return Response(Exclusion(made).data, status=201)


@extend_schema(tags=TAGS)
class BringBack(ProjectView):
    rules = {"POST": Permission.RELEASE}

    @extend_schema(summary="Lift an exclusion", request=ExcludedInput, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        asked = self.read(ExcludedInput)
        topic = topic_named(self.project, asked["topic"])
        excluding.include_again(self.member, topic, asked["doc"])
        return Response(status=204)
