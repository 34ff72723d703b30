from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pooling import receipts
from pooling.models import submissions
from projects.access import Permission
from projects.web.api import PAGING, ProjectView, Shape, paged


class ReceiptCheck(Shape):
    check = serializers.CharField()
    title = serializers.CharField()
    result = serializers.CharField(help_text="`passed`, `warning`, `failed` or `not checked`.")
    message = serializers.CharField()


class Receipt(Shape):
    id = serializers.CharField(source="public_id")
    filename = serializers.CharField()
    size = serializers.IntegerField(help_text="In bytes.")
    sha256 = serializers.CharField(help_text="Of the file as it was sent, packed or not.")
    received = serializers.DateTimeField()
    submitted_by = serializers.CharField(source="submitted_by.username", allow_null=True)
    team = serializers.SerializerMethodField()
    deadline = serializers.DateTimeField(allow_null=True, help_text="The team's, at the time.")
    late = serializers.BooleanField(help_text="By that deadline.")
    outcome = serializers.CharField(help_text="`pending`, `accepted`, `unchanged` or `refused`.")
    reason = serializers.CharField(help_text="Why it was refused.")
    run = serializers.CharField(source="run_name", help_text="The run's name at the time.")
    is_replacement = serializers.BooleanField()
    checks = ReceiptCheck(many=True)
    replaced = serializers.DateTimeField(allow_null=True)
    withdrawn = serializers.DateTimeField(allow_null=True)

    def get_team(self, receipt: submissions.Receipt) -> str | None:
        return receipt.team_name or None


@extend_schema(tags=["Runs"])
class Receipts(ProjectView):
    rules = {"GET": Permission.SEE_RUNS}

    @extend_schema(
        summary="List your team's receipts, the newest first",
        description="An owner gets every team's.",
        parameters=PAGING,
        responses=paged(Receipt),
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.page(receipts.visible_receipts(self.member), Receipt)


@extend_schema(tags=["Runs"])
class OneReceipt(ProjectView):
    rules = {"GET": Permission.SEE_RUNS}

    @extend_schema(summary="A receipt", operation_id="receipt", responses=Receipt)
    def get(self, request: Request, slug: str, id: UUID) -> Response:
        return Response(Receipt(receipts.find_receipt(self.member, id)).data)


@extend_schema(tags=["Runs"])
class ReceiptText(ProjectView):
    rules = {"GET": Permission.SEE_RUNS}

    @extend_schema(
        summary="A receipt as text that `sha256sum -c` reads",
        responses={(200, "text/plain"): OpenApiTypes.STR},
    )
    def get(self, request: Request, slug: str, id: UUID) -> HttpResponse:
        return receipts.download(receipts.find_receipt(self.member, id))
