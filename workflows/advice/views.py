from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from evaluation.trust.inputs import TRUST_FIELDS
from judging.releases import find_release
from projects.access import Member, Permission
from projects.web.api import Accepted, ProjectView, accepted, validated
from projects.web.confirming import PREVIEW, ask_first, is_confirmed, previewed
from projects.web.forms import sentences
from projects.web.pages import address_of, go_to, project_page
from qrelsmith.errors import InputError
from workflows.advice.following import AdviceInput, choice_for, consequences_of
from workflows.pool_jobs import request_pool_once


@project_page(post=Permission.POOL)
def pool_advice(request: HttpRequest, member: Member, name: str) -> HttpResponse:
    release = find_release(member.project, name)
    sent = {field: request.POST[field] for field in TRUST_FIELDS if field in request.POST}
    back = f"{address_of('trust', member)}?{urlencode({'release': name, **sent})}"
    try:
        choice = choice_for(member, release, validated(AdviceInput, request.POST))
        if is_confirmed(request):
            request_pool_once(member, choice)
            return go_to("pools", member)
        told, question = consequences_of(member.project, choice), "Pool what the report advises?"
        return ask_first(request, member, question, told, button="Make the pool", back=back)
    except ValidationError as error:
        messages.error(request, " ".join(sentences(error.detail)))
    except InputError as error:
        messages.error(request, str(error))
    return HttpResponseRedirect(back)


@extend_schema(tags=["Pools"])
class PoolAdvice(ProjectView):
    rules = {"POST": Permission.POOL}
    previews = ("POST",)

    @extend_schema(
        summary="Pool what a trust report advises",
        description="Send the report's own parameters. The job's result is as for any pool.",
        parameters=[PREVIEW],
        request=AdviceInput,
        responses={202: Accepted},
    )
    def post(self, request: Request, slug: str, name: str) -> Response:
        choice = choice_for(self.member, find_release(self.project, name), self.read(AdviceInput))
        if self.is_preview:
            return previewed(consequences_of(self.project, choice))
        return accepted(request_pool_once(self.member, choice))
