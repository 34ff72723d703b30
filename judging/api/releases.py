from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from judging import releases
from judging.inputs import BaseInput, ReleaseInput
from judging.partial_releases import releases_seen_by, seen_by
from judging.release_downloads import CONTENT_TYPES, PARTIAL_HEADER, download
from projects.access import Permission
from projects.web.api import PAGING, Accepted, ProjectView, Shape, accepted, paged

TAGS = ["Releases"]
PARTIAL = (
    "If sealed topics or other teams' runs are left out, the file's name says so, and the answer "
    f"has the header `{PARTIAL_HEADER}: true`."
)


class Release(Shape):
    name = serializers.CharField()
    provisional = serializers.BooleanField()
    note = serializers.CharField(allow_null=True)
    partial = serializers.CharField(  # type: ignore[assignment]
        allow_null=True, help_text="What a seal keeps from the caller."
    )
    uploaded = serializers.BooleanField()
    is_base = serializers.BooleanField()
    withdrawn = serializers.DateTimeField(allow_null=True, help_text="When, as a mistake.")
    withdrawn_because = serializers.CharField()
    sources = serializers.ListField(child=serializers.CharField())
    counts = serializers.JSONField()
    sha256 = serializers.CharField(help_text="Of the qrels file.")
    created = serializers.DateTimeField()


class Unfinished(Shape):
    detail = serializers.CharField()
    open_items = serializers.IntegerField(required=False)
    open_disputes = serializers.IntegerField(required=False)


@extend_schema(tags=TAGS)
class Releases(ProjectView):
    rules = {"GET": Permission.SEE_RESULTS, "POST": Permission.RELEASE}

    @extend_schema(
        summary="List releases, newest first", parameters=PAGING, responses=paged(Release)
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.page(releases_seen_by(self.member), Release)

    @extend_schema(
        summary="Freeze the qrels, or upload existing ones",
        request=ReleaseInput,
        responses={
            202: Accepted,
            409: OpenApiResponse(Unfinished, "Work is open, or the name is taken."),
        },
    )
    def post(self, request: Request, slug: str) -> Response:
        return accepted(releases.request_release(self.member, **self.read(ReleaseInput)))


@extend_schema(tags=TAGS)
class OneRelease(ProjectView):
    rules = {"GET": Permission.SEE_RESULTS}

    @extend_schema(summary="A release", operation_id="release", responses=Release)
    def get(self, request: Request, slug: str, name: str) -> Response:
        return Response(
            Release(seen_by(self.member, releases.find_release(self.project, name))).data
        )


@extend_schema(tags=TAGS)
class ReleaseBase(ProjectView):
    rules = {"PUT": Permission.RELEASE}

    @extend_schema(summary="Extend uploaded qrels, or stop", request=BaseInput, responses=Release)
    def put(self, request: Request, slug: str, name: str) -> Response:
        release = releases.find_release(self.project, name)
        releases.set_base(self.member, release, **self.read(BaseInput))
        return Response(Release(release).data)


def file_view(part: str, summary: str) -> type[ProjectView]:
    class ReleaseFile(ProjectView):
        rules = {"GET": Permission.SEE_RESULTS}

        @extend_schema(
            tags=TAGS,
            summary=summary,
            description=PARTIAL,
            responses={(200, CONTENT_TYPES[part]): OpenApiTypes.BINARY},
        )
        def get(self, request: Request, slug: str, name: str) -> FileResponse:
            return download(self.member, releases.find_release(self.project, name), part)

    return ReleaseFile


FILES = {
    "qrels": file_view("qrels", "TREC qrels"),
    "manifest": file_view("manifest", "How the release was made, with its checksums"),
    "provenance": file_view("provenance", "The votes and the ruling behind each line"),
    "chunk-qrels": file_view("chunk-qrels", "TREC qrels of chunks, if any were judged"),
    "chunks": file_view("chunks", "Each judged chunk's document, offsets, votes and ruling"),
    "wording-qrels": file_view("wording-qrels", "The qrels again under each wording's id"),
}
