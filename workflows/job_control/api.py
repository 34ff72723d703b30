from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from projects import models
from projects.access import Permission
from projects.api.activity import TAGS, Job
from projects.web.api import Accepted, ProjectView, accepted
from projects.web.confirming import PREVIEW, previewed
from workflows.job_control import cancelling, retrying


class JobView(ProjectView):
    rules = {"POST": Permission.SEE_PROJECT}

    def project_slug(self) -> str:
        return self.slug_of(models.Job.objects.filter(public_id=self.kwargs["id"]))

    @property
    def job(self) -> models.Job:
        return get_object_or_404(self.member.visible_jobs(), public_id=self.kwargs["id"])


@extend_schema(tags=TAGS)
class RetryJob(JobView):
    @extend_schema(
        summary="Retry a job that is `retryable`, as a new job",
        request=None,
        responses={202: Accepted},
    )
    def post(self, request: Request, id: UUID) -> Response:
        return accepted(retrying.retry(self.member, self.job))


@extend_schema(tags=TAGS)
class CancelJob(JobView):
    previews = ("POST",)

    @extend_schema(
        summary="Cancel a job, or discard the file that a failed one has kept",
        parameters=[PREVIEW],
        request=None,
        responses=Job,
    )
    def post(self, request: Request, id: UUID) -> Response:
        if self.is_preview:
            return previewed(cancelling.consequences(self.member, self.job))
        cancelling.cancel(self.member, self.job)
        return Response(Job(self.job).data)
