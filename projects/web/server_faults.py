"""The answer to a request that has crashed, in a view or in any middleware."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults
from django_htmx.middleware import HtmxDetails

from projects.outages import Outage, outage_behind

_STATUS = {
    Outage.NO_ROOM: 507,
    Outage.DATABASE_AWAY: 503,
    Outage.DATABASE_BUSY: 503,
    Outage.STORAGE_AWAY: 503,
}
_RETRY_SECONDS = {507: 10, 503: 2}
_ADVICE = {
    507: "Whoever runs the server must make room. Then try again.",
    503: "Try again in a moment.",
}


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls it while it handles the error. Nothing here may need the database."""
    outage = outage_behind(sys.exception())
    if outage is None:
        return defaults.server_error(request)
    status = _STATUS[outage]
    why, headers = f"{outage.value} {_ADVICE[status]}", {"Retry-After": _RETRY_SECONDS[status]}
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": why}, status=status, headers=headers)
    if HtmxDetails(request):
        return HttpResponse(why, "text/plain; charset=utf-8", status, headers=headers)
    page = render_to_string("error.html", {"heading": "Not just now", "why": why})
    return HttpResponse(page, status=status, headers=headers)
