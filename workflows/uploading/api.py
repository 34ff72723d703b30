from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.activity import TAGS
from projects.hint_inputs import HintsInput
from projects.web.api import Accepted, accepted
from workflows.job_control.api import JobView
from workflows.uploading import answering


@extend_schema(tags=TAGS)
class AnswerJob(JobView):
    @extend_schema(
        summary="Answer a job's `question`, and read its file again as a new job",
        description="The hints join those that the file came with. A run keeps its receipt.",
        request=HintsInput,
        responses={202: Accepted},
    )
    def post(self, request: Request, id: UUID) -> Response:
        job, hints = self.job, self.read(HintsInput).get("hints", {})
        return accepted(answering.answer(self.member, job, hints))
