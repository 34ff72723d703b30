from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from judging import stale
from projects.access import Permission
from projects.versions import ignored_fields
from projects.web.api import PAGING, Accepted, Pages, ProjectView, Shape, accepted, paged, validated
from projects.web.confirming import PREVIEW, previewed
from workflows.corpora import comparing, counted_fields, deciding
from workflows.corpora.corpus_api import TAGS
from workflows.corpora.inputs import IgnoredFields, StaleDecision, StaleFilter, decision_in


class TextEdit(Shape):
    before = serializers.CharField(help_text="A little of the new text around it.")
    removed = serializers.CharField()
    added = serializers.CharField()
    after = serializers.CharField()


class FieldDifference(Shape):
    field = serializers.CharField()
    edits = TextEdit(many=True)
    has_more = serializers.BooleanField(help_text="It differs after these edits too.")


class StaleDocument(Shape):
    topic = serializers.CharField()
    doc = serializers.CharField()
    changed = serializers.ListField(child=serializers.CharField())
    differences = FieldDifference(many=True)


_PAGE = paged(
    StaleDocument,
    total=serializers.IntegerField(
        allow_null=True,
        help_text=f"Of which the first {stale.MOST_LISTED:,} are listed. In a large project it is "
        "null until a job has counted them: ask again.",
    ),
    as_of=serializers.DateTimeField(allow_null=True, help_text="Null where they are exact."),
)


@extend_schema(tags=TAGS)
class Stale(ProjectView):
    rules = dict.fromkeys(["GET", "POST"], Permission.POOL)
    previews = ("POST",)

    @extend_schema(
        summary="List stale judgments by topic and document, with what changed",
        parameters=[StaleFilter, *PAGING],
        responses=_PAGE,
    )
    def get(self, request: Request, slug: str) -> Response:
        selection = stale.Selection(**validated(StaleFilter, request.GET))
        shown, pages = stale.listing(self.project, selection, renew=True), Pages()
        content = shown.content or {"total": None, "rows": []}
        rows = pages.paginate_queryset(content["rows"], request) or []
        listed = StaleDocument(comparing.entries(self.project, rows), many=True)
        response = pages.get_paginated_response(listed.data)
        response.data.update(total=content["total"], as_of=shown.as_of)
        return response

    @extend_schema(
        summary="Keep stale judgments, or have them judged again",
        request=StaleDecision,
        parameters=[PREVIEW],
        responses={202: Accepted},
    )
    def post(self, request: Request, slug: str) -> Response:
        asked = decision_in(self.read(StaleDecision))
        if self.is_preview:
            return previewed(deciding.consequences(self.member, *asked))
        return accepted(deciding.request_decision(self.member, *asked))


@extend_schema(tags=TAGS)
class CountedFields(ProjectView):
    rules = dict.fromkeys(["GET", "PUT"], Permission.POOL)

    @extend_schema(summary="The fields that do not count as a change", responses=IgnoredFields)
    def get(self, request: Request, slug: str) -> Response:
        return Response({"ignored": ignored_fields(self.project)})

    @extend_schema(
        summary="Choose the fields that do not count as a change",
        request=IgnoredFields,
        responses=IgnoredFields,
    )
    def put(self, request: Request, slug: str) -> Response:
        counted_fields.ignore_only(self.member, self.read(IgnoredFields)["ignored"])
        return self.get(request, slug)
