from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from prometheus_client import generate_latest
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from rest_framework.request import Request
from rest_framework.response import Response

from evaluation.api.frame import read_query
from monitoring.dashboard import shapes
from monitoring.dashboard.download import download
from monitoring.dashboard.figures import figures_of
from monitoring.dashboard.prometheus import Gauges
from projects.access import Permission
from projects.web.api import ProjectView


@extend_schema(tags=["Monitoring"])
class Dashboard(ProjectView):
    rules = {"GET": Permission.MONITOR}

    @extend_schema(
        summary="The dashboard's figures",
        parameters=[shapes.DashboardInput],
        responses={(200, "application/json"): shapes.Dashboard, (200, "text/csv"): str},
    )
    def get(self, request: Request, slug: str) -> HttpResponse:
        asked = read_query(request, shapes.DashboardInput)
        as_file = asked.pop("export")
        with figures_of(self.project, **asked) as figures:
            return download(figures) if as_file else Response(shapes.Dashboard(figures).data)


@extend_schema(tags=["Monitoring"])
class Metrics(ProjectView):
    rules = {"GET": Permission.MONITOR}

    @extend_schema(summary="The figures for Prometheus", responses={(200, "text/plain"): str})
    def get(self, request: Request, slug: str) -> HttpResponse:
        with figures_of(self.project) as figures:
            return HttpResponse(generate_latest(Gauges(figures)), CONTENT_TYPE_PLAIN_0_0_4)
