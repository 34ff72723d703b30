from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularSwaggerSplitView

import evaluation.urls
import judging.urls
import monitoring.urls
import pooling.urls
import projects.urls
import workflows.urls
from projects.web.api import no_such_route
from projects.web.server_faults import server_error
from qrelsmith_site.observing.metrics import metrics
from qrelsmith_site.schema import SchemaView

APPS = [projects.urls, pooling.urls, judging.urls, evaluation.urls, monitoring.urls, workflows.urls]


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return JsonResponse({"status": "ok"})


handler500 = server_error
urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("metrics", metrics, name="metrics"),
    path("api/v1/schema/", SchemaView.as_view(), name="api-schema"),
    path(
        "api/v1/docs/",
        SpectacularSwaggerSplitView.as_view(url_name="api-schema", template_name="api_docs.html"),
        name="api-docs",
    ),
    path("api/v1/", include(([route for app in APPS for route in app.api], "api"))),
    re_path(r"^api/", no_such_route),
    *(route for app in APPS for route in app.pages),
]
