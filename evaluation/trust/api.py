from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from evaluation.api.frame import ResultsView, basis
from evaluation.trust import tables
from evaluation.trust.inputs import TrustReportInput
from evaluation.trust.reports import Question, report_for
from evaluation.trust.shapes import TrustIsComing, TrustReport
from projects.errors import Refusal
from qrelsmith.measures import parse_measure


class Trust(ResultsView):
    @extend_schema(parameters=[TrustReportInput], responses={200: TrustReport, 202: TrustIsComing})
    def get(self, request: Request, slug: str, name: str) -> HttpResponse:
        """How far the release can be trusted, and what to judge next.

        While a job works out a large report, the answer is 202: ask again.
        """
        scope, asked = self.asked(TrustReportInput)
        question, export = Question.of(scope, asked), asked.get("export", "")
        if export in tables.OF_PAIRS:
            return tables.pairs_file(scope, question, export)
        shown = report_for(scope, question)
        if shown.error:
            raise Refusal(f"Working out the report failed. {shown.error}")
        if shown.content is None:
            coming = {"detail": "The report is being worked out. Ask again in a moment."}
            return Response(coming, status=202, headers={"Retry-After": "1"})
        if export:
            return tables.figures_file(scope, shown.content, export)
        about = basis(scope, [parse_measure(question.measure)])
        return Response(TrustReport(about | shown.content).data)
