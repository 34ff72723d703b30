from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from monitoring.drift import accepting, drills, latest, settings, shapes, watching
from monitoring.drift.inputs import DriftDrillInput, DriftFilter, DriftSettingsInput, NewNormalInput
from projects.access import Permission
from projects.web.api import PAGING, Accepted, ProjectView, accepted, paged, validated
from projects.web.confirming import PREVIEW, previewed


@extend_schema(tags=["Monitoring"])
class _DriftView(ProjectView):
    rules = {"GET": Permission.MONITOR}


class Latest(_DriftView):
    @extend_schema(summary="Where each kind of drift stands", responses=shapes.LatestDrift)
    def get(self, request: Request, slug: str) -> Response:
        return Response(shapes.LatestDrift({"results": latest.latest_reports(self.project)}).data)


class Reports(_DriftView):
    @extend_schema(
        summary="List drift reports, the newest first",
        parameters=[DriftFilter, *PAGING],
        responses=paged(shapes.DriftCheck),
    )
    def get(self, request: Request, slug: str) -> Response:
        asked = validated(DriftFilter, request.query_params)
        return self.page(latest.history(self.project).filter(**asked), shapes.DriftCheck)


class OneReport(_DriftView):
    @extend_schema(
        summary="A drift report", operation_id="drift_report", responses=shapes.DriftAccount
    )
    def get(self, request: Request, slug: str, id: UUID) -> Response:
        return Response(shapes.DriftAccount(latest.find_report(self.project, id)).data)


class CheckNow(_DriftView):
    rules = {"POST": Permission.MONITOR}

    @extend_schema(summary="Check for drift now", request=None, responses={202: Accepted})
    def post(self, request: Request, slug: str) -> Response:
        return accepted(watching.request_check(self.member))


class Drills(_DriftView):
    rules = {"POST": Permission.SET_UP_MONITORING}

    @extend_schema(
        summary="Inject synthetic drift, to try the alerts",
        description="The job's result has `report` (its id), `state` and `alerted`.",
        request=DriftDrillInput,
        responses={202: Accepted},
    )
    def post(self, request: Request, slug: str) -> Response:
        return accepted(drills.request_drill(self.member, **self.read(DriftDrillInput)))


class NewNormal(_DriftView):
    rules = {"POST": Permission.SET_UP_MONITORING}
    previews = ("POST",)

    @extend_schema(
        summary="Accept a drift as the new normal",
        parameters=[PREVIEW],
        request=NewNormalInput,
        responses={204: None},
    )
    def post(self, request: Request, slug: str) -> Response:
        kind = self.read(NewNormalInput)["kind"]
        if self.is_preview:
            return previewed(accepting.consequences_of_accepting(self.member, kind))
        accepting.accept_new_normal(self.member, kind)
        return Response(status=204)


class Settings(_DriftView):
    rules = {"GET": Permission.MONITOR, "PATCH": Permission.SET_UP_MONITORING}

    @extend_schema(summary="How drift is watched", responses=DriftSettingsInput)
    def get(self, request: Request, slug: str) -> Response:
        return Response(settings.written_settings(self.project))

    @extend_schema(
        summary="Change how drift is watched",
        request=DriftSettingsInput,
        responses=DriftSettingsInput,
    )
    def patch(self, request: Request, slug: str) -> Response:
        settings.change_settings(self.member, **self.read(DriftSettingsInput))
        return Response(settings.written_settings(self.project))
