from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pooling.endpoints import endpoints, queryings, shapes, trying
from pooling.endpoints.inputs import EndpointInput, QueryingInput, TrialInput
from pooling.models.endpoints import Endpoint
from projects.access import Permission
from projects.outgoing.api import TAGS
from projects.web.api import PAGING, Accepted, ProjectView, accepted, paged
from projects.web.confirming import PREVIEW, previewed

_TRY: dict[str, Any] = {
    "description": "Nothing is saved. If the engine fails, the answer is 200 with an `error`.",
    "request": TrialInput,
    "responses": shapes.Trial,
}


class AcceptedQuerying(Accepted):
    querying = serializers.CharField(help_text="Its report is at `queryings/{id}/`.")


@extend_schema(tags=TAGS)
class _EndpointView(ProjectView):
    rules = {"POST": Permission.SUBMIT_RUNS}

    @property
    def endpoint(self) -> Endpoint:
        return endpoints.find_endpoint(self.member, self.kwargs["id"])


class Endpoints(_EndpointView):
    rules = {"GET": Permission.SEE_RUNS, "POST": Permission.SUBMIT_RUNS}

    @extend_schema(summary="List endpoints", parameters=PAGING, responses=paged(shapes.Endpoint))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(endpoints.visible_endpoints(self.member), shapes.Endpoint)

    @extend_schema(
        summary="Add an endpoint", request=EndpointInput, responses={201: shapes.Endpoint}
    )
    def post(self, request: Request, slug: str) -> Response:
        endpoint = endpoints.add_endpoint(self.member, **self.read(EndpointInput))
        return Response(shapes.Endpoint(endpoint).data, status=201)


class OneEndpoint(_EndpointView):
    rules = {"GET": Permission.SEE_RUNS} | dict.fromkeys(
        ("PATCH", "DELETE"), Permission.SUBMIT_RUNS
    )
    previews = ("DELETE",)

    @extend_schema(summary="An endpoint", operation_id="endpoint", responses=shapes.Endpoint)
    def get(self, request: Request, slug: str, id: UUID) -> Response:
        return Response(shapes.Endpoint(self.endpoint).data)

    @extend_schema(
        summary="Change an endpoint",
        description="For another host, give the credentials again, or `auth: none`.",
        request=EndpointInput,
        responses=shapes.Endpoint,
    )
    def patch(self, request: Request, slug: str, id: UUID) -> Response:
        endpoint = endpoints.change_endpoint(self.member, id, **self.read(EndpointInput))
        return Response(shapes.Endpoint(endpoint).data)

    @extend_schema(
        summary="Remove an endpoint; its runs stay", parameters=[PREVIEW], responses={204: None}
    )
    def delete(self, request: Request, slug: str, id: UUID) -> Response:
        if self.is_preview:
            return previewed(endpoints.consequences_of_removing(self.member, self.endpoint))
        endpoints.remove_endpoint(self.member, self.endpoint)
        return Response(status=204)


class CopyEndpoint(_EndpointView):
    @extend_schema(
        summary="Copy an endpoint, with any changes",
        request=EndpointInput,
        responses={201: shapes.Endpoint},
    )
    def post(self, request: Request, slug: str, id: UUID) -> Response:
        copy = endpoints.add_endpoint(self.member, like=self.endpoint, **self.read(EndpointInput))
        return Response(shapes.Endpoint(copy).data, status=201)


class TryNew(_EndpointView):
    @extend_schema(summary="Try an endpoint before adding it", operation_id="try_new", **_TRY)
    def post(self, request: Request, slug: str) -> Response:
        trial = trying.try_endpoint(self.member, None, **self.read(TrialInput))
        return Response(shapes.Trial(trial).data)


class TryEndpoint(_EndpointView):
    @extend_schema(summary="Try an endpoint, with any changes", **_TRY)
    def post(self, request: Request, slug: str, id: UUID) -> Response:
        trial = trying.try_endpoint(self.member, self.endpoint, **self.read(TrialInput))
        return Response(shapes.Trial(trial).data)


class QueryEndpoint(_EndpointView):
    @extend_schema(
        summary="Query an endpoint with every topic, to make a run",
        description="The job is done once the run is there. If any query fails, none is made.",
        request=QueryingInput,
        responses={202: AcceptedQuerying},
    )
    def post(self, request: Request, slug: str, id: UUID) -> Response:
        made = queryings.request_querying(self.member, self.endpoint, **self.read(QueryingInput))
        assert made.job is not None
        return accepted(made.job, querying=str(made.public_id))


class Queryings(_EndpointView):
    rules = {"GET": Permission.SEE_RUNS}

    @extend_schema(
        summary="List queryings, the newest first",
        parameters=PAGING,
        responses=paged(shapes.Querying),
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.page(queryings.visible_queryings(self.member), shapes.Querying)


class OneQuerying(_EndpointView):
    rules = {"GET": Permission.SEE_RUNS}

    @extend_schema(
        summary="What made a run, and which queries failed or found nothing",
        operation_id="querying",
        responses=shapes.Querying,
    )
    def get(self, request: Request, slug: str, id: UUID) -> Response:
        return Response(shapes.Querying(queryings.find_querying(self.member, id)).data)
