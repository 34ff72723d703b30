from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.accounts import AdministratorView
from projects.outgoing import hosts
from projects.web.api import PAGING, Shape, paged
from projects.web.pages import signed_in

TAGS = ["Endpoints"]


class HostInput(Shape):
    url = serializers.CharField(
        max_length=4000,
        label="Address",
        help_text="Only its scheme, name and port count, as in https://search.example.org:9200.",
    )


class AllowedHost(Shape):
    id = serializers.IntegerField()
    url = serializers.CharField(source="origin")
    allowed_by = serializers.CharField(source="allowed_by.username", allow_null=True)
    created = serializers.DateTimeField()


@extend_schema(tags=TAGS)
class Hosts(AdministratorView):
    @extend_schema(
        summary="List the hosts that may be called", parameters=PAGING, responses=paged(AllowedHost)
    )
    def get(self, request: Request) -> Response:
        return self.page(hosts.allowed_hosts(), AllowedHost)

    @extend_schema(summary="Allow a host", request=HostInput, responses={201: AllowedHost})
    def post(self, request: Request) -> Response:
        host = hosts.allow(signed_in(request), **self.read(HostInput))
        return Response(AllowedHost(host).data, status=201)


@extend_schema(tags=TAGS)
class OneHost(AdministratorView):
    @extend_schema(summary="Withdraw a host", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        hosts.withdraw(signed_in(request), id)
        return Response(status=204)
