from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from monitoring.slos import budgets, gate, settings, shapes
from monitoring.slos.inputs import OverrideInput, SloSettings
from projects.access import Permission
from projects.web.api import ProjectView


@extend_schema(tags=["Monitoring"])
class _SloView(ProjectView):
    rules = {"GET": Permission.MONITOR}


class Objectives(_SloView):
    @extend_schema(
        summary="The budgets and burn rates of the objectives that are on",
        responses=shapes.SloStandings,
    )
    def get(self, request: Request, slug: str) -> Response:
        return Response(shapes.SloStandings({"objectives": budgets.standing(self.project)}).data)


class Settings(_SloView):
    rules = {"GET": Permission.MONITOR, "PATCH": Permission.SET_UP_MONITORING}

    @extend_schema(summary="The objectives, and when they alert", responses=SloSettings)
    def get(self, request: Request, slug: str) -> Response:
        return Response(settings.settings_of(self.project))

    @extend_schema(summary="Change objectives", request=SloSettings, responses=SloSettings)
    def patch(self, request: Request, slug: str) -> Response:
        settings.change_settings(self.member, **self.read(SloSettings, partial=True))
        return Response(settings.settings_of(self.project))


class Gate(_SloView):
    @extend_schema(
        summary="Ask the release gate",
        description="A closed gate answers 409, so that `curl --fail-with-body` stops a pipeline.",
        responses={200: shapes.Gate, 409: shapes.Gate},
    )
    def get(self, request: Request, slug: str) -> Response:
        found = gate.gate_of(self.project)
        status, fresh = 200 if found.open else 409, {"Cache-Control": "no-store"}
        return Response(shapes.Gate(found).data, status=status, headers=fresh)


class Override(_SloView):
    rules = dict.fromkeys(("POST", "DELETE"), Permission.SET_UP_MONITORING)

    @extend_schema(
        summary="Hold the release gate open", request=OverrideInput, responses={201: shapes.Gate}
    )
    def post(self, request: Request, slug: str) -> Response:
        gate.override_gate(self.member, **self.read(OverrideInput))
        return Response(shapes.Gate(gate.gate_of(self.project)).data, status=201)

    @extend_schema(summary="End the override, if there is one", responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        gate.end_override(self.member)
        return Response(status=204)
