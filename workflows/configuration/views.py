"""The file as a page and in the API."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Member, Permission
from projects.errors import Refusal
from projects.models import Project
from projects.web.api import ProjectView, Shape
from projects.web.confirming import PREVIEW, ask_first, is_confirmed
from projects.web.downloads import text_download
from projects.web.fields import Prose, UploadedFile
from projects.web.forms import Form
from projects.web.pages import address_of, go_to, project_page, show
from qrelsmith.errors import InputError
from workflows.configuration.applying import apply
from workflows.configuration.reading import MOST_BYTES, text_of
from workflows.configuration.writing import written

YAML = "application/yaml"


class ConfigurationFile(Shape):
    file = UploadedFile(help_text="YAML. What it leaves out stays as it is.")


class ConfigurationForm(Shape):
    text = Prose(label="Settings", max_length=MOST_BYTES, trim_whitespace=False)
    file = UploadedFile(required=False, label="Or take them from a file")


class Applied(Shape):
    changes = serializers.ListField(child=serializers.CharField())
    stays = serializers.ListField(child=serializers.CharField())


@extend_schema(tags=["Set up"])
class Configuration(ProjectView):
    rules = dict.fromkeys(("GET", "POST"), Permission.SET_UP_MONITORING)
    previews = ("POST",)

    @extend_schema(summary="The settings, as YAML", responses={(200, YAML): OpenApiTypes.STR})
    def get(self, request: Request, slug: str) -> HttpResponse:
        return _download(self.project)

    @extend_schema(
        summary="Apply a file of settings",
        request={"multipart/form-data": ConfigurationFile},
        parameters=[PREVIEW],
        responses=Applied,
    )
    def post(self, request: Request, slug: str) -> Response:
        file = self.read(ConfigurationFile)["file"]
        text = text_of(file, file.name)
        return Response(asdict(apply(self.member, text, file.name, dry_run=self.is_preview)))


@project_page(get=Permission.SET_UP_MONITORING, post=Permission.SET_UP_MONITORING)
def configuration(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method == "GET" and "download" in request.GET:
        return _download(member.project)
    form = Form(ConfigurationForm, request, initial={"text": written(member.project)})
    if form.is_valid():
        with form.showing_refusals():
            try:
                return _preview_or_apply(request, member, **form.values)
            except InputError as error:
                raise Refusal(str(error)) from None
    return show(request, member, "workflows/configuration.html", form=form)


def _preview_or_apply(
    request: HttpRequest, member: Member, text: str = "", file: Any = None
) -> HttpResponse:
    name = str(file.name) if file else "Settings"
    text = text_of(file, name) if file else text
    found = apply(member, text, name, dry_run=not is_confirmed(request))
    if found.changes and not is_confirmed(request):
        typed = request.POST.copy()
        typed["text"] = text  # A file cannot be posted again.
        request.POST = typed  # type: ignore[assignment]
        back = address_of("configuration", member)
        return ask_first(request, member, "Apply these settings?", found, button="Apply", back=back)
    told = "The settings are applied." if found.changes else "Those are the settings already."
    messages.success(request, told)
    return go_to("configuration", member)


def _download(project: Project) -> HttpResponse:
    return text_download(f"{project.slug}.yaml", written(project), YAML)
