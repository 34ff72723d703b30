from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from evaluation.api.frame import ResultsView, basis
from evaluation.trust import tables
from evaluation.trust.inputs import TrustReportInput
from evaluation.trust.reports import Question, report_or_job
from evaluation.trust.shapes import TrustReport
from projects.models import Job
from projects.web.api import Accepted, accepted
from qrelsmith.measures import parse_measure


class Trust(ResultsView):
    @extend_schema(parameters=[TrustReportInput], responses={200: TrustReport, 202: Accepted})
    def get(self, request: Request, slug: str, name: str) -> HttpResponse:
        """How far the release can be trusted, and what to judge next.

        For a large report, the answer is 202 with a job. Ask again when that is done.
        """
        scope, asked = self.asked(TrustReportInput)
        question, export = Question.of(scope, asked), asked.get("export", "")
        if export in tables.OF_PAIRS:
            return tables.pairs_file(scope, question, export)
        shown = report_or_job(scope, question)
        if isinstance(shown, Job):
            return accepted(shown)
        if export:
            return tables.figures_file(scope, shown.content, export)
        about = basis(scope, [parse_measure(question.measure)])
        return Response(TrustReport(about | shown.content).data)
