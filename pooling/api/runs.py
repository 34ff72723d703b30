from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pooling import items, run_consequences, run_details, runs
from pooling.inputs import ReplacementInput, RunInput, RunsInput
from pooling.models.submissions import Receipt
from pooling.run_rows import Row, rows_of
from projects.access import Permission
from projects.web.api import PAGING, Accepted, ProjectView, Shape, accepted, paged
from projects.web.confirming import PREVIEW, previewed

_MILLISECONDS: dict[str, Any] = {"allow_null": True, "help_text": "In milliseconds."}
_EACH = "One for each file, and for each file in an archive."


class Finding(Shape):
    code = serializers.CharField()
    count = serializers.IntegerField()
    message = serializers.CharField()
    examples = serializers.ListField(child=serializers.CharField())


class Run(Shape):
    name = serializers.CharField(source="run.name")
    tag = serializers.CharField(source="run.tag")
    team = serializers.CharField(source="run.team.name", allow_null=True)
    topics = serializers.IntegerField(source="run.topics")
    results = serializers.IntegerField(source="run.results")
    digest = serializers.CharField(
        source="run.digest", help_text="SHA-256 of the tag and the ranking."
    )
    findings = Finding(source="run.findings", many=True)
    latency_p50 = serializers.FloatField(source="run.latency_p50", **_MILLISECONDS)
    latency_p95 = serializers.FloatField(source="run.latency_p95", **_MILLISECONDS)
    timed_topics = serializers.SerializerMethodField()
    cost = serializers.FloatField(
        source="run.cost", allow_null=True, help_text="Per thousand queries."
    )
    notes = serializers.CharField(source="run.notes", help_text="How it was tuned.")
    shown_to_all = serializers.BooleanField(source="run.shown_to_all")
    priority = serializers.IntegerField(
        allow_null=True, help_text="Among its team's runs, from 1. Null if that team is private."
    )
    late = serializers.BooleanField()
    over_limit = serializers.BooleanField()
    pooled = serializers.BooleanField(allow_null=True, help_text="Null while no run is pooled.")
    receipt = serializers.SerializerMethodField(help_text="Null for another team's run.")
    received = serializers.DateTimeField(source="run.received")
    created = serializers.DateTimeField(source="run.created")

    def get_timed_topics(self, row: Row) -> int:
        return len(row.run.latency)

    def get_receipt(self, row: Row) -> str | None:
        return str(row.run.receipt.public_id) if row.is_own and row.run.receipt else None


class AcceptedRuns(Accepted):
    jobs = serializers.ListField(child=serializers.CharField(), help_text=_EACH)
    receipts = serializers.ListField(child=serializers.CharField(), help_text=_EACH)


def _accepted(receipts: list[Receipt]) -> Response:
    jobs = [receipt.job for receipt in receipts if receipt.job]
    return accepted(
        jobs[-1],
        jobs=[str(job.public_id) for job in jobs],
        receipts=[str(receipt.public_id) for receipt in receipts],
    )


class WaitingItem(Shape):
    topic = serializers.CharField(source="topic.key")
    doc = serializers.CharField()
    lacks = serializers.CharField(help_text="`document`, `query` or `document and query`.")


@extend_schema(tags=["Runs"])
class Runs(ProjectView):
    rules = {"GET": Permission.SEE_RUNS, "POST": Permission.SUBMIT_RUNS}

    @extend_schema(summary="List runs and their checks", parameters=PAGING, responses=paged(Run))
    def get(self, request: Request, slug: str) -> Response:
        listed = runs.visible_runs(self.member).select_related("receipt")
        return self.page(rows_of(self.member, listed), Run)

    @extend_schema(summary="Submit runs", request=RunsInput, responses={202: AcceptedRuns})
    def post(self, request: Request, slug: str) -> Response:
        asked = self.read(RunsInput)
        files, teams = asked.pop("file"), asked.pop("team")
        return _accepted(runs.submit_runs(self.member, files=files, teams=teams, **asked))


@extend_schema(tags=["Runs"])
class OneRun(ProjectView):
    rules = {"GET": Permission.SEE_RUNS} | dict.fromkeys(
        ("PUT", "PATCH", "DELETE"), Permission.SUBMIT_RUNS
    )
    previews = ("PUT", "PATCH", "DELETE")

    @extend_schema(summary="A run and its checks", operation_id="run", responses=Run)
    def get(self, request: Request, slug: str, name: str) -> Response:
        return Response(Run(rows_of(self.member, [runs.find_run(self.member, name)])[0]).data)

    @extend_schema(
        summary="Replace a run's file",
        description="Its team can until its deadline, an owner always. A preview needs no file.",
        parameters=[PREVIEW],
        request=ReplacementInput,
        responses={202: AcceptedRuns},
    )
    def put(self, request: Request, slug: str, name: str) -> Response:
        run = runs.find_run(self.member, name)
        if self.is_preview:
            return previewed(run_consequences.of_replacing(self.member, run))
        return _accepted([runs.replace_run(self.member, run, **self.read(ReplacementInput))])

    @extend_schema(
        summary="Rename or prioritise a run, or set its latency, cost or notes",
        parameters=[PREVIEW],
        request=RunInput,
        responses=Run,
    )
    def patch(self, request: Request, slug: str, name: str) -> Response:
        run, asked = runs.find_run(self.member, name), self.read(RunInput, partial=True)
        if self.is_preview:
            return previewed(run_consequences.of_editing(self.member, run, asked))
        run_details.set_details(self.member, run, **asked)
        return Response(Run(rows_of(self.member, [run])[0]).data)

    @extend_schema(
        summary="Withdraw a run; its pooled items stay",
        description="Its team can until its deadline, and an owner always.",
        parameters=[PREVIEW],
        responses={204: None},
    )
    def delete(self, request: Request, slug: str, name: str) -> Response:
        run = runs.find_run(self.member, name)
        if self.is_preview:
            return previewed(run_consequences.of_removing(self.member, run))
        runs.remove_run(self.member, run)
        return Response(status=204)


@extend_schema(tags=["Runs"])
class RunLatency(ProjectView):
    rules = {"GET": Permission.SEE_RUNS}

    @extend_schema(
        summary="A run's latency on each topic", responses={(200, "text/csv"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, slug: str, name: str) -> HttpResponse:
        return run_details.download_latency(runs.find_run(self.member, name))


@extend_schema(tags=["Pools"])
class WaitingItems(ProjectView):
    rules = {"GET": Permission.POOL}

    @extend_schema(
        summary="List items that wait for text", parameters=PAGING, responses=paged(WaitingItem)
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.page(items.waiting_for_text(self.project), WaitingItem)
