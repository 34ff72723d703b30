from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Permission
from projects.api.accounts import AdministratorView
from projects.web.api import ProjectView, Shape, asks_for_preview
from projects.web.confirming import PREVIEW, previewed
from projects.web.pages import signed_in
from workflows.moving import exporting, importing, people, reading
from workflows.moving.inputs import ArchiveInput, same_people

TAGS = ["Moving a project"]


class MovedPerson(Shape):
    name = serializers.CharField(help_text="In the archive.")
    roles = serializers.ListField(child=serializers.CharField())
    account = serializers.CharField(help_text="Their username here.")
    new = serializers.SerializerMethodField(help_text="A new account needs a reset link.")

    def get_new(self, person: people.Person) -> bool:
        return person.user is None


class MovedProject(Shape):
    slug = serializers.CharField()
    name = serializers.CharField()
    exported = serializers.DateTimeField()
    version = serializers.CharField(help_text="Of the qrelsmith that exported it.")
    people = MovedPerson(many=True)
    notes = serializers.ListField(child=serializers.CharField())


@extend_schema(tags=TAGS)
class ProjectArchive(ProjectView):
    rules = {"POST": Permission.OVERSEE}
    previews = ("POST",)

    @extend_schema(
        summary="Export the whole project",
        request=None,
        parameters=[PREVIEW],
        responses={
            (200, "application/zip"): OpenApiTypes.BINARY,
            (200, "application/json"): OpenApiTypes.OBJECT,
        },
    )
    def post(self, request: Request, slug: str) -> Response | FileResponse:
        if self.is_preview:
            return previewed(exporting.consequences_of_exporting(self.member))
        return exporting.download(self.member)


class Archives(AdministratorView):
    @extend_schema(
        tags=TAGS,
        summary="Import a whole project",
        request={"multipart/form-data": ArchiveInput},
        parameters=[OpenApiParameter("preview", bool, description="Only say what it would make.")],
        responses={200: MovedProject, 201: MovedProject},
    )
    def post(self, request: Request) -> Response:
        is_preview, asked = asks_for_preview(request.GET, offered=True), self.read(ArchiveInput)
        same = same_people(asked["same"])
        with reading.opened(asked["file"].file, asked["file"].name) as archive:
            arrival = importing.look_inside(archive, slug=asked["slug"], same=same)
            if is_preview:
                importing.require_room(arrival)
            else:
                arrival = importing.import_project(archive, arrival, by=signed_in(request))
        return Response(MovedProject(arrival).data, status=200 if is_preview else 201)
