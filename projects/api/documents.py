from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects import documents, jobs
from projects.access import Permission
from projects.inputs import FileInput
from projects.web.api import PAGING, Accepted, ProjectView, Shape, accepted, paged

TAGS = ["Set up"]


class Document(Shape):
    id = serializers.CharField(source="doc")
    title = serializers.CharField()
    text = serializers.CharField()


@extend_schema(tags=TAGS)
class Documents(ProjectView):
    rules = {"GET": Permission.SEE_COLLECTION, "POST": Permission.MANAGE}

    @extend_schema(
        summary="List documents",
        parameters=[OpenApiParameter("q", description="A document's id."), *PAGING],
        responses=paged(Document),
    )
    def get(self, request: Request, slug: str) -> Response:
        found = documents.current_documents(self.project, request.GET.get("q", ""))
        return self.page(found, Document)

    @extend_schema(summary="Upload documents", request=FileInput, responses={202: Accepted})
    def post(self, request: Request, slug: str) -> Response:
        return accepted(
            jobs.request(documents.IMPORT_DOCUMENTS, self.member, **self.read(FileInput))
        )
