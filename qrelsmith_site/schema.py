"""The OpenAPI schema. Anyone may ask for it, and building it takes seconds, so it is kept."""

import threading
from functools import cache
from typing import Any

from django.http import HttpResponse
from drf_spectacular.settings import spectacular_settings
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

_building = threading.Lock()


class SchemaView(SpectacularAPIView):
    content_negotiation_class = DefaultContentNegotiation

    @extend_schema(exclude=True)
    def get(self, request: Request, *args: Any, **kwargs: Any) -> HttpResponse:
        renderer = request.accepted_renderer
        with _building:
            text = _written(type(renderer))  # type: ignore[arg-type]
        return HttpResponse(
            text,
            content_type=f"{renderer.media_type}; charset=utf-8",
            headers={"Content-Disposition": f'inline; filename="qrelsmith.{renderer.format}"'},
        )


@cache
def described() -> dict[str, Any]:
    return dict(spectacular_settings.DEFAULT_GENERATOR_CLASS().get_schema(public=True))


@cache
def _written(renderer: type[BaseRenderer]) -> bytes:
    return bytes(renderer().render(described(), renderer.media_type, {}))
