import json
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects import audit, models
from projects.access import Permission
from projects.web.api import PAGING, ProjectView, Shape, paged, validated
from projects.web.downloads import csv_download

TAGS = ["Jobs and audit trail"]


class Job(Shape):
    id = serializers.CharField(source="public_id")
    title = serializers.CharField()
    state = serializers.ChoiceField(models.JobState.choices)
    progress = serializers.FloatField(help_text="From 0 to 1.")
    result = serializers.JSONField(allow_null=True, help_text="Has `summary` and `notes` to read.")
    error = serializers.SerializerMethodField()
    retryable = serializers.BooleanField(help_text="It failed through the server's fault.")
    question = serializers.JSONField(
        source="open_question",
        allow_null=True,
        help_text="What must be said of its file: `about` names the hint to send to `answer/`.",
    )
    cancelled = serializers.BooleanField(help_text="If so, it ends as `failed`.")
    created_by = serializers.CharField(source="created_by.username", allow_null=True)
    created = serializers.DateTimeField()

    def get_error(self, job: models.Job) -> str | None:
        return job.error or None


class JobFilter(Shape):
    state = serializers.ChoiceField(models.JobState.choices, required=False)


class AuditEvent(Shape):
    actor = serializers.CharField(source="actor_name", allow_null=True)
    action = serializers.CharField()
    detail = serializers.JSONField(help_text="A changed setting has `from` and `to`.")
    created = serializers.DateTimeField()


class TrailFilter(Shape):
    person = serializers.CharField(
        default="", allow_blank=True, help_text="A username: what they did, or was done to them."
    )
    kind = serializers.ChoiceField(audit.Kind.choices, default="", allow_blank=True)


def trail_download(project: models.Project, events: QuerySet[models.AuditEvent]) -> HttpResponse:
    rows = (
        [
            each.created.isoformat(timespec="seconds"),
            each.actor_name,
            audit.kind_of(each.action),
            each.action,
            json.dumps(each.detail, ensure_ascii=False),
        ]
        for each in events.iterator()
    )
    header = ["time", "actor", "kind", "action", "detail"]
    return csv_download(f"{project.slug}-audit.csv", header, rows)


@extend_schema(tags=TAGS)
class OneJob(ProjectView):
    rules = {"GET": Permission.SEE_PROJECT}

    def project_slug(self) -> str:
        return self.slug_of(models.Job.objects.filter(public_id=self.kwargs["id"]))

    @extend_schema(summary="Follow a job", responses=Job)
    def get(self, request: Request, id: UUID) -> Response:
        return Response(Job(get_object_or_404(self.member.visible_jobs(), public_id=id)).data)


@extend_schema(tags=TAGS)
class Jobs(ProjectView):
    rules = {"GET": Permission.SEE_PROJECT}

    @extend_schema(
        summary="List jobs, newest first", parameters=[JobFilter, *PAGING], responses=paged(Job)
    )
    def get(self, request: Request, slug: str) -> Response:
        listed = self.member.visible_jobs().filter(**validated(JobFilter, request.query_params))
        return self.page(listed.select_related("created_by").order_by("-pk"), Job)


@extend_schema(tags=TAGS)
class AuditTrail(ProjectView):
    rules = {"GET": Permission.MANAGE}

    @extend_schema(
        summary="Who changed what", parameters=[TrailFilter, *PAGING], responses=paged(AuditEvent)
    )
    def get(self, request: Request, slug: str) -> Response:
        asked = validated(TrailFilter, request.query_params)
        return self.page(audit.trail(self.project, **asked), AuditEvent)


@extend_schema(tags=TAGS)
class AuditDownload(ProjectView):
    rules = {"GET": Permission.MANAGE}

    @extend_schema(
        summary="Download the audit trail",
        parameters=[TrailFilter],
        responses={(200, "text/csv"): str},
    )
    def get(self, request: Request, slug: str) -> HttpResponse:
        asked = validated(TrailFilter, request.query_params)
        return trail_download(self.project, audit.trail(self.project, **asked))
