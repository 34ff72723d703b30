"""The frame of an API view: its access rule, input, paging and errors."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db.models import QuerySet
from django.http import HttpRequest, JsonResponse, QueryDict
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.authentication import TokenScheme
from drf_spectacular.utils import OpenApiParameter, inline_serializer
from rest_framework import serializers
from rest_framework.exceptions import MethodNotAllowed, ValidationError
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView, exception_handler

from projects.access import Member, Permission, member_of
from projects.errors import Refusal
from projects.models import Job, Project
from projects.web import limits
from projects.web.forms import sentences
from projects.web.pages import signed_in
from projects.web.parsing import refuse_lost_fields
from qrelsmith.errors import InputError


class Shape(serializers.Serializer[Any]):
    """The shape of a request or an answer."""


class Accepted(Shape):
    job = serializers.CharField(help_text="Follow it at `jobs/{id}/`.")


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


PAGING = [
    OpenApiParameter("page", int),
    OpenApiParameter("page_size", int, description="100 by default, and 1,000 at most."),
]


class HashedTokenScheme(TokenScheme):  # type: ignore[no-untyped-call]
    target_class = "projects.web.authentication.HashedTokenAuthentication"
    name = "apiToken"
    priority = 1


class BaseView(APIView):
    def check_throttles(self, request: Request) -> None:
        # The framework's own throttles keep the time of every request, and rewrite the list.
        if request.user.is_authenticated:
            limits.count_request(signed_in(request), "api")

    def read(self, inputs: type[Shape], *, partial: bool = False) -> dict[str, Any]:
        refuse_lost_fields(self.request, inputs().fields)
        return validated(inputs, self.request.data, partial=partial)

    def page(self, rows: Any, shape: type[Shape]) -> Response:
        pages = Pages()
        shown = pages.paginate_queryset(rows, self.request)
        return pages.get_paginated_response(shape(shown, many=True).data)


class ProjectView(BaseView):
    """Sets `member`. A method that `rules` does not name is refused."""

    rules: Mapping[str, Permission] = {}
    previews: tuple[str, ...] = ()
    """The methods that look at `is_preview`."""
    member: Member
    is_preview = False

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.member = member_of(signed_in(request), self.project_slug())
        method = request.method or ""
        if method not in self.rules:
            raise MethodNotAllowed(method)
        self.member.require(self.rules[method])
        if method != "GET":
            self.is_preview = asks_for_preview(request.GET, offered=method in self.previews)

    @property
    def project(self) -> Project:
        return self.member.project

    def project_slug(self) -> str:
        return str(self.kwargs["slug"])

    @staticmethod
    def slug_of(rows: QuerySet[Any], path: str = "project") -> str:
        """For routes that name a row, not its project. No row looks like no membership."""
        return str(rows.values_list(f"{path}__slug", flat=True).first() or "")


def asks_for_preview(query: QueryDict, *, offered: bool) -> bool:
    """A preview that is misspelt, or not offered, must not make the change."""
    if not offered:
        if "preview" in query:
            raise Refusal("This call has no preview. Nothing was changed.", field="preview")
        return False
    if query and dict(query.lists()) not in ({"preview": ["true"]}, {"preview": ["false"]}):
        raise Refusal("This call takes only ?preview=true or false. Nothing was changed.")
    return query.get("preview") == "true"


def validated(inputs: type[Shape], data: Any, *, partial: bool = False) -> dict[str, Any]:
    serializer = inputs(data=data, partial=partial)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def accepted(job: Job, **more: Any) -> Response:
    return Response({"job": str(job.public_id), **more}, status=202)


def paged(shape: type[Shape], **more: Any) -> Any:
    """A page of `shape`, for the OpenAPI schema."""
    return inline_serializer(
        f"{shape.__name__}Page",
        {
            "count": serializers.IntegerField(),
            **more,
            "next": serializers.URLField(allow_null=True),
            "previous": serializers.URLField(allow_null=True),
            "results": shape(many=True),
        },
    )


def explain_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error has a `detail` to read; one about a field also lists it under its name."""
    if isinstance(error, Refusal):
        by_field = {error.field: [str(error)]} if error.field else {}
        told = {"detail": str(error), **by_field, **error.facts}
        return Response(told, status=error.status, headers=limits.headers_of(error))
    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status=400)
    if isinstance(error, ValidationError) and isinstance(error.detail, dict):
        return Response({"detail": " ".join(sentences(error.detail)), **error.detail}, status=400)
    if isinstance(error, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
        most = (
            f"A request may have {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files, and "
            f"{settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} other fields of "
            f"{settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes in all."
        )
        return Response({"detail": most}, status=400)
    return exception_handler(error, context)


@csrf_exempt
@login_not_required
def no_such_route(request: HttpRequest) -> JsonResponse:
    hint = "" if request.path.endswith("/") else " Routes end with a slash."
    return JsonResponse({"detail": f"There is no such route.{hint}"}, status=404)
