from typing import Any

from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from judging.assessors import find_imported
from projects import accounts
from projects.access import Permission, require_administrator
from projects.models import User
from projects.web.api import BaseView, ProjectView, asks_for_preview
from projects.web.confirming import PREVIEW, previewed
from projects.web.pages import signed_in
from workflows.privacy import consequences, erasing, exporting
from workflows.privacy.inputs import ErasureInput

TAGS = ["Personal data"]
_EXPORT: dict[str, Any] = {"responses": OpenApiTypes.OBJECT}
_ERASURE: dict[str, Any] = {
    "request": ErasureInput,
    "parameters": [PREVIEW],
    "responses": {204: None},
}


def account_for(by: User, username: str | None) -> User:
    """One's own, or for an administrator anyone's."""
    if username is None:
        return by
    require_administrator(by)
    if (user := accounts.user_named(username)) is None:
        raise Http404("There is no such account.")
    return user


class _AccountErasure(BaseView):
    def erase(self, request: Request, username: str | None) -> Response:
        by = signed_in(request)
        user = account_for(by, username)
        if asks_for_preview(request.GET, offered=True):
            return previewed(consequences.of_erasing_account(user))
        erasing.erase_account(user, **self.read(ErasureInput), by=by)
        return Response(status=204)


@extend_schema(tags=TAGS)
class MyExport(BaseView):
    @extend_schema(summary="Download all that is held about me", **_EXPORT)
    def get(self, request: Request) -> HttpResponse:
        return exporting.export_account(signed_in(request), by=signed_in(request))


@extend_schema(tags=TAGS)
class MyErasure(_AccountErasure):
    @extend_schema(summary="Erase me", **_ERASURE)
    def post(self, request: Request) -> Response:
        return self.erase(request, None)


@extend_schema(tags=TAGS)
class AccountExport(BaseView):
    @extend_schema(summary="Download all that is held about an account", **_EXPORT)
    def get(self, request: Request, username: str) -> HttpResponse:
        by = signed_in(request)
        return exporting.export_account(account_for(by, username), by=by)


@extend_schema(tags=TAGS)
class AccountErasure(_AccountErasure):
    @extend_schema(summary="Erase an account", **_ERASURE)
    def post(self, request: Request, username: str) -> Response:
        return self.erase(request, username)


@extend_schema(tags=TAGS)
class ImportedExport(ProjectView):
    rules = {"GET": Permission.MANAGE}

    @extend_schema(summary="Download all that is held about an imported assessor", **_EXPORT)
    def get(self, request: Request, slug: str, id: int) -> HttpResponse:
        return exporting.export_imported(self.member, find_imported(self.project, id))


@extend_schema(tags=TAGS)
class ImportedErasure(ProjectView):
    rules = {"POST": Permission.MANAGE}
    previews = ("POST",)

    @extend_schema(summary="Erase an imported assessor", **_ERASURE)
    def post(self, request: Request, slug: str, id: int) -> Response:
        assessor = find_imported(self.project, id)
        if self.is_preview:
            return previewed(consequences.of_erasing_imported(assessor))
        erasing.erase_imported(self.member, id, **self.read(ErasureInput))
        return Response(status=204)
