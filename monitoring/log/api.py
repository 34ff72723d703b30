import json
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from monitoring.log import browsing, forgetting, importing, ingesting, inputs, new_topics, shapes
from monitoring.log import settings as log_settings
from projects.access import Permission
from projects.errors import Refusal
from projects.web.api import PAGING, Accepted, ProjectView, accepted, validated
from projects.web.confirming import PREVIEW, previewed
from projects.web.counting import counted_pages_of, counted_response
from projects.web.limits import TooLarge

_SEE, _SET_UP = Permission.MONITOR, Permission.SET_UP_MONITORING


@extend_schema(tags=["Monitoring"])
class _LogView(ProjectView):
    pass


class Log(_LogView):
    rules = {"GET": _SEE, "POST": _SEE, "DELETE": _SET_UP}
    previews = ("DELETE",)

    @extend_schema(
        summary="List logged queries, the newest first",
        parameters=[inputs.LogFilterInput, *PAGING],
        responses=counted_pages_of(shapes.LogEntry),
    )
    def get(self, request: Request, slug: str) -> Response:
        asked = validated(inputs.LogFilterInput, request.query_params)
        rows = browsing.recent_queries(self.project, **asked)
        return counted_response(request, rows, shapes.LogEntry)

    @extend_schema(
        summary="Log a batch of queries and ratings",
        description="All are stored before the answer, or none is. A repeat counts once.",
        request={"application/json": shapes.LogBatch},
        responses=shapes.LogOutcome,
    )
    def post(self, request: Request, slug: str) -> Response:
        outcome = ingesting.ingest(self.member, _events_in(request))
        return Response({**asdict(outcome), "notes": ingesting.notes_on(outcome)})

    @extend_schema(
        summary="Clear the log, and its counts", parameters=[PREVIEW], responses={204: None}
    )
    def delete(self, request: Request, slug: str) -> Response:
        if self.is_preview:
            return previewed(forgetting.consequences_of_clearing(self.member))
        forgetting.clear(self.member)
        return Response(status=204)


class Imports(_LogView):
    rules = {"POST": _SEE}

    @extend_schema(
        summary="Import a file into the log", request=inputs.LogFileInput, responses={202: Accepted}
    )
    def post(self, request: Request, slug: str) -> Response:
        return accepted(importing.request_import(self.member, **self.read(inputs.LogFileInput)))


class Settings(_LogView):
    rules = {"GET": _SEE, "PATCH": _SET_UP}
    previews = ("PATCH",)

    @extend_schema(summary="The log's settings", responses=inputs.LogSettingsInput)
    def get(self, request: Request, slug: str) -> Response:
        return Response(inputs.LogSettingsInput(log_settings.settings_of(self.project)).data)

    @extend_schema(
        summary="Change the log's settings",
        parameters=[PREVIEW],
        request=inputs.LogSettingsInput,
        responses=inputs.LogSettingsInput,
    )
    def patch(self, request: Request, slug: str) -> Response:
        asked = self.read(inputs.LogSettingsInput, partial=True)
        if self.is_preview:
            return previewed(log_settings.consequences_of_changing(self.member, **asked))
        log_settings.change_settings(self.member, **asked)
        return self.get(request, slug)


class Erase(_LogView):
    rules = {"POST": _SET_UP}
    previews = ("POST",)

    @extend_schema(
        summary="Erase a user's logged queries",
        parameters=[PREVIEW],
        request=inputs.LogErasureInput,
        responses=shapes.LogErasure,
    )
    def post(self, request: Request, slug: str) -> Response:
        user = self.read(inputs.LogErasureInput)["user"]
        if self.is_preview:
            return previewed(forgetting.consequences_of_erasing(self.member, user))
        return Response({"erased": forgetting.erase_user(self.member, user)})


class Topics(_LogView):
    rules = {"GET": _SEE, "POST": _SET_UP}

    @extend_schema(
        summary="Draw logged queries that could be topics",
        parameters=[inputs.LogDrawInput],
        responses=shapes.LogDraw,
    )
    def get(self, request: Request, slug: str) -> Response:
        asked = validated(inputs.LogDrawInput, request.query_params)
        return Response(shapes.LogDraw(new_topics.draw(self.project, **asked)).data)

    @extend_schema(
        summary="Make topics of drawn queries",
        request={"application/json": inputs.LogTopicsInput},
        responses={201: shapes.LogTopics},
    )
    def post(self, request: Request, slug: str) -> Response:
        made = new_topics.make_topics(self.member, **self.read(inputs.LogTopicsInput))
        return Response({"topics": [topic.key for topic in made]}, status=201)


def _events_in(request: Request) -> list[Any]:
    """Past the usual parser, which looks at every number of every embedding."""
    if not (request.content_type or "").startswith("application/json"):
        raise Refusal("Send JSON, with the header `Content-Type: application/json`.")
    try:
        body = json.loads(request.body)
    except RequestDataTooBig:
        most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        raise TooLarge(f"A batch may have {most:,} bytes. Send fewer events at once.") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, character {error.colno}"
        raise Refusal(f"The body is not JSON ({error.msg}: {place}).") from None
    except (ValueError, RecursionError):
        raise Refusal("The body is not JSON in UTF-8, or is nested too deeply.") from None
    if type(body) is not dict or set(body) != {"events"} or type(body["events"]) is not list:
        raise Refusal('The body must be {"events": [...]}, and no more.', field="events")
    return list(body["events"])
