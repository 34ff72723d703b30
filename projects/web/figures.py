"""Pages that show kept figures, and fetch themselves again until fresh ones have come."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from projects.access import Member
from projects.kept_figures import Figures, Shown
from projects.web.pages import show


def figures_for(request: HttpRequest, member: Member, figures: Figures, **arguments: Any) -> Shown:
    """Only a person's visit renews them, or a page left open would keep the job running."""
    return figures.shown(member.project, renew="HX-Request" not in request.headers, **arguments)


def show_figures(
    request: HttpRequest, member: Member, template: str, shown: Shown, /, **context: Any
) -> HttpResponse:
    """The template has `ui/as_of.html` inside an element with the id `figures`."""
    if shown.is_coming and request.headers.get("HX-Trigger") == "as-of":
        return HttpResponse(status=204)  # The page stays as it is, and asks again.
    return show(request, member, template, shown=shown, **context)
