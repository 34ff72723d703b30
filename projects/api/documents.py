from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects import documents, jobs
from projects.access import Permission
from projects.inputs import FileInput
from projects.searching import search_documents
from projects.web.api import PAGING, Accepted, ProjectView, Shape, accepted
from projects.web.counting import counted_pages_of, counted_response

TAGS = ["Set up"]
WORDS = 'Words and "phrases" that must all be in the id, title or text. An exact id comes first.'


class Document(Shape):
    id = serializers.CharField(source="doc")
    title = serializers.CharField()
    text = serializers.CharField()


@extend_schema(tags=TAGS)
class Documents(ProjectView):
    rules = {"GET": Permission.SEE_COLLECTION, "POST": Permission.MANAGE}

    @extend_schema(
        summary="List documents",
        parameters=[OpenApiParameter("q", description=WORDS), *PAGING],
        responses=counted_pages_of(Document),
    )
    def get(self, request: Request, slug: str) -> Response:
        words = request.GET.get("q", "")
        project = self.project
        found = search_documents(project, words) if words else documents.AllDocuments(project)
        return counted_response(request, found, Document)

    @extend_schema(summary="Upload documents", request=FileInput, responses={202: Accepted})
    def post(self, request: Request, slug: str) -> Response:
        return accepted(
            jobs.request_import(documents.IMPORT_DOCUMENTS, self.member, **self.read(FileInput))
        )
