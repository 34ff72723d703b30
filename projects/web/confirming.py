"""Showing a change's consequences first: as a page to confirm, or as the API's `?preview=true`."""

from dataclasses import asdict

from django.http import HttpRequest, HttpResponse
from drf_spectacular.utils import OpenApiParameter
from rest_framework.response import Response

from projects.access import Member
from projects.consequences import Consequences
from projects.web.pages import show

PREVIEW = OpenApiParameter(
    "preview",
    bool,
    description="Change nothing, and answer 200 with the sentences of `changes` and `stays`.",
)


def is_confirmed(request: HttpRequest) -> bool:
    return request.POST.get("confirmed") == "yes"


def ask_first(
    request: HttpRequest,
    member: Member,
    question: str,
    consequences: Consequences,
    *,
    button: str,
    back: str,
) -> HttpResponse:
    """A page that posts the same fields to the same address again, confirmed. Files are lost."""
    fields = [
        (name, value)
        for name, values in request.POST.lists()
        for value in values
        if name not in ("csrfmiddlewaretoken", "confirmed")
    ]
    context = {"question": question, "button": button, "back": back, "fields": fields}
    return show(request, member, "ui/confirm.html", consequences=consequences, **context)


def previewed(consequences: Consequences) -> Response:
    return Response(asdict(consequences))
