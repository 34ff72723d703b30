"""A log line and a count for each request."""

import logging
import re
import time
import uuid
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponseBase
from django.utils.functional import SimpleLazyObject

from qrelsmith_site.observing.logs import method_of, request_id, route_of
from qrelsmith_site.observing.metrics import count_request

logger = logging.getLogger("qrelsmith.requests")

# What proxies make: a UUID, with or without its dashes. Anything else could be any text.
_PROXY_ID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")


class ObservingMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        if settings.LOG_FORMAT != "json" and not settings.METRICS_TOKEN:
            raise MiddlewareNotUsed
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        given, began = request.META.get("HTTP_X_REQUEST_ID", ""), time.perf_counter()
        earlier = request_id.set(given if _PROXY_ID.fullmatch(given) else uuid.uuid4().hex)
        try:
            response = self._get_response(request)
            response["X-Request-ID"] = request_id.get()
            _note(request, response.status_code, time.perf_counter() - began)
        finally:
            request_id.reset(earlier)
        return response


def _note(request: HttpRequest, status: int, seconds: float) -> None:
    method, route = method_of(request), route_of(request)
    if settings.METRICS_TOKEN:
        count_request(method, route, status, seconds)
    if not logger.isEnabledFor(logging.INFO):
        return
    facts = {
        "method": method,
        "route": route,
        "status": status,
        "duration_ms": round(seconds * 1000, 1),
        "account_id": _account_id(request),
    }
    logger.info("request", extra={"facts": facts})


def _account_id(request: HttpRequest) -> int | None:
    user = getattr(request, "user", None)
    if isinstance(user, SimpleLazyObject):
        # Looking into a session that the view had no use for would cost two queries.
        user = getattr(request, "_cached_user", None)
    return getattr(user, "pk", None)
