from typing import Any
from uuid import UUID

from django.db.models import F
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from monitoring.alerts import answering, channels, inputs, retention, runbooks, shapes
from monitoring.alerts.patterns import Pattern
from monitoring.models.alerts import Channel
from projects.access import Permission
from projects.web.api import PAGING, ProjectView, paged, validated
from projects.web.confirming import PREVIEW, previewed

_SEES, _SETS_UP = Permission.MONITOR, Permission.SET_UP_MONITORING
_ANSWER: dict[str, Any] = {"request": inputs.AlertAnswer, "responses": shapes.WholeAlert}


@extend_schema(tags=["Monitoring"])
class _View(ProjectView):
    rules = {"GET": _SEES}


class Alerts(_View):
    @extend_schema(
        summary="List alerts: the unresolved, then the others, each newest first",
        parameters=[inputs.AlertFilter, *PAGING],
        responses=paged(shapes.Alert),
    )
    def get(self, request: Request, slug: str) -> Response:
        alerts = self.project.alerts.order_by(F("resolved").desc(nulls_first=True), "-pk")
        if (resolved := validated(inputs.AlertFilter, request.GET)["resolved"]) is not None:
            alerts = alerts.filter(resolved__isnull=not resolved)
        return self.page(alerts, shapes.Alert)


class OneAlert(_View):
    @extend_schema(
        summary="An alert, with its timeline and deliveries",
        operation_id="alert",
        responses=shapes.WholeAlert,
    )
    def get(self, request: Request, slug: str, id: UUID) -> Response:
        return Response(shapes.WholeAlert(answering.find_alert(self.member, id)).data)


class Acknowledge(_View):
    rules = {"POST": _SEES}

    @extend_schema(summary="Say that I am looking into an alert", **_ANSWER)
    def post(self, request: Request, slug: str, id: UUID) -> Response:
        alert = answering.acknowledge(self.member, id, **self.read(inputs.AlertAnswer))
        return Response(shapes.WholeAlert(alert).data)


class Resolve(_View):
    rules = {"POST": _SEES}

    @extend_schema(
        summary="Resolve an alert by hand",
        description="A cause that persists opens a new one after a day, or on turning critical.",
        **_ANSWER,
    )
    def post(self, request: Request, slug: str, id: UUID) -> Response:
        alert = answering.resolve(self.member, id, **self.read(inputs.AlertAnswer))
        return Response(shapes.WholeAlert(alert).data)


class Settings(_View):
    rules = {"GET": _SEES, "PATCH": _SETS_UP}
    previews = ("PATCH",)

    @extend_schema(summary="How long alerts are kept", responses=inputs.AlertSettings)
    def get(self, request: Request, slug: str) -> Response:
        return Response(retention.settings_of(self.project))

    @extend_schema(
        summary="Change how long alerts are kept",
        parameters=[PREVIEW],
        request=inputs.AlertSettings,
        responses=inputs.AlertSettings,
    )
    def patch(self, request: Request, slug: str) -> Response:
        values = retention.settings_of(self.project) | self.read(inputs.AlertSettings, partial=True)
        if self.is_preview:
            return previewed(retention.consequences_of(self.project, **values))
        retention.change_settings(self.member, **values)
        return Response(values)


class Channels(_View):
    rules = {"GET": _SEES, "POST": _SETS_UP}

    @extend_schema(summary="List channels", parameters=PAGING, responses=paged(shapes.Channel))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(channels.channels_of(self.project), shapes.Channel)

    @extend_schema(
        summary="Add a channel", request=inputs.NewChannel, responses={201: shapes.SavedChannel}
    )
    def post(self, request: Request, slug: str) -> Response:
        return _saved(*channels.add_channel(self.member, **self.read(inputs.NewChannel)), 201)


class OneChannel(_View):
    rules = {"GET": _SEES, "PATCH": _SETS_UP, "DELETE": _SETS_UP}
    previews = ("DELETE",)

    @extend_schema(summary="A channel", operation_id="channel", responses=shapes.Channel)
    def get(self, request: Request, slug: str, id: UUID) -> Response:
        return Response(shapes.Channel(channels.find_channel(self.member, id)).data)

    @extend_schema(
        summary="Change a channel",
        description="Giving a webhook a `url`, even the same one, gives it a new secret.",
        request=inputs.ChannelChange,
        responses=shapes.SavedChannel,
    )
    def patch(self, request: Request, slug: str, id: UUID) -> Response:
        given = self.read(inputs.ChannelChange)
        return _saved(*channels.change_channel(self.member, id, **given), 200)

    @extend_schema(summary="Remove a channel", parameters=[PREVIEW], responses={204: None})
    def delete(self, request: Request, slug: str, id: UUID) -> Response:
        if self.is_preview:
            channel = channels.find_channel(self.member, id)
            return previewed(channels.consequences_of_removing(channel))
        channels.remove_channel(self.member, id)
        return Response(status=204)


class TryChannel(_View):
    rules = {"POST": _SETS_UP}

    @extend_schema(
        summary="Send a test to a channel, now",
        description="If the channel fails, the answer is 200 with an `error`.",
        request=None,
        responses=shapes.ChannelTest,
    )
    def post(self, request: Request, slug: str, id: UUID) -> Response:
        error = channels.send_test(self.member, id)
        return Response({"sent": not error, "error": error})


class Runbooks(_View):
    @extend_schema(summary="List runbooks", parameters=PAGING, responses=paged(shapes.Runbook))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(runbooks.runbooks_of(self.project), shapes.Runbook)


@extend_schema(parameters=[OpenApiParameter("pattern", str, "path", enum=Pattern.values)])
class OneRunbook(_View):
    rules = {"GET": _SEES, "PATCH": _SETS_UP}

    @extend_schema(summary="A runbook", operation_id="runbook", responses=shapes.Runbook)
    def get(self, request: Request, slug: str, pattern: str) -> Response:
        return Response(shapes.Runbook(runbooks.find_runbook(self.project, pattern)).data)

    @extend_schema(
        summary="Change a runbook", request=inputs.RunbookChange, responses=shapes.Runbook
    )
    def patch(self, request: Request, slug: str, pattern: str) -> Response:
        changed = runbooks.change_runbook(self.member, pattern, **self.read(inputs.RunbookChange))
        return Response(shapes.Runbook(changed).data)


def _saved(channel: Channel, secret: str | None, status: int) -> Response:
    return Response({**shapes.Channel(channel).data, "secret": secret}, status=status)
