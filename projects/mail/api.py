from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.accounts import TAGS
from projects.inputs import MailAddressInput
from projects.mail import mailed_links
from projects.web import limits
from projects.web.api import BaseView
from projects.web.pages import signed_in


@extend_schema(tags=TAGS)
class MailLink(BaseView):
    @extend_schema(
        summary="Send a link that I made to an address",
        description="It answers 409 where mail is not set up, and 502 if the mail server fails.",
        request=MailAddressInput,
        responses={204: None},
    )
    def post(self, request: Request, secret: str) -> Response:
        with limits.counting_misses(request, "links", Http404):
            mailed_links.pass_on(secret, **self.read(MailAddressInput), by=signed_in(request))
        return Response(status=204)
