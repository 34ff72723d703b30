"""Asking for the holes to be judged, from a page or through the API."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Member, Permission
from projects.errors import Refusal
from projects.web.api import Accepted, ProjectView, accepted
from projects.web.confirming import PREVIEW, ask_first, is_confirmed, previewed
from projects.web.pages import address_of, go_to, project_page
from workflows.live_holes.asking import consequences_of_queueing, queue_for


@extend_schema(tags=["Monitoring"])
class LiveHoles(ProjectView):
    rules = {"POST": Permission.POOL}
    previews = ("POST",)

    @extend_schema(
        summary="Queue the holes of the schedules' latest checks",
        description="The job's result has `pool`.",
        parameters=[PREVIEW],
        request=None,
        responses={202: Accepted},
    )
    def post(self, request: Request, slug: str) -> Response:
        if self.is_preview:
            return previewed(consequences_of_queueing(self.project))
        return accepted(queue_for(self.member))


@project_page(get=Permission.POOL, post=Permission.POOL)
def queue_holes(request: HttpRequest, member: Member) -> HttpResponse:
    try:
        if not is_confirmed(request):
            told = consequences_of_queueing(member.project)
            back = address_of("monitoring-schedules", member)
            return ask_first(
                request, member, "Queue the holes?", told, button="Queue them", back=back
            )
        queue_for(member)
    except Refusal as refusal:
        messages.error(request, f"Nothing was queued. {refusal}")
        return go_to("monitoring-schedules", member)
    return go_to("pools", member)
